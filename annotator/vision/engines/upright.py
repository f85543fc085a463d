"""Faces that lie on their side or upside down, which the networks have not learned: the picture is turned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annotator.core.geometry import Floats
from annotator.vision.engines.interface import Engine, Face, Pixels, box_around

# Each point of the first lies above its fellow in the second, in a mirror too.
ABOVE, BELOW = [27, 36, 45, 39, 42], [8, 48, 54, 31, 35]


@dataclass(frozen=True)
class Upright:
    """A picture and its face's points, turned until the face is within 45° of upright."""

    pixels: Pixels
    points: Floats
    quarters: int  # Anticlockwise.

    @classmethod
    def of(cls, pixels: Pixels, points: Floats) -> Self:
        """Some points may be NaN."""
        right, down = np.nansum(points[BELOW] - points[ABOVE], axis=0)
        if not (quarters := round(math.atan2(-right, down) / (math.pi / 2)) % 4):
            return cls(pixels, points, 0)
        turned = np.ascontiguousarray(np.rot90(pixels, quarters))
        return cls(turned, _turned(points, pixels, quarters), quarters)

    def turned_back(self, face: Face) -> Face:
        return replace(face, points=_turned(face.points, self.pixels, -self.quarters % 4))


def _turned(points: Floats, pixels: Pixels, quarters: int) -> Floats:
    height, width = pixels.shape[:2]
    for _ in range(quarters):
        points, height, width = np.column_stack([points[:, 1], width - 1 - points[:, 0]]), width, height
    return points


def locate_near(
    engine: Engine, frames: Sequence[Pixels], known: Sequence[Floats | None]
) -> list[Face | None]:
    """The engine is told only the box around each frame's known points, and which way is up.

    A frame without any has no face: the engine must not pick a bystander.
    """
    views = [None if own is None else Upright.of(one, own) for one, own in zip(frames, known, strict=True)]
    shown = [view for view in views if view]
    faces = iter(engine.locate([view.pixels for view in shown], [box_around(view.points) for view in shown]))
    return [view.turned_back(face) if view and (face := next(faces)) else None for view in views]
