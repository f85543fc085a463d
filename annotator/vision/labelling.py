"""Landmarks for every frame of a video, by any engine, on the person whom the tracker follows."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from annotator.vision.decoding import Frame
from annotator.vision.engines.interface import Box, Engine, Face
from annotator.vision.track import Track, read_track
from annotator.vision.tracking import track_into

BATCH_FRAMES = 16


def track_of(frames: Iterable[Frame], path: Path, start_box: Box | None) -> Track:
    with track_into(path, start_box) as tracker:
        for frame in frames:
            tracker.add(frame.pixels, frame.time_s)
    return read_track(path)


def faces_in(
    frames: Iterable[Frame], engine: Engine, box_of: Callable[[int], Box | None]
) -> Iterator[tuple[float, Face | None]]:
    """Each frame's time and face. A frame without a box has no face: the engine must not pick a bystander."""
    remaining = iter(frames)
    while batch := list(islice(remaining, BATCH_FRAMES)):
        boxes = [box_of(frame.index) for frame in batch]
        pictures = [frame.pixels for frame, box in zip(batch, boxes, strict=True) if box]
        faces = iter(engine.locate(pictures, [box for box in boxes if box]))
        for frame, box in zip(batch, boxes, strict=True):
            yield frame.time_s, next(faces) if box else None
