"""What every engine takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]  # x1, y1, x2, y2 around the 68 points
Pixels = NDArray[np.uint8]  # (height, width, 3), RGB, upright
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Face:
    points: Floats  # (68, 2), pixels
    confidence: Floats  # (68,), 0 to 1; the lowest is the likeliest to be wrong


class Engine(Protocol):
    name: str
    weights_sha256: str

    def locate(
        self, frames: Sequence[Pixels], boxes: Sequence[Box | None] | None = None
    ) -> list[Face | None]:
        """The face in each frame's box, or its main face where there is no box. None if there is no face."""


def box_around(points: NDArray[np.floating]) -> Box:
    (x1, y1), (x2, y2) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return x1, y1, x2, y2


def touches_picture(box: Box, pixels: Pixels) -> bool:
    x1, y1, x2, y2 = box
    height, width = pixels.shape[:2]
    return max(x1, 0) < min(x2, width - 1) and max(y1, 0) < min(y2, height - 1)
