"""dlib's ensemble of regression trees, for comparison. dlib is an extra."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput
from annotator.core.scheme import POINT_COUNT
from annotator.vision.engines.interface import Box, Engine, Face, Pixels, check_box

# The trees learned from the squares that dlib's detector draws, so a box round the points is made into one.
# Medians on faces/fit, in units of the box's mean side.
SQUARE_SIDE, SQUARE_RAISED = 1.06, 0.10


class ErtEngine(Engine):
    name = "ert"

    def __init__(self, file: Path) -> None:
        import dlib

        try:
            self._predictor = dlib.shape_predictor(str(file))
        except RuntimeError:
            raise BadInput(f"{file} is damaged, or is not one of dlib's shape predictors.") from None
        if self._predictor(np.zeros((8, 8), np.uint8), dlib.rectangle(0, 0, 7, 7)).num_parts != POINT_COUNT:
            raise BadInput(f"{file} is not a predictor of {POINT_COUNT} points.")
        self._detector = dlib.get_frontal_face_detector()
        self.weights_sha256 = sha256_of(file)

    def locate(
        self, frames: Sequence[Pixels], boxes: Sequence[Box | None] | None = None
    ) -> list[Face | None]:
        boxes = [None] * len(frames) if boxes is None else boxes
        return [self._locate(np.ascontiguousarray(one), box) for one, box in zip(frames, boxes, strict=True)]

    def _locate(self, pixels: Pixels, box: Box | None) -> Face | None:
        import dlib

        if box is None:
            # Enlarging finds small faces, and takes four times as long.
            if not (squares := self._detector(pixels) or self._detector(pixels, 1)):
                return None
            square = max(squares, key=dlib.rectangle.area)
        else:
            check_box(box, pixels.shape[1], pixels.shape[0])
            x1, y1, x2, y2 = box
            side = (x2 - x1 + y2 - y1) / 2
            x, y, half = (x1 + x2) / 2, (y1 + y2) / 2 - SQUARE_RAISED * side, SQUARE_SIDE * side / 2
            square = dlib.rectangle(*map(round, (x - half, y - half, x + half, y + half)))
        points = np.array([(point.x, point.y) for point in self._predictor(pixels, square).parts()], float)
        # The trees give whole pixels, and say nothing of how sure they are.
        return Face(points, np.full(POINT_COUNT, 0.5))
