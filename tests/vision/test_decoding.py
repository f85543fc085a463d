from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace
from hypothesis import given
from hypothesis import strategies as st

from annotator.vision.decoding import open_media
from annotator.vision.timestamps import Clock
from tests.support.clips import RED, numbered_picture, read_number, write_numbered_clip


def decode(path):
    with open_media(path) as media:
        return media, list(media.frames())


def numbers(frames):
    return [read_number(frame.pixels) for frame in frames]


def disc_size(pixels):
    white = pixels[pixels.shape[0] // 2 + 4 :].min(axis=2) > 190
    return white.any(axis=0).sum(), white.any(axis=1).sum()


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def write_flat_clip(path, frame, **tags):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, options={"preset": "ultrafast"})
        stream.width, stream.height, stream.pix_fmt = frame.width, frame.height, frame.format.name
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize("fps", [10, 25, 29.97])
def test_frames_are_numbered_and_timed_from_zero(tmp_path, fps):
    media, frames = decode(write_numbered_clip(tmp_path / "a.mp4", fps=fps))

    assert numbers(frames) == [frame.index for frame in frames] == list(range(100))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(100) / fps, abs=1e-5)
    assert (media.is_photo, media.codec, media.has_sound, media.expected_frames) == (
        False,
        "h264",
        False,
        100,
    )


def test_times_follow_a_late_start_and_a_falling_rate(tmp_path):
    times_s = np.concatenate([np.arange(30) / 30, 1 + np.arange(24) / 24])
    media, frames = decode(write_numbered_clip(tmp_path / "a.mp4", times_s=times_s + 0.1))

    assert numbers(frames) == list(range(54))
    assert [frame.time_s for frame in frames] == pytest.approx(times_s, abs=1e-6)
    assert media.first_timestamp_s == pytest.approx(0.1)


def test_the_last_frame_of_a_recording_without_a_rate_lasts_as_long_as_a_frame(tmp_path):
    times_s = np.cumsum(np.random.default_rng(0).integers(25, 45, 40)) / 1000
    media, frames = decode(
        write_numbered_clip(tmp_path / "a.webm", fps=1000, times_s=times_s, codec="libvpx")
    )

    assert media.end_s - frames[-1].time_s == pytest.approx(0.035, abs=0.01)


def test_b_frames_in_an_avi_get_even_times(tmp_path):
    _, frames = decode(write_numbered_clip(tmp_path / "a.avi", 40, options={"bf": "3", "b_strategy": "0"}))

    assert numbers(frames) == list(range(40))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(40) / 25)


def test_frames_with_one_timestamp_are_both_kept(tmp_path):
    times_s = [0, 0.04, 0.0401, 0.08, 0.12]  # Matroska keeps milliseconds
    _, frames = decode(write_numbered_clip(tmp_path / "a.mkv", times_s=times_s, options={"bf": "0"}))

    assert numbers(frames) == list(range(5))
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.04, 0.06, 0.08, 0.12])


@pytest.mark.parametrize(
    ("stamps_s", "times_s"),
    [
        ([5, None, None, 5.3], [0, 0.1, 0.2, 0.3]),
        ([5, 5.2, 5.1, 5.3], [0, 0.2, 0.25, 0.3]),
        ([5, 5.1, 0, 0.3], [0, 0.1, 0.2, 0.5]),
    ],
    ids=["missing", "swapped", "restarted"],
)
def test_faulty_timestamps_do_not_move_the_frames_after_them(stamps_s, times_s):
    clock = Clock(origin_s=5, usual_step_s=0.1)
    assert [clock.time_s(stamp_s) for stamp_s in stamps_s] == pytest.approx(times_s)


@given(st.lists(st.none() | st.floats(-100, 100), min_size=1), st.floats(0.001, 1))
def test_times_always_start_at_zero_and_rise(stamps_s, step_s):
    clock = Clock(stamps_s[0] or 0, step_s)
    times_s = [clock.time_s(stamp_s) for stamp_s in stamps_s]

    assert times_s[0] == 0
    assert all(earlier < later for earlier, later in pairwise(times_s))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_tagged_video_comes_out_upright(tmp_path, rotation, mirrored):
    media, frames = decode(write_numbered_clip(tmp_path / "a.mp4", 4, rotation=rotation, mirrored=mirrored))

    assert (media.width, media.height) == (320, 240)
    assert frames[3].pixels.flags.c_contiguous
    assert abs(frames[3].pixels.astype(int) - numbered_picture(3)).mean() < 3


