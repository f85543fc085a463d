"""One pass over an original that makes its index, proxy and thumbnail, and shows each frame to the caller."""

import shutil
import zlib
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from annotator.core.progress import Progress
from annotator.vision.atomic import UNFINISHED, replacing
from annotator.vision.decoding import Frame, Media, open_media
from annotator.vision.proxy import write_proxy
from annotator.vision.recording_files import NO_PTS, FrameIndex, RecordingFiles

THUMBNAIL_SIDE_PX = 320
# Cameras often start dark or out of focus.
THUMBNAIL_AT_S = 0.5
FRAMES_IN_FLIGHT = 6
PROGRESS_EVERY = 25


@dataclass(frozen=True)
class Ingested:
    is_photo: bool
    width: int
    height: int
    frame_count: int
    duration_s: float
    has_sound: bool
    codec: str


def ingest(
    files: RecordingFiles,
    *,
    on_frame: Callable[[Frame], None] | None = None,
    progress: Progress = lambda share: None,
) -> Ingested:
    """Raises BadInput for an unusable original, and on any failure leaves no file of its own.

    on_frame gets every frame in order and must not change its pixels. progress gets a share from 0 to 1.
    Both are called on the caller's thread.
    """
    # A worker that was killed could not tidy up.
    for leftover in files.folder.glob(f"*{UNFINISHED}"):
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink(missing_ok=True)
    with open_media(files.source) as media, ExitStack() as outputs:
        # They take their places in the reverse order: once there is an index, everything is there.
        index_path = outputs.enter_context(replacing(files.index))
        thumbnail_path = outputs.enter_context(replacing(files.thumbnail))
        rows = _IndexRows()
        with ExitStack() as threads:
            consumers: list[Callable[[Frame], None]] = []
            if not media.is_photo:
                proxy_path = outputs.enter_context(replacing(files.proxy))
                proxy = threads.enter_context(write_proxy(proxy_path, media, files.source))
                consumers.append(threads.enter_context(_in_background(proxy.add)))
            if on_frame:
                consumers.append(on_frame)
            for frame in threads.enter_context(_read_ahead(map(rows.add, media.frames()))):
                for consume in consumers:
                    consume(frame)
                if frame.time_s <= THUMBNAIL_AT_S:
                    cover = frame
                if media.expected_frames and frame.index % PROGRESS_EVERY == 0:
                    progress(min(frame.index / media.expected_frames, 0.99))
        _write_thumbnail(thumbnail_path, cover)
        rows.finish(media).save(index_path)
        progress(1.0)
        return Ingested(
            media.is_photo,
            media.width,
            media.height,
            frame.index + 1,
            media.end_s,
            media.has_sound,
            media.codec,
        )


class _IndexRows:
    """Packed columns: 21 bytes a frame, however long the video."""

    def __init__(self) -> None:
        self._times_s, self._pts, self._is_key, self._checksums = (
            array("d"),
            array("q"),
            array("B"),
            array("I"),
        )

    def add(self, frame: Frame) -> Frame:
        self._times_s.append(frame.time_s)
        self._pts.append(NO_PTS if frame.pts is None else frame.pts)
        self._is_key.append(frame.is_key)
        self._checksums.append(zlib.crc32(frame.pixels.data))
        return frame

    def finish(self, media: Media) -> FrameIndex:
        return FrameIndex(
            np.append(self._times_s, media.end_s),
            media.first_timestamp_s,
            np.array(self._pts, np.int64),
            np.array(self._is_key, np.bool_),
            np.array(self._checksums, np.uint32),
        )


@contextmanager
def _read_ahead(frames: Iterator[Frame]) -> Iterator[Iterator[Frame]]:
    """Decodes a few frames ahead on another thread, which has stopped by the time the block is left."""
    with ThreadPoolExecutor(1) as thread:
        pending = deque(thread.submit(next, frames, None) for _ in range(FRAMES_IN_FLIGHT))

        def take() -> Frame | None:
            pending.append(thread.submit(next, frames, None))
            return pending.popleft().result()

        yield iter(take, None)


@contextmanager
def _in_background(consume: Callable[[Frame], None]) -> Iterator[Callable[[Frame], None]]:
    """Runs consume on another thread, in order, a few frames behind at most. Its errors reach the caller."""
    pending: deque[Future[None]] = deque()

    def submit(frame: Frame) -> None:
        pending.append(thread.submit(consume, frame))
        if len(pending) > FRAMES_IN_FLIGHT:
            pending.popleft().result()

    with ThreadPoolExecutor(1) as thread:
        yield submit
        for future in pending:
            future.result()


def _write_thumbnail(path: Path, frame: Frame) -> None:
    image = Image.fromarray(frame.pixels)
    image.thumbnail((THUMBNAIL_SIDE_PX, THUMBNAIL_SIDE_PX))
    image.save(path, "JPEG", quality=85)
