from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from annotator.core.geometry import nrmse_pct
from annotator.vision.decoding import open_media
from annotator.vision.ingest import ingest
from annotator.vision.recording_files import RecordingFiles
from annotator.vision.synthetic import TASKS, write_demo_clip
from annotator.vision.synthetic.movements import MOVEMENTS, movement_fields
from annotator.vision.synthetic.portrait import REACH, TEXELS, resting_face
from annotator.vision.synthetic.rendering import render
from annotator.vision.track import read_track
from annotator.vision.tracking import track_into

# The two points whose distance each task changes, and whether it grows.
MEASURES = {
    **dict.fromkeys(["BBP", "PA", "PATAKA", "OPEN"], (62, 66, 1)),
    **dict.fromkeys(["BLOW", "KISS"], (48, 54, -1)),
    **dict.fromkeys(["SPREAD", "BIGSMILE"], (48, 54, 1)),
    "BROW": (19, 41, 1),
}
HEALTHY = {"weak_side": None, "weakness": 0, "seed": 1, "repetitions": 1, "fps": 10, "size": (240, 240)}


def write(path, task, **changes):
    return write_demo_clip(path, task=task, **HEALTHY | changes)


def change_px(clip, first, second):
    """How much a distance grows from rest to the first peak."""
    rest, _, peak = (clip.points[frame_index] for frame_index, _, _ in clip.key_frames[:3])
    return np.linalg.norm(peak[first] - peak[second]) - np.linalg.norm(rest[first] - rest[second])


@pytest.mark.parametrize("task", TASKS)
def test_each_task_moves_from_rest_to_peak_in_each_repetition(tmp_path, task):
    clip = write(tmp_path / "original", task, repetitions=2)
    first, second, direction = MEASURES[task]

    assert [key[1:] for key in clip.key_frames] == [
        (r, p) for r in (1, 2) for p in ("rest", "midpoint", "peak")
    ]
    keys = clip.points[[frame_index for frame_index, _, _ in clip.key_frames]]
    distances = np.linalg.norm(keys[:, first] - keys[:, second], axis=1).reshape(2, 3)
    assert (direction * np.diff(distances) > 1).all()
    with open_media(tmp_path / "original") as media:
        assert clip.points.shape == (len(list(media.frames())), 68, 2)
        assert media.has_sound == (task in ("BBP", "PA", "PATAKA"))


@pytest.mark.parametrize("movement", MOVEMENTS)
def test_a_dot_painted_on_a_landmark_moves_with_it(movement):
    face = resting_face()
    resting, moving = movement_fields("left", 0.6)
    chosen = [3, 8, 19, 24, 30, 36, 45, 51, 57]
    skin = np.zeros_like(face.skin)
    for centre in np.rint((face.points[chosen] + REACH) * TEXELS * 16).astype(int).tolist():
        cv2.circle(skin, centre, 3 * 16, (255, 255, 255), -1, cv2.LINE_AA, shift=4)
    dotted = replace(face, skin=skin, mouth=np.zeros_like(skin))

    field = resting + moving[MOVEMENTS.index(movement)]
    picture, points = render(dotted, field, np.array([1.5, -1, 0.02]), (640, 480))

    for point in points[chosen]:
        corner = np.rint(point).astype(int) - 9
        moments = cv2.moments(picture[corner[1] :, corner[0] :, 0][:19, :19])
        assert corner + np.array([moments["m10"], moments["m01"]]) / moments["m00"] == pytest.approx(
            point, abs=0.5
        )


@pytest.mark.parametrize(("side", "weak", "sound"), [("left", 24, 19), ("right", 19, 24)])
def test_the_weak_side_is_the_participants_own(tmp_path, side, weak, sound):
    clip = write(tmp_path / "a.mp4", "BROW", weak_side=side, weakness=0.7)
    assert change_px(clip, weak, 8) / change_px(clip, sound, 8) == pytest.approx(0.3, abs=0.05)


def test_amplitude_and_weakness_on_both_sides_scale_the_movement(tmp_path):
    full, small, weak = (
        change_px(write(tmp_path / "a.mp4", "SPREAD", **changes), 48, 54)
        for changes in ({}, {"amplitude": 0.2}, {"weakness": 0.5})
    )
    assert (small / full, weak / full) == pytest.approx((0.2, 0.5), abs=0.01)


def test_an_open_mouth_is_dark_and_the_picture_is_marked(tmp_path):
    clip = write(tmp_path / "a.mp4", "OPEN")
    peak = clip.key_frames[2][0]
    with open_media(tmp_path / "a.mp4") as media:
        pixels = list(media.frames())[peak].pixels
    x, y = clip.points[peak, [62, 66]].mean(axis=0).astype(int)

    assert pixels[y, x].max() < 90
    assert np.median(pixels[:14, :50]) < 70
    assert pixels[:14, :50].max() > 150


def test_speech_sounds_while_the_mouth_is_open(tmp_path):
    clip = write(tmp_path / "a.mp4", "PA")
    with av.open(tmp_path / "a.mp4") as container:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    rest, _, peak = (samples[frame_index * 4800 :][:480].std() for frame_index, _, _ in clip.key_frames)

    assert rest < 0.01
    assert peak > 0.05


def test_the_tracker_finds_the_face_where_the_clip_says_it_is(tmp_path, models_folder):
    files = RecordingFiles(tmp_path)
    clip = write(files.original, "OPEN", size=(480, 480))
    with track_into(files.track) as tracker:
        ingest(files, on_frame=lambda frame: tracker.add(frame.pixels, frame.time_s))

    assert nrmse_pct(read_track(files.track).points, clip.points).max() < 3


def test_the_seed_decides_the_clip(tmp_path):
    first, again, other = (write(tmp_path / "a.mp4", "KISS", seed=seed).points[0] for seed in (1, 1, 2))

    assert np.array_equal(first, again)
    assert not np.allclose(first, other, atol=0.1)
