import random
from contextlib import suppress

import av
import numpy as np
import pytest
from av.stream import Disposition

from annotator.core.errors import BadInput
from annotator.vision import limits
from annotator.vision.decoding import open_media
from annotator.vision.ingest import ingest
from tests.support.clips import numbered_picture, stored_as_original, write_numbered_clip

KINDS = {
    "plain.mp4": {},
    "faststart.mp4": {"container_options": {"movflags": "faststart"}},
    "fragmented.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "a.avi": {"codec": "mpeg4"},
    "motion-jpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "a.mkv": {},
    "a.webm": {"codec": "libvpx"},
    "live.webm": {"codec": "libvpx", "container_options": {"live": "1"}},
    "a.wmv": {"codec": "wmv2"},
    "a.flv": {},
    "a.ts": {},
    "a.m2ts": {},
}


def count_frames(path):
    with open_media(path) as media:
        return sum(1 for _ in media.frames())


def small_clip(folder, name):
    return write_numbered_clip(folder / name, size=(96, 64), **KINDS[name])


@pytest.mark.parametrize("name", KINDS)
def test_a_cut_off_video_is_refused_before_any_frame_is_used(tmp_path, name):
    clip = small_clip(tmp_path, name)
    whole = clip.read_bytes()
    assert count_frames(clip) == 100
    for share in (0.11, 0.53, 0.93):
        clip.write_bytes(whole[: int(len(whole) * share)])
        with pytest.raises(BadInput, match="cut off"), open_media(clip):
            pass


@pytest.mark.parametrize("name", KINDS)
def test_a_video_with_a_hole_is_refused_and_leaves_nothing(tmp_path, name):
    files = stored_as_original(write_numbered_clip(tmp_path / name, **KINDS[name]), tmp_path / "recording")
    content = bytearray(files.original.read_bytes())
    hole = len(content) // 10
    content[6 * hole : 7 * hole] = bytes(hole)
    files.original.write_bytes(content)

    with pytest.raises(BadInput, match="damaged"):
        ingest(files)
    assert list(files.folder.iterdir()) == [files.original]


def test_damage_is_found_in_a_picture_large_enough_for_decoding_threads(tmp_path):
    clip = write_numbered_clip(
        tmp_path / "a.mp4", 12, size=(1280, 720), options={"preset": "ultrafast", "g": "1"}
    )
    with av.open(clip) as container:
        last = container.streams.video[0].index_entries[11]
        middle = last.pos + last.size // 2
    with clip.open("r+b") as file:
        file.seek(middle)
        file.write(random.Random(0).randbytes(200))

    with pytest.raises(BadInput, match="damaged near frame 11"):
        count_frames(clip)


@pytest.mark.parametrize("name", ["plain.mp4", "a.avi", "a.mkv", "a.wmv"])
def test_notes_appended_by_a_camera_are_no_damage(tmp_path, name):
    clip = small_clip(tmp_path, name)
    clip.write_bytes(clip.read_bytes() + b"Image_UTC_Data1700000000000SEFT")

    assert count_frames(clip) == 100


@pytest.mark.parametrize("name", ["faststart.mp4", "a.mkv", "a.ts"])
def test_stray_bytes_give_a_recording_or_a_message_and_never_a_crash(tmp_path, name):
    whole = write_numbered_clip(tmp_path / name, 10, size=(96, 64), sound=True, **KINDS[name]).read_bytes()
    dice = random.Random(0)
    for attempt in range(25):
        content = bytearray(whole)
        for _ in range(4):
            content[dice.randrange(len(content))] = dice.randrange(256)
        (tmp_path / name).write_bytes(content)
        files = stored_as_original(tmp_path / name, tmp_path / str(attempt))
        with suppress(BadInput):
            ingest(files)
        assert len(list(files.folder.iterdir())) in (1, 4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"participant,group\nP01,ALS\n" * 50, "not a video or photo"),
        (random.Random(0).randbytes(20_000), "not a video or photo"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
    ],
    ids=["empty", "text", "noise", "heic"],
)
def test_other_files_are_refused_by_cause_without_their_path(tmp_path, content, cause):
    (tmp_path / "P07.mp4").write_bytes(content)
    with pytest.raises(BadInput, match=cause) as refusal:
        count_frames(tmp_path / "P07.mp4")
    assert "P07" not in str(refusal.value)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(BadInput, match="no such file"):
        count_frames(tmp_path / "gone.mp4")
    with pytest.raises(BadInput, match="not a file"):
        count_frames(tmp_path)


@pytest.mark.parametrize(("name", "has_cover"), [("a.mp4", False), ("a.mp4", True), ("a.mp3", True)])
def test_sound_alone_is_refused_even_with_cover_art(tmp_path, name, has_cover):
    with av.open(tmp_path / name, "w") as container:
        audio = container.add_stream("aac" if name == "a.mp4" else "mp3", 48000, layout="mono")
        if has_cover:
            cover = container.add_stream("png", width=320, height=240, pix_fmt="rgb24")
            cover.disposition = Disposition.attached_pic
            container.mux(cover.encode(av.VideoFrame.from_ndarray(numbered_picture(1), "rgb24")))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 48000), np.float32), "fltp", "mono")
        silence.sample_rate = 48000
        container.mux([*audio.encode(silence), *audio.encode()])

    with pytest.raises(BadInput, match="sound but no picture"):
        count_frames(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list", "ffconcat version 1.0\nfile a.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\na.ts\n#EXT-X-ENDLIST\n"),
    ],
    ids=["concat", "playlist"],
)
def test_a_list_of_other_files_is_not_followed(tmp_path, name, text):
    small_clip(tmp_path, "a.ts")
    (tmp_path / name).write_text(text)
    with av.open(tmp_path / name) as unguarded:
        assert unguarded.streams.video

    with pytest.raises(BadInput, match="not a video or photo"):
        count_frames(tmp_path / name)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_an_overlong_video_is_refused_on_opening(tmp_path, name):
    clip = write_numbered_clip(tmp_path / name, 8, fps="1/3600")
    with pytest.raises(BadInput, match="6 hours"), open_media(clip):
        pass


def test_an_oversized_video_is_refused_on_opening(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VIDEO_PIXELS", 320 * 240 - 1)
    with pytest.raises(BadInput, match="320×240"), open_media(write_numbered_clip(tmp_path / "a.mp4", 2)):
        pass
