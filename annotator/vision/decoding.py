"""Videos and photos as numbered, timed, upright RGB frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.vision import limits
from annotator.vision.containers import CUT_OFF, check_whole, open_container, picture_stream
from annotator.vision.photos import read_photo
from annotator.vision.pictures import PictureConverter
from annotator.vision.sound import sound_stream
from annotator.vision.timestamps import Clock, with_sorted_stamps

# Below this size, handing frames between decoding threads costs more than it saves.
THREADED_FROM_PIXELS = 1280 * 720
# A failed copy leaves runs of zeros, which these codecs never write and their decoders pass over in silence.
NEVER_BLANK_CODECS = ("h264", "hevc", "av1", "vp9", "mpeg4")
BLANK = bytes(16)


@dataclass(frozen=True)
class Frame:
    index: int
    time_s: float
    """The real timestamp, counted from the first frame."""
    pixels: NDArray[np.uint8]
    """(height, width, 3) RGB: upright, square pixels, contiguous."""
    pts: int | None = None
    """The source's own timestamp, in its time base, for seeking."""
    is_key: bool = True
    """Whether decoding can start here."""


class Media:
    is_photo: bool
    width: int
    height: int
    codec: str
    has_sound: bool = False
    expected_frames: int | None = None
    """An estimate, for showing progress."""
    first_timestamp_s: float = 0.0
    """When the first frame starts on the source's own clock."""
    usual_step_s: float = 0.0
    end_s: float = 0.0
    """When the latest frame from frames() ends."""

    def frames(self) -> Iterator[Frame]:
        """Every frame in presentation order, once. Raises BadInput on reaching damage."""
        raise NotImplementedError


class Photo(Media):
    is_photo = True
    expected_frames = 1

    def __init__(self, pixels: NDArray[np.uint8], codec: str) -> None:
        self._pixels = pixels
        self.height, self.width = pixels.shape[:2]
        self.codec = codec

    def frames(self) -> Iterator[Frame]:
        yield Frame(0, 0.0, self._pixels)


class Video(Media):
    is_photo = False

    def __init__(self, container: InputContainer) -> None:
        stream = picture_stream(container)
        stream.thread_count = 0 if stream.width * stream.height >= THREADED_FROM_PIXELS else 1
        self.codec = stream.codec_context.codec.canonical_name
        self.has_sound = sound_stream(container) is not None

        self._tick_s = stream.time_base or 1
        # A browser's recording names no rate, and FFmpeg then gives that of its millisecond clock.
        rates = (rate for rate in (stream.guessed_rate, stream.average_rate) if rate and rate < 1000)
        self.usual_step_s = 1 / float(next(rates, 30))
        duration_s = float((stream.duration or 0) * self._tick_s) or (container.duration or 0) / av.time_base
        self.expected_frames = stream.frames or round(duration_s / self.usual_step_s) or None
        # Other containers' lengths are guesses, so their limit is met only while decoding.
        if container.format.name.startswith(("mov", "matroska")):
            limits.check_length(duration_s - (container.start_time or 0) / av.time_base, stream.frames)

        decoded = _decode_intact(container, stream)
        if container.format.name in ("avi", "asf") and stream.has_b_frames:
            stamped = with_sorted_stamps(decoded)
        else:
            stamped = ((frame, frame.pts) for frame in decoded)
        first = next(stamped, None)
        if first is None:
            raise BadInput("the video holds no picture that can be decoded")
        self._stamped = chain([first], stamped)
        self.first_timestamp_s = float((first[1] or 0) * self._tick_s)
        self.converter = PictureConverter(stream, first[0])
        self.width, self.height = self.converter.width, self.converter.height

    def frames(self) -> Iterator[Frame]:
        clock = Clock(self.first_timestamp_s, self.usual_step_s)
        for index, (frame, stamp) in enumerate(self._stamped):
            time_s = clock.time_s(None if stamp is None else float(stamp * self._tick_s))
            limits.check_length(time_s, index + 1)
            length_s = float(frame.duration * self._tick_s)
            self.end_s = round(time_s + (length_s if length_s > 1e-3 else self.usual_step_s), 6)
            yield Frame(index, time_s, self.converter.convert(frame), frame.pts, frame.key_frame)


@contextmanager
def open_media(path: Path, *, checked: bool = False) -> Iterator[Media]:
    """A video or a photo, told apart by content. BadInput names the cause but not the file.

    checked says that the file has been opened before, which saves a walk through it.
    """
    try:
        if not path.is_file():
            raise BadInput("not a file" if path.exists() else "no such file")
        if not path.stat().st_size:
            raise BadInput("the file is empty")
        path.open("rb").close()
    except OSError as error:
        raise BadInput(f"the file cannot be read: {error.strerror}") from error
    if photo := read_photo(path):
        yield Photo(*photo)
        return
    if not checked:
        check_whole(path)
    with open_container(path) as container:
        yield Video(container)


def _decode_intact(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """A decoder skips or paints over what it cannot read, which shifts or falsifies frames: stop there."""
    count = packets = 0
    # FFmpeg steps over a broken stretch of an AVI; only the file's own index shows that frames were there.
    listed = len(stream.index_entries) if container.format.name == "avi" else 0
    # In a transport stream, the flag also marks the seam between two intact recordings.
    flags_damage = container.format.name != "mpegts"
    never_blank = stream.codec_context.codec.canonical_name in NEVER_BLANK_CODECS
    try:
        for packet in container.demux(stream):
            if (flags_damage and packet.is_corrupt and count) or (never_blank and _starts_blank(packet)):
                raise _damage(count)
            packets += 1
            # An empty packet marks a dropped frame, but a decoder would take it for the end.
            if not packet.size and packet.dts is not None:
                continue
            try:
                frames = stream.decode(packet)
            except av.InvalidDataError:
                # A recording may start between key frames, with packets that nothing can decode.
                if count or packet.is_keyframe:
                    raise
                continue
            for frame in frames:
                if frame.is_corrupt:
                    raise _damage(count)
                count += 1
                yield frame
    except av.FFmpegError as error:
        raise _damage(count) from error
    if packets <= listed:  # the last packet only flushes the decoder
        raise BadInput(CUT_OFF)


def _starts_blank(packet: "av.Packet[av.VideoStream]") -> bool:
    return packet.size >= len(BLANK) and memoryview(packet)[: len(BLANK)] == BLANK


def _damage(frame_index: int) -> BadInput:
    return BadInput(f"the video is cut off or damaged near frame {frame_index}" if frame_index else CUT_OFF)
