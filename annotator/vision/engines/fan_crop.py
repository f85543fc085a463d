"""FAN's view of a face: face-alignment's crop on the way in, and the heatmaps' peaks on the way out."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from annotator.core.geometry import Floats
from annotator.core.scheme import MIRROR
from annotator.vision.engines.interface import Box, Face, Pixels

Heatmaps = NDArray[np.float32]

CROP_PX, CELLS = 256, 64
# The package's constants. Importing them would load torch and numba, which takes seconds.
RAISED_BY, SIDE_PER_BOX = 0.12, 200 / 195


@dataclass(frozen=True)
class Crop:
    pixels: Pixels
    # Of the whole pixels that it was cut from.
    corner: Floats
    extent: Floats

    @classmethod
    def of(cls, picture: Pixels, box: Box) -> "Crop":
        x1, y1, x2, y2 = box
        centre = np.array([(x1 + x2) / 2, (y1 + y2) / 2 - (y2 - y1) * RAISED_BY])
        side = (x2 - x1 + y2 - y1) * SIDE_PER_BOX
        first, last = (np.trunc(centre + side * (at / CROP_PX - 0.5)) for at in (1, CROP_PX))
        shift = np.column_stack([np.eye(2), -first])
        cut = cv2.warpAffine(picture, shift, (last - first).astype(int).tolist(), flags=cv2.INTER_NEAREST)
        return cls(np.asarray(cv2.resize(cut, (CROP_PX, CROP_PX))), first, last - first)

    def as_input(self, *, mirrored: bool = False) -> NDArray[np.float32]:
        """(3, 256, 256), from 0 to 1."""
        pixels = self.pixels[:, ::-1] if mirrored else self.pixels
        return np.ascontiguousarray(pixels.transpose(2, 0, 1) / np.float32(255), np.float32)

    def face(self, straight: Heatmaps, mirrored: Heatmaps | None = None, method: str = "") -> Face:
        """With the mirror image's maps it takes the mean of both, which is the package's way."""
        maps = straight if mirrored is None else (straight + mirrored[list(MIRROR), :, ::-1]) / 2
        shares, heights = peaks(maps)
        return Face(self.corner + shares * self.extent - 0.5, heights.clip(0, 1), method)

    def in_cells(self, points: Floats) -> Floats:
        return (points + 0.5 - self.corner) / self.extent * CELLS - 0.5


def peaks(heatmaps: Heatmaps) -> tuple[Floats, Floats]:
    """Each map's peak as shares (n, 2) of its width and height, and the peak's height (n,).

    A parabola through the logarithms of the highest cell and its two neighbours is exact for a Gaussian.
    """
    count, size, _ = heatmaps.shape
    maps = np.arange(count)
    rows, columns = np.divmod(heatmaps.reshape(count, -1).argmax(axis=1), size)
    shares = []
    for lines, at in ((heatmaps[maps, rows], columns), (heatmaps[maps, :, columns], rows)):
        logs = np.log(np.maximum(lines, 1e-6, dtype=float))
        before, top, after = (logs[maps, (at + step).clip(0, size - 1)] for step in (-1, 0, 1))
        shift = (after - before) / np.maximum(2 * (2 * top - before - after), 1e-12)
        shares.append((at + 0.5 + np.where((at > 0) & (at < size - 1), shift, 0)) / size)
    return np.stack(shares, axis=1), heatmaps[maps, rows, columns].astype(float)
