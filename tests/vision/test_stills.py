from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from annotator.core.errors import BadInput
from annotator.vision.decoding import Video
from annotator.vision.ingest import ingest
from annotator.vision.recording_files import FrameIndex
from annotator.vision.stills import ensure_stills, read_frames
from tests.support.clips import numbered_picture, read_number, stored_as_original, write_numbered_clip

SPARSE = {"preset": "veryfast", "g": "100", "bf": "3", "b_strategy": "0", "sc_threshold": "0"}
KINDS = {
    "h264.mp4": {"options": SPARSE},
    "open-gop.mp4": {"options": {**SPARSE, "x264-params": "open-gop=1"}},
    "intra-refresh.mp4": {"options": {**SPARSE, "x264-params": "intra-refresh=1"}},
    "rotated.mov": {"options": SPARSE, "rotation": 270},
    "late-and-uneven.mkv": {"options": SPARSE, "times_s": 0.1 + np.cumsum(np.tile([0.03, 0.05], 130))},
    "h264.avi": {"options": SPARSE},
    "h264.ts": {"options": SPARSE},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=100"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "100", "deadline": "realtime"}},
    "wmv2.wmv": {"codec": "wmv2"},
}


def recording(tmp_path, name="h264.mp4"):
    """Its files, and every picture as decoded from the start."""
    clip = write_numbered_clip(tmp_path / name, 260, size=(96, 64), **KINDS[name])
    files, pictures = stored_as_original(clip, tmp_path / "recording"), []
    ingest(files, on_frame=lambda frame: pictures.append(frame.pixels))
    return files, pictures


@pytest.mark.parametrize("name", KINDS)
def test_seeking_gives_the_same_pictures_as_decoding_from_the_start(tmp_path, monkeypatch, name):
    files, pictures = recording(tmp_path, name)
    monkeypatch.setattr(Video, "frames", lambda _: iter(()))  # no falling back on the slow way

    for wanted in ([250], [3], [249], [0], [259], [99], [100], [101], range(95, 105), range(0, 260, 37)):
        found = list(read_frames(files, wanted))
        assert [index for index, _ in found] == [read_number(pixels) for _, pixels in found] == list(wanted)
        assert all(np.array_equal(pixels, pictures[index]) for index, pixels in found)


@pytest.mark.parametrize("column", ["pts", "checksums"])
def test_an_index_that_misleads_the_seek_still_gives_the_right_picture(tmp_path, column):
    files, pictures = recording(tmp_path)
    index = FrameIndex.load(files.index)
    replace(index, **{column: getattr(index, column) + 512 * 150}).save(files.index)

    assert [np.array_equal(pixels, pictures[i]) for i, pixels in read_frames(files, [7, 150])] == [True] * 2


def test_frames_come_once_and_in_order_and_must_exist(tmp_path):
    files, _ = recording(tmp_path)

    assert [index for index, _ in read_frames(files, np.array([250, 3, 249, 3]))] == [3, 249, 250]
    for missing in (-1, 260):
        with pytest.raises(BadInput, match=f"no frame {missing}"):
            ensure_stills(files, [5, missing])
    assert not files.still(5).exists()


def test_stills_are_lossless_and_written_once(tmp_path):
    files, pictures = recording(tmp_path)
    ensure_stills(files, [90, 7])
    files.original.unlink()
    ensure_stills(files, [7])

    assert set(files.still(7).parent.iterdir()) == {files.still(7), files.still(90)}
    assert np.array_equal(Image.open(files.still(90)), pictures[90])


def test_a_photos_still_is_upright_and_carries_no_metadata(tmp_path):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "P07_postop"})
    Image.fromarray(np.rot90(numbered_picture(41))).save(tmp_path / "a.jpg", exif=exif, comment="P07")
    files = stored_as_original(tmp_path / "a.jpg", tmp_path / "recording")
    ingest(files)
    ensure_stills(files, [0])

    with Image.open(files.still(0)) as still:
        assert (read_number(still), still.size, still.info) == (41, (320, 240), {})
    assert b"P07" not in files.thumbnail.read_bytes()
