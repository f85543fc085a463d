"""A turned square of a picture, which is what the small networks look at."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from annotator.core.geometry import Floats
from annotator.vision.engines.interface import Pixels


@dataclass(frozen=True)
class Window:
    x: float  # of the centre
    y: float
    side: float
    roll: float = 0.0  # radians, clockwise on the screen

    def zoomed(self, factor: float) -> "Window":
        return replace(self, side=self.side * factor)

    def lowered(self, sides: float) -> "Window":
        """Moved towards its own lower edge."""
        drop = sides * self.side
        return replace(self, x=self.x - drop * math.sin(self.roll), y=self.y + drop * math.cos(self.roll))

    def to_picture(self, size: int) -> Floats:
        """(2, 3) affine map from the pixels of a size × size cut to those of the picture."""
        step, middle = self.side / size, (size - 1) / 2
        cos, sin = step * math.cos(self.roll), step * math.sin(self.roll)
        return np.array(
            [[cos, -sin, self.x - middle * (cos - sin)], [sin, cos, self.y - middle * (sin + cos)]]
        )

    def cut(self, pixels: Pixels, size: int) -> Pixels:
        """(size, size, 3), black beyond the picture."""
        affine = self.to_picture(size)
        step = self.side / size
        if step >= 2:
            pixels, affine = self._thinned(pixels, affine, halvings=int(math.log2(step)))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(pixels, affine, (size, size), flags=flags))

    def _thinned(self, pixels: Pixels, affine: Floats, halvings: int) -> tuple[Pixels, Floats]:
        """Average the pixels under the window first; sampling a few of them would turn noise into jitter."""
        factor = 2**halvings
        reach = self.side / 2 * (abs(math.cos(self.roll)) + abs(math.sin(self.roll))) + factor
        left, top = max(int(self.x - reach), 0), max(int(self.y - reach), 0)
        part = pixels[top : max(int(self.y + reach), 0), left : max(int(self.x + reach), 0)]
        height, width = part.shape[0] // factor, part.shape[1] // factor
        if not height or not width:
            return pixels, affine
        part = part[: height * factor, : width * factor]
        for _ in range(halvings):  # OpenCV halves far quicker than it shrinks by any other ratio.
            part = np.asarray(cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        affine[:, 2] -= (left + (factor - 1) / 2, top + (factor - 1) / 2)
        return part, affine / factor

    def offset_from(self, other: "Window") -> float:
        """Distance between the centres, in sides of the larger window."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side)
