"""Single frames from the original, with exactly the pixels that ingest saw."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import islice

import av
import cv2
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.vision.atomic import replacing
from annotator.vision.containers import open_container, picture_stream
from annotator.vision.decoding import Video, open_media
from annotator.vision.pictures import PictureConverter
from annotator.vision.recording_files import NO_PTS, FrameIndex, RecordingFiles
from annotator.vision.timestamps import MAX_REORDERING


def read_frames(files: RecordingFiles, indices: Iterable[int]) -> Iterator[tuple[int, NDArray[np.uint8]]]:
    """Each wanted frame once, in ascending order, as upright RGB."""
    wanted = sorted({int(frame_index) for frame_index in indices}, reverse=True)
    if not wanted:
        return
    index = FrameIndex.load(files.index)
    for frame_index in (wanted[0], wanted[-1]):
        if not 0 <= frame_index < len(index.pts):
            raise BadInput(f"there is no frame {frame_index}; the frames are 0 to {len(index.pts) - 1}")
    with open_media(files.source, checked=True) as media:
        if isinstance(media, Video):
            with open_container(files.source) as container:
                seeker = _Seeker(container, index, media.converter)
                while wanted and (pixels := seeker.find(wanted[-1])) is not None:
                    yield wanted.pop(), pixels
        # Counting from the start is slow, but it is what defines a frame's index.
        frames = media.frames()
        while wanted:
            frame = next(frames, None)
            if frame is None:
                raise BadInput(f"the stored video has changed: it no longer has a frame {wanted[-1]}")
            if frame.index == wanted[-1]:
                yield wanted.pop(), frame.pixels


def ensure_stills(files: RecordingFiles, indices: Iterable[int]) -> None:
    """Write those of files.still(i) that are missing, as lossless PNG without metadata."""
    for frame_index, pixels in read_frames(files, [i for i in indices if not files.still(i).exists()]):
        path = files.still(frame_index)
        path.parent.mkdir(exist_ok=True)
        _, png = cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
        with replacing(path) as partial:
            partial.write_bytes(png.data)


class _Seeker:
    """Seeking lands on other frames than asked for in many formats, so only a matching checksum counts."""

    def __init__(self, container: InputContainer, index: FrameIndex, converter: PictureConverter) -> None:
        self._container = container
        self._stream = picture_stream(container)
        self._index = index
        self._converter = converter
        self._keys = np.union1d(0, np.flatnonzero(index.is_key & (index.pts != NO_PTS)))
        self._frames = self._decode()
        self._position = 0
        self._wanted_pts = NO_PTS

    def find(self, target: int) -> NDArray[np.uint8] | None:
        """Targets must ascend. None if seeking does not lead to the frame."""
        nearest = int(np.searchsorted(self._keys, target, "right")) - 1
        try:
            if self._keys[nearest] > self._position:
                self._seek(self._keys[nearest])
            pixels = self._match(target, self._stamped_like(target))
            if pixels is None:
                # Timestamps can differ after a seek, and a key frame may not stand alone: start earlier.
                earlier = self._keys[max(nearest - 2, 0)]
                self._seek(earlier)
                self._wanted_pts = NO_PTS
                pixels = self._match(target, islice(self._frames, 2 * (target - earlier) + MAX_REORDERING))
        except av.FFmpegError:
            return None
        self._position = target + 1
        return pixels

    def _seek(self, key: int) -> None:
        self._container.seek(int(self._index.pts[key]), stream=self._stream)
        self._frames = self._decode()

    def _decode(self) -> Iterator[av.VideoFrame]:
        context = self._stream.codec_context
        can_skip = context.name in ("h264", "hevc")
        for packet in self._container.demux(self._stream):
            # On the way to the target, frames that no other builds on need no decoding.
            is_early = packet.pts is not None and packet.pts < self._wanted_pts
            context.skip_frame = "NONREF" if can_skip and is_early else "DEFAULT"
            yield from self._stream.decode(packet)

    def _stamped_like(self, target: int) -> Iterator[av.VideoFrame]:
        self._wanted_pts = int(self._index.pts[target])
        overshoot = 0
        for frame in self._frames:
            if frame.pts is None or frame.pts == self._wanted_pts:
                yield frame
            elif frame.pts > self._wanted_pts and (overshoot := overshoot + 1) > MAX_REORDERING:
                return

    def _match(self, target: int, candidates: Iterator[av.VideoFrame]) -> NDArray[np.uint8] | None:
        pictures = map(self._converter.convert, candidates)
        return next((p for p in pictures if zlib.crc32(p.data) == self._index.checksums[target]), None)
