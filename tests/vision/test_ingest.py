import csv
import subprocess
import sys
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from annotator.vision.ingest import Ingested, ingest
from annotator.vision.recording_files import FrameIndex
from annotator.vision.stills import read_frames
from tests.support.clips import numbered_picture, read_number, stored_as_original, write_numbered_clip
from tests.support.shared import SHARED

CLIP_LIST = SHARED / "data" / "videos" / "clips.csv"
REAL_CLIPS = list(csv.DictReader(CLIP_LIST.read_text().splitlines())) if CLIP_LIST.exists() else [None]
UNEVEN_TIMES_S = np.concatenate([np.arange(30) / 30, 1 + np.arange(24) / 24, [3.5, 3.51]])


def ingested(tmp_path, name="a.mp4", **clip):
    files = stored_as_original(write_numbered_clip(tmp_path / name, **clip), tmp_path / "recording")
    return files, ingest(files)


def proxy_frames(files):
    with av.open(files.proxy) as proxy:
        return list(proxy.decode(video=0))


def proxy_sound(files):
    with av.open(files.proxy) as proxy:
        assert proxy.streams.audio[0].codec_context.name == "aac"
        return np.concatenate([frame.to_ndarray()[0] for frame in proxy.decode(audio=0)])


def beep_starts_s(samples):
    loud = np.flatnonzero(abs(samples) > 0.25) / 48000
    return loud[np.diff(loud, prepend=-1) > 0.2].tolist()


def test_one_pass_feeds_the_caller_and_makes_every_file(tmp_path):
    files = stored_as_original(write_numbered_clip(tmp_path / "a.mp4", sound=True), tmp_path / "recording")
    seen, shares = [], []

    result = ingest(
        files, on_frame=lambda frame: seen.append(read_number(frame.pixels)), progress=shares.append
    )

    assert result == Ingested(False, 320, 240, 100, 4.0, True, "h264")
    assert seen == list(range(100))
    assert shares == [0, 0.25, 0.5, 0.75, 1]
    assert set(files.folder.iterdir()) == {files.original, files.index, files.proxy, files.thumbnail}
    assert files.original.read_bytes() == (tmp_path / "a.mp4").read_bytes()
    assert read_number(Image.open(files.thumbnail)) == 12


@pytest.mark.parametrize(
    "clip",
    [
        {"times_s": UNEVEN_TIMES_S + 0.1, "sound": True},
        {"fps": 29.97, "rotation": 90},
        {"frames": 1},
        {"frames": 30, "codec": "libx265", "options": {"x265-params": "log-level=none"}},
        {"frames": 30, "name": "a.mkv", "codec": "ffv1", "size": (321, 241)},
    ],
    ids=["uneven", "rotated", "one frame", "hevc", "odd size"],
)
def test_the_proxy_has_the_same_frames_at_the_indexed_times(tmp_path, clip):
    files, result = ingested(tmp_path, **clip)
    frames = proxy_frames(files)

    assert [read_number(f.to_ndarray(format="rgb24")) for f in frames] == list(range(result.frame_count))
    ends_s = (frames[-1].pts + frames[-1].duration) * frames[-1].time_base
    assert [*(frame.time for frame in frames), ends_s] == pytest.approx(files.times_s(), abs=1e-9)
    assert {(frame.format.name, frame.rotation) for frame in frames} == {("yuv420p", 0)}
    assert all(frame.key_frame for frame in frames[::15])
    content = files.proxy.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_the_index_keeps_the_originals_first_timestamp(tmp_path):
    files, _ = ingested(tmp_path, times_s=UNEVEN_TIMES_S + 0.1)

    assert files.times_s()[:-1] == pytest.approx(UNEVEN_TIMES_S, abs=1e-6)
    assert FrameIndex.load(files.index).first_timestamp_s == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("name", "sound_codec", "picture_start_s", "sound_start_s"),
    [
        ("a.mp4", "aac", 0, 0),
        ("a.mp4", "aac", 0.5, 0),
        ("a.mkv", "libopus", 0, 0.4),
        ("a.mkv", "pcm_s16le", 0, 1.7),
        ("a.ts", "mp2", 10, 9.7),
    ],
)
def test_sound_stays_with_its_picture(tmp_path, name, sound_codec, picture_start_s, sound_start_s):
    files, result = ingested(
        tmp_path,
        name,
        times_s=picture_start_s + np.arange(75) / 25,
        sound=True,
        sound_codec=sound_codec,
        sound_start_s=sound_start_s,
        beep_at_s=picture_start_s + 2,
    )
    samples = proxy_sound(files)

    assert beep_starts_s(samples) == pytest.approx([2], abs=0.005)
    assert len(samples) / 48000 == pytest.approx(result.duration_s, abs=0.06)


