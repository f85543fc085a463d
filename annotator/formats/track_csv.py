"""Landmarks of a video as a table with a row a frame. Frames and coordinates count from 0."""

from collections.abc import Iterable
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.core.scheme import POINT_COUNT

COLUMNS = (
    "frame",
    "time_s",
    "confidence",
    *(f"{axis}{point}" for point in range(POINT_COUNT) for axis in "xy"),
)
# Formatting a whole row at once is several times quicker than the csv module, and no cell holds text.
POINTS = ",%.2f" * (2 * POINT_COUNT)
NO_POINTS = "," * (2 * POINT_COUNT)


class TrackRow(NamedTuple):
    time_s: float
    confidence: float
    points: NDArray[np.floating] | None  # (68, 2), or None where there is no face


def write_track_csv(stream: IO[str], rows: Iterable[TrackRow]) -> None:
    stream.write(",".join(COLUMNS) + "\n")
    for frame_index, (time_s, confidence, points) in enumerate(rows):
        cells = NO_POINTS if points is None else POINTS % tuple(points.ravel().tolist())
        stream.write(f"{frame_index},{time_s:.6f},{confidence:.3f}{cells}\n")
