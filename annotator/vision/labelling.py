"""Landmarks for every frame of a video, by any engine, on the person whom the tracker follows."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from annotator.core.geometry import Floats
from annotator.vision.decoding import Frame
from annotator.vision.engines.interface import Box, Engine, Face
from annotator.vision.engines.upright import locate_near
from annotator.vision.track import Track, read_track
from annotator.vision.tracking import track_into

BATCH_FRAMES = 16


def track_of(frames: Iterable[Frame], path: Path, start_box: Box | None) -> Track:
    with track_into(path, start_box) as tracker:
        for frame in frames:
            tracker.add(frame.pixels, frame.time_s)
    return read_track(path)


def faces_in(
    frames: Iterable[Frame], engine: Engine, known_in: Callable[[int], Floats | None]
) -> Iterator[tuple[float, Face | None]]:
    """Each frame's time, and the face near the points that are known in it."""
    remaining = iter(frames)
    while batch := list(islice(remaining, BATCH_FRAMES)):
        faces = locate_near(engine, [one.pixels for one in batch], [known_in(one.index) for one in batch])
        yield from zip((one.time_s for one in batch), faces, strict=True)
