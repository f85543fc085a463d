"""The built-in engine: a small hourglass that looks at a face roughly, and then closely four times."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput
from annotator.core.geometry import Floats, box_diagonal
from annotator.core.scheme import MIRROR, POINT_COUNT
from annotator.vision.engines import runtime
from annotator.vision.engines.boxed import BoxedEngine
from annotator.vision.engines.interface import Box, Engine, Face, Pixels
from annotator.vision.engines.window import Window
from annotator.vision.mean_shape import mean_shape_in

CROP_PX, CELLS = 160, 40
SIDE_PER_DIAGONAL = 0.95
# The standard deviation of the bell that each map is trained towards.
SPREAD_CELLS = 0.7
# Zoom, and whether the picture is mirrored.
CLOSE_LOOKS = ((0.97, False), (0.97, True), (1.04, False), (1.04, True))


def face_window(points: Floats) -> Window:
    """The network's view of a face with these points, level with its eyes. Some may be NaN."""
    across = np.nan_to_num(points[42:48] - points[36:42]).sum(axis=0)
    roll = math.atan2(across[1], across[0])
    turn = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    level = points @ turn
    x, y = turn @ (np.nanmin(level, axis=0) + np.nanmax(level, axis=0)) / 2
    return Window(x, y, SIDE_PER_DIAGONAL * float(box_diagonal(level)), roll)


def as_input(crops: Sequence[Pixels]) -> NDArray[np.float32]:
    """(faces, 3, size, size), with the channels last in memory."""
    return (np.stack(crops) / np.float32(64) - 2).astype(np.float32, copy=False).transpose(0, 3, 1, 2)


class SlimEngine(BoxedEngine):
    name = "slim"

    def __init__(self, file: Path, finder: Callable[[], Engine]) -> None:
        super().__init__(finder)
        self.weights_sha256 = sha256_of(file)
        try:
            self._network = runtime.network_from(file.read_bytes())
            self._network(np.zeros((1, 3, CROP_PX, CROP_PX), np.float32)).reshape(POINT_COUNT, CELLS, CELLS)
        except Exception as error:  # ONNX Runtime's errors have no common base.
            raise BadInput(f"{file.name} is damaged or does not hold weights for slim") from error

    def in_boxes(self, boxed: Sequence[tuple[Pixels, Box]]) -> list[Face]:
        rough = runtime.side_by_side(lambda one: self._rough_window(*one), boxed)
        wanted = [
            (pixels, window.zoomed(zoom), mirrored)
            for (pixels, _), window in zip(boxed, rough, strict=True)
            for zoom, mirrored in CLOSE_LOOKS
        ]
        looks = np.array(runtime.side_by_side(lambda one: self._look(*one), wanted))
        means = looks.reshape(-1, len(CLOSE_LOOKS), POINT_COUNT, 3).mean(axis=1)
        return [Face(mean[:, :2], mean[:, 2]) for mean in means]

    def _rough_window(self, pixels: Pixels, box: Box) -> Window:
        first = face_window(mean_shape_in(box))
        window = face_window(self._look(pixels, first, False)[:, :2])
        # Where there is no face to see, the points may fall together.
        return window if window.side > first.side / 2 else first

    def _look(self, pixels: Pixels, window: Window, mirrored: bool) -> Floats:
        """(68, 3): each map's mean in the picture, and how narrow the map is, from 0 to 1."""
        crop = window.cut(pixels, CROP_PX)
        (logits,) = self._network(np.ascontiguousarray(as_input([crop[:, ::-1] if mirrored else crop])))
        if mirrored:
            logits = logits[list(MIRROR), :, ::-1]
        maps = np.exp((logits - logits.max(axis=(1, 2), keepdims=True)).clip(-40))
        chances = np.stack([maps.sum(axis=1), maps.sum(axis=2)], axis=1).astype(float)
        chances /= chances.sum(axis=2, keepdims=True)
        cells = chances @ np.arange(CELLS)
        variance = (chances @ np.arange(CELLS) ** 2 - cells**2).mean(axis=1)
        affine = window.to_picture(CELLS)
        narrowness = SPREAD_CELLS**2 / np.maximum(variance, SPREAD_CELLS**2)
        return np.column_stack([cells @ affine[:, :2].T + affine[:, 2], narrowness])
