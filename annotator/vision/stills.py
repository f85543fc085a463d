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


def read_frames(files: RecordingFiles, indices: Iterable[int]) -> Iterator[tuple[int, NDArray[np.uint8]]]:
    """Each wanted frame once, in ascending order, as upright RGB."""
    wanted = sorted({int(frame_index) for frame_index in indices}, reverse=True)
    if not wanted:
        return
    index = FrameIndex.load(files.index)
    for frame_index in (wanted[0], wanted[-1]):
        if not 0 <= frame_index < len(index.pts):
            raise BadInput(f"there is no frame {frame_index}; the frames are 0 to {len(index.pts) - 1}")
    with open_media(files.original, checked=True) as media:
        if isinstance(media, Video):
            with open_container(files.original) as container:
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
        self._frames: Iterator[av.VideoFrame] = container.decode(self._stream)
        self._position = 0

    def find(self, target: int) -> NDArray[np.uint8] | None:
        nearest = int(np.searchsorted(self._keys, target, "right")) - 1
        try:
            if self._keys[nearest] > self._position:
                self._seek(self._keys[nearest])
            pixels = self._scan(target, by_timestamp=True)
            if pixels is None:
                self._seek(self._keys[max(nearest - 2, 0)])
                pixels = self._scan(target, by_timestamp=False)
        except av.FFmpegError:
            return None
        self._position = target + 1
        return pixels

    def _seek(self, key: int) -> None:
        self._container.seek(int(self._index.pts[key]), stream=self._stream)
        self._frames = self._container.decode(self._stream)
        self._position = int(key)

    def _scan(self, target: int, *, by_timestamp: bool) -> NDArray[np.uint8] | None:
        pts = self._index.pts[target]
        for frame in islice(self._frames, target - self._position + 600):
            if by_timestamp and frame.pts is not None and frame.pts < pts:
                continue
            pixels = self._converter.convert(frame)
            if zlib.crc32(pixels.data) == self._index.checksums[target]:
                return pixels
            if by_timestamp:
                break
        return None