@pytest.mark.parametrize("gap_s", [0.3, 1.5])
def test_a_gap_in_the_sound_does_not_pull_the_rest_forward(tmp_path, gap_s):
    whole = write_numbered_clip(tmp_path / "a.mkv", sound=True, sound_codec="pcm_s16le", beep_at_s=3)
    with av.open(whole) as source, av.open(tmp_path / "gap.mkv", "w") as target:
        copies = [target.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            if packet.size and not (packet.stream.type == "audio" and 0 < packet.pts / 1000 - 0.5 < gap_s):
                packet.stream = copies[packet.stream.index]
                target.mux(packet)
    files = stored_as_original(tmp_path / "gap.mkv", tmp_path / "recording")
    ingest(files)

    assert beep_starts_s(proxy_sound(files)) == pytest.approx([3], abs=0.005)


def test_sound_follows_a_clock_that_starts_again(tmp_path):
    clip = write_numbered_clip(tmp_path / "a.ts", 50, sound=True, beep_at_s=1)
    clip.write_bytes(clip.read_bytes() * 2)
    files = stored_as_original(clip, tmp_path / "recording")

    assert ingest(files).frame_count == 100
    assert beep_starts_s(proxy_sound(files)) == pytest.approx([1, 3], abs=0.04)


def test_no_metadata_reaches_the_proxy_or_thumbnail(tmp_path):
    tags = {"title": "P07_postop", "comment": "P07", "handler_name": "P07", "creation_time": "2021-03-04"}
    files, _ = ingested(tmp_path, frames=10, sound=True, metadata=tags)

    assert b"P07" in files.original.read_bytes()
    assert b"P07" not in files.proxy.read_bytes() + files.thumbnail.read_bytes()
    with av.open(files.proxy) as proxy:
        assert not any("creation_time" in part.metadata for part in (proxy, *proxy.streams))


def test_a_very_large_picture_is_scaled_down_for_the_proxy_alone(tmp_path):
    files, result = ingested(tmp_path, frames=2, size=(1440, 2560), options={"preset": "ultrafast"})

    assert (result.width, result.height) == (1440, 2560)
    assert {(frame.width, frame.height) for frame in proxy_frames(files)} == {(1080, 1920)}
    assert Image.open(files.thumbnail).size == (180, 320)


def test_a_photo_is_one_frame_without_a_proxy(tmp_path):
    Image.fromarray(numbered_picture(5)).save(tmp_path / "a.jpg")
    files = stored_as_original(tmp_path / "a.jpg", tmp_path / "recording")

    assert ingest(files) == Ingested(True, 320, 240, 1, 0.0, False, "jpeg")
    assert set(files.folder.iterdir()) == {files.original, files.index, files.thumbnail}
    assert files.times_s().tolist() == [0, 0]


def test_a_failing_caller_leaves_nothing_and_a_retry_succeeds(tmp_path):
    files = stored_as_original(write_numbered_clip(tmp_path / "a.mp4", sound=True), tmp_path / "recording")

    with pytest.raises(ZeroDivisionError):
        ingest(files, on_frame=lambda frame: 1 / (frame.index - 50))
    assert list(files.folder.iterdir()) == [files.original]
    assert ingest(files).frame_count == 100


def test_a_retry_clears_what_a_killed_process_left(tmp_path):
    files = stored_as_original(write_numbered_clip(tmp_path / "a.mp4"), tmp_path / "recording")
    script = """
import os, pathlib, sys
from annotator.vision.ingest import RecordingFiles, ingest
ingest(RecordingFiles(pathlib.Path(sys.argv[1])), on_frame=lambda frame: frame.index == 90 and os._exit(9))
"""
    assert subprocess.run([sys.executable, "-c", script, files.folder]).returncode == 9
    assert len(list(files.folder.iterdir())) > 1
    assert not files.index.exists()

    ingest(files)
    assert set(files.folder.iterdir()) == {files.original, files.index, files.proxy, files.thumbnail}


def test_the_web_process_finds_files_without_loading_a_decoder():
    script = (
        "import sys, annotator.vision.recording_files; assert not {'av', 'cv2', 'PIL'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("row", REAL_CLIPS, ids=lambda row: row and row["file"])
def test_real_clips_keep_every_frame_in_index_proxy_and_stills(shared, tmp_path, row):
    files = stored_as_original(shared / "data" / "videos" / row["file"], tmp_path / "recording")
    count = int(row["decoded_frames"])
    kept = dict.fromkeys([3, count // 2, count - 1])

    def keep(frame):
        if frame.index in kept:
            kept[frame.index] = frame.pixels

    result = ingest(files, on_frame=keep)

    size = (int(row["width"]) * Fraction(row["sample_aspect"].replace(":", "/")), int(row["height"]))
    assert (result.width, result.height) == (size[::-1] if int(row["rotation"]) % 180 else size)
    assert (result.frame_count, result.codec) == (count, row["codec"])
    assert result.duration_s == pytest.approx(float(row["duration_s"]), abs=0.001)
    assert FrameIndex.load(files.index).first_timestamp_s == pytest.approx(
        float(row["first_pts_s"]), abs=0.001
    )
    assert [np.array_equal(pixels, kept[i]) for i, pixels in read_frames(files, kept)] == [True] * 3
    with av.open(files.proxy) as proxy:
        times_s = [packet.pts / 1e6 for packet in proxy.demux(video=0) if packet.size]
        proxy.seek(0)
        shown = [frame for frame, _ in zip(proxy.decode(video=0), range(4), strict=False)][3]
    assert times_s == files.times_s()[:-1].tolist()
    assert cv2.PSNR(shown.to_ndarray(format="rgb24"), kept[3]) > 34