@pytest.mark.parametrize(
    ("name", "pixel_aspect", "rotation"),
    [("a.mp4", Fraction(4, 3), 0), ("a.mkv", Fraction(8, 9), 0), ("a.mp4", Fraction(3, 2), 90)],
)
def test_a_circle_on_non_square_pixels_is_round(tmp_path, name, pixel_aspect, rotation):
    media, frames = decode(
        write_numbered_clip(tmp_path / name, 2, pixel_aspect=pixel_aspect, rotation=rotation)
    )

    assert (media.width, media.height) == (320, 240)
    assert disc_size(frames[0].pixels) == pytest.approx((81, 81), abs=2)


@pytest.mark.parametrize("size", [(321, 241), (322, 242), (326, 239), (335, 240)])
def test_awkward_sizes_are_decoded_to_the_last_row_and_column(tmp_path, size):
    _, frames = decode(write_numbered_clip(tmp_path / "a.mkv", 2, size=size, codec="ffv1"))

    assert frames[1].pixels.shape == (size[1], size[0], 3)
    assert abs(frames[1].pixels[-50:, -50:].astype(int) - 110).max() < 4


def test_a_size_change_midway_keeps_shapes_true_and_time_running(tmp_path):
    first = write_numbered_clip(tmp_path / "a.ts", 30)
    second = write_numbered_clip(tmp_path / "b.ts", 30, size=(480, 480))
    _, frames = decode(joined(tmp_path / "both", first, second))

    assert {frame.pixels.shape for frame in frames} == {(240, 320, 3)}
    assert [read_number(frame.pixels[:, 40:280]) for frame in frames[30:]] == list(range(30))
    assert disc_size(frames[-1].pixels) == pytest.approx((81, 81), abs=2)
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(60) / 25)


def test_a_recording_that_starts_between_key_frames_starts_at_the_next(tmp_path):
    clip = write_numbered_clip(tmp_path / "a.ts", 60, options={"g": "20", "sc_threshold": "0"})
    clip.write_bytes(clip.read_bytes()[188 * 18 :])

    assert numbers(decode(clip)[1]) == list(range(20, 60))


@pytest.mark.parametrize(
    ("size", "matrix", "color_range", "tag"),
    [
        ((64, 48), Colorspace.ITU709, ColorRange.MPEG, 1),
        ((64, 48), Colorspace.ITU709, ColorRange.JPEG, 1),
        ((64, 48), Colorspace.ITU601, ColorRange.JPEG, 6),
        ((64, 48), Colorspace.ITU601, ColorRange.MPEG, 2),
        ((1280, 720), Colorspace.ITU709, ColorRange.MPEG, 2),
        ((1280, 720), Colorspace.ITU601, ColorRange.MPEG, 6),
    ],
)
@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv422p10le"])
def test_colours_follow_the_matrix_and_range(tmp_path, size, matrix, color_range, tag, pix_fmt):
    red = av.VideoFrame.from_ndarray(np.full((size[1], size[0], 3), RED, np.uint8), "rgb24")
    frame = red.reformat(format=pix_fmt, dst_colorspace=matrix, dst_color_range=color_range)
    _, frames = decode(write_flat_clip(tmp_path / "a.mp4", frame, colorspace=tag, color_range=color_range))

    assert frames[0].pixels[20, 20].tolist() == pytest.approx(RED, abs=4)


@pytest.mark.parametrize(
    ("transfer", "signal"), [(18, (0.613, 0.522, 0.425)), (16, (0.493, 0.454, 0.415))], ids=["HLG", "PQ"]
)
def test_a_phones_hdr_video_keeps_its_skin_colour(tmp_path, transfer, signal):
    """The signals are sRGB (190, 140, 115) in BT.2020, with white at 203 nits."""
    frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 65535 * np.array(signal), np.uint16), "rgb48le")
    frame = frame.reformat(format="yuv420p10le", dst_colorspace=Colorspace.BT2020, dst_color_range="MPEG")
    clip = write_flat_clip(tmp_path / "a.mp4", frame, colorspace=9, color_primaries=9, color_trc=transfer)

    assert decode(clip)[1][0].pixels[20, 20].tolist() == pytest.approx((190, 140, 115), abs=6)
