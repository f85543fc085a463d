from itertools import islice

import cv2
import numpy as np
import pytest

from annotator.core.geometry import box_diagonal, nrmse_pct
from annotator.vision.decoding import open_media
from annotator.vision.engines.catalog import MissingWeights, load_engine
from annotator.vision.track import read_track
from annotator.vision.tracking import track_into
from tests.support.engines import portrait


@pytest.fixture
def track(models_folder, tmp_path):
    def run(frames, start_box=None):
        with track_into(tmp_path / "track.npy", start_box) as tracker:
            for index, pixels in enumerate(frames):
                tracker.add(pixels, index / 25)
        return read_track(tmp_path / "track.npy")

    return run


@pytest.fixture
def clip(shared):
    def frames(name, count=None):
        with open_media(shared / "data/videos" / name) as media:
            yield from (frame.pixels for frame in islice(media.frames(), count))

    return frames


def scene(*placed):
    """A room with (picture, left, size) pasted in."""
    pixels = np.full((360, 640, 3), 120, np.uint8)
    for picture, left, size in placed:
        pixels[20 : 20 + size, left : left + size] = cv2.resize(
            picture, (size, size), interpolation=cv2.INTER_AREA
        )
    return pixels


def seen(track):
    return (track.confidence > 0).tolist()


def test_a_moving_face_is_followed_with_its_times_and_depth(track):
    result = track(scene((portrait(), 6 * step, 256)) for step in range(20))

    (face,) = load_engine("mesh").locate([portrait()])
    expected = face.points + [[(6 * step, 20)] for step in range(20)]
    assert nrmse_pct(result.points, expected).max() < 1
    assert result.time_s.tolist() == [step / 25 for step in range(20)]
    assert (result.depth[:, 30] < result.depth[:, 0] - 20).all(), "the nose is nearer than the ear"


@pytest.mark.parametrize(
    ("before", "gap", "after"), [(5, 1, 5), (5, 7, 9), (0, 8, 6), (5, 12, 2), (5, 4, 0), (0, 0, 0)]
)
def test_a_gap_is_exact_and_the_face_is_found_again_elsewhere(track, before, gap, after):
    result = track(
        [scene((portrait(), 0, 256))] * before + [scene()] * gap + [scene((portrait(), 330, 300))] * after
    )

    assert seen(result) == [True] * before + [False] * gap + [True] * after
    assert np.isnan(result.points[before : before + gap]).all()
    assert np.isfinite(result.furrows).tolist() == seen(result)


def test_a_lamp_switched_on_is_no_new_person(track):
    dim = scene(((portrait() * (0.5, 0.35, 0.2)).astype(np.uint8), 100, 256))
    assert all(seen(track([dim] * 8 + [scene((portrait(), 100, 256))] * 8)))


def test_a_bystander_does_not_fill_the_gap(track, clip):
    frames = [
        scene(*([] if 20 <= index < 50 else [(main, 40, 320)]), (other, 400, 230))
        for index, (main, other) in enumerate(zip(clip("d18.mp4", 70), clip("d19.mp4", 70), strict=True))
    ]
    result = track(frames)
    assert seen(result) == [True] * 20 + [False] * 30 + [True] * 20
    assert np.nanmax(result.points[..., 0]) < 360

    other = track(frames, start_box=(460, 90, 570, 210))
    assert other.points[..., 0].min() > 400


def test_a_cut_to_a_lookalike_in_the_same_place_is_a_gap(track, clip):
    first, second = list(clip("d18.mp4", 30)), list(clip("d19.mp4", 20))
    assert seen(track(first[:15] + second + first[15:])) == [True] * 15 + [False] * 20 + [True] * 15


def test_whoever_started_the_camera_gives_way(track, clip):
    participant = [scene((pixels, 150, 320)) for pixels in clip("d18.mp4", 40)]
    assert seen(track([scene((portrait(), 150, 330))] * 5 + participant)) == [False] * 5 + [True] * 40


def test_a_face_on_the_wall_gives_way_to_the_participant(track, clip):
    poster = (portrait(), 440, 170)
    result = track(
        [scene(poster)] * 15 + [scene(poster, (pixels, 60, 330)) for pixels in clip("d18.mp4", 60)]
    )
    assert seen(result) == [False] * 15 + [True] * 60
    assert np.nanmax(result.points[..., 0]) < 400


def test_someone_who_steps_in_nearer_the_camera_does_not_take_over(track, clip):
    participant = (portrait(), 380, 256)
    result = track(
        [scene(participant)] * 25 + [scene(participant, (pixels, 40, 330)) for pixels in clip("d18.mp4", 40)]
    )
    assert result.points[..., 0].min() > 400


def test_blinks_a_wide_mouth_and_a_one_sided_smile_come_through(track, clip):
    """Model-labelled: d18 blinks and gapes, and d19 smiles to each side in turn."""
    points = track(clip("d18.mp4")).points
    eye, mouth = (
        100 * (points[:, low, 1] - points[:, high, 1]) / box_diagonal(points)
        for high, low in ((37, 41), (62, 66))
    )
    assert eye.min() < 1 < 2 < np.median(eye)
    assert abs(mouth.min()) < 1
    assert mouth.max() > 18

    points = track(clip("d19.mp4")).points
    tilt = 100 * (points[:, 48, 1] - points[:, 54, 1]) / box_diagonal(points)
    assert tilt.min() < -5 < 5 < tilt.max()


def test_the_skull_print_does_not_stand_in_for_a_hidden_face(track, clip):
    frames = [pixels.copy() for pixels in clip("asl_again.mkv")]
    for pixels in frames[20:50]:
        pixels[:180] = 150
    result = track(frames)
    assert seen(result) == [True] * 20 + [False] * 30 + [True] * 27
    assert result.extent()[3] < 180


def test_of_three_people_who_come_and_go_the_first_is_kept(track, clip):
    present = np.array(seen(track(clip("new_face_video-90.mp4", 330))))
    assert present[np.r_[0:45, 140:150, 175:210, 290:320]].all()
    assert not present[np.r_[55:125, 222:258]].any()


def test_a_failure_leaves_no_file(models_folder, tmp_path):
    with pytest.raises(KeyError), track_into(tmp_path / "track.npy") as tracker:  # noqa: PT012
        tracker.add(portrait(), 0)
        raise KeyError
    assert not list(tmp_path.iterdir())


def test_without_weights_entering_says_how_to_get_them(tmp_path):
    with (
        pytest.raises(MissingWeights, match="facegold models fetch mesh"),
        track_into(tmp_path / "track.npy"),
    ):
        pass
