"""What every engine takes and gives."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.core.geometry import Floats

Box = tuple[float, float, float, float]  # x1, y1, x2, y2 around the 68 points
Pixels = NDArray[np.uint8]  # (height, width, 3), RGB, upright


@dataclass(frozen=True)
class Face:
    points: Floats  # (68, 2), pixels
    confidence: Floats  # (68,), 0 to 1; the lowest is the likeliest to be wrong
    method: str = ""  # How the network was run, where there is more than one way


class Engine(Protocol):
    name: str
    weights_sha256: str

    def for_study(self, study: Hashable) -> "Engine":
        """The engine to use on one study's frames, on which it then checks its shortcuts."""
        return self

    def lossless(self) -> "Engine":
        """The engine without any shortcut, for measuring it."""
        return self

    def locate(
        self, frames: Sequence[Pixels], boxes: Sequence[Box | None] | None = None
    ) -> list[Face | None]:
        """The face in each frame's box, or its main face where there is no box.

        None where there is no box and no face is found. A box that misses the picture raises BadInput.
        """


def box_around(points: NDArray[np.floating]) -> Box:
    """Points that are NaN are left out."""
    (x1, y1), (x2, y2) = np.fmin.reduce(points).tolist(), np.fmax.reduce(points).tolist()
    return x1, y1, x2, y2


def check_box(box: Box, width: int, height: int) -> None:
    x1, y1, x2, y2 = box
    if not (max(x1, 0) + 1 < min(x2, width - 1) and max(y1, 0) + 1 < min(y2, height - 1)):
        raise BadInput(f"the face's box is empty or lies outside the picture, which is {width}×{height}")
    if not max(x2 - x1, y2 - y1) <= 3 * max(width, height):
        raise BadInput(f"the face's box is far larger than the picture, which is {width}×{height}")
