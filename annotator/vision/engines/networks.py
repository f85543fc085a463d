"""MediaPipe's mesh and face detectors on LiteRT."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from annotator.core.geometry import Floats
from annotator.vision.engines.interface import Pixels
from annotator.vision.engines.window import Window

VERTEX_COUNT = 468
RIGHT_EYE_CORNER, LEFT_EYE_CORNER = 33, 263
# The mesh was trained on windows this much wider than the face.
MARGIN = 1.5


@contextmanager
def _without_native_chatter() -> Iterator[None]:
    """LiteRT announces its CPU back end on standard error from C++, and has no setting against it."""
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


class Network:
    """One model on one core: they are too small to gain from more."""

    def __init__(self, path: Path) -> None:
        self._interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        with _without_native_chatter():
            self._interpreter.allocate_tensors()
        (picture,) = self._interpreter.get_input_details()
        self.size = int(picture["shape"][1])
        self._input = picture["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._lock = threading.Lock()

    def run(self, cut: Pixels, *, black: float) -> list[NDArray[np.float32]]:
        """The outputs for a cut scaled from `black` to 1."""
        scaled = np.multiply(cut, np.float32((1 - black) / 255), dtype=np.float32)
        if black:
            scaled += black
        with self._lock:
            self._interpreter.set_tensor(self._input, scaled[None])
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(output) for output in self._outputs]


@dataclass(frozen=True)
class Mesh:
    vertices: Floats  # (468, 3): x and y in the picture, and depth away from the camera in the same unit
    logit: float  # of there being a face

    @property
    def presence(self) -> float:
        return (1 + math.tanh(self.logit / 2)) / 2

    @cached_property
    def window(self) -> Window:
        """The window that holds this face as the network likes it: level, centred, with a margin."""
        across_x, across_y, _ = (self.vertices[LEFT_EYE_CORNER] - self.vertices[RIGHT_EYE_CORNER]).tolist()
        roll = math.atan2(across_y, across_x)
        cos, sin = math.cos(roll), math.sin(roll)
        level = np.array([[cos, sin, 0], [-sin, cos, 0]]) @ self.vertices.T
        (left, top), (right, bottom) = level.min(axis=1).tolist(), level.max(axis=1).tolist()
        x, y = (left + right) / 2, (top + bottom) / 2
        side = MARGIN * max(right - left, bottom - top, 1)
        return Window(x * cos - y * sin, x * sin + y * cos, side, roll)


class MeshNetwork(Network):
    def fit(self, pixels: Pixels, window: Window) -> Mesh:
        raw, logit = self.run(window.cut(pixels, self.size), black=0)
        (a, b, x), (c, d, y) = window.to_picture(self.size).tolist()
        linear = np.array([[a, c, 0], [b, d, 0], [0, 0, window.side / self.size]])
        # The network counts from the cut's corner, not from the centre of its first pixel.
        origin = np.array([x - (a + b) / 2, y - (c + d) / 2, 0])
        return Mesh(raw.reshape(VERTEX_COUNT, 3) @ linear + origin, float(logit.item()))


class Detector(Network):
    """BlazeFace. `grids` gives the cells across and the anchors a cell of each output layer."""

    def __init__(self, path: Path, grids: list[tuple[int, int]]) -> None:
        super().__init__(path)
        self._anchors = (
            np.concatenate(
                [
                    np.repeat(
                        (np.indices((cells, cells)).reshape(2, -1).T[:, ::-1] + 0.5) / cells, each, axis=0
                    )
                    for cells, each in grids
                ]
            )
            * self.size
            - 0.5
        )

    def detect(self, pixels: Pixels, view: Window) -> list[Window]:
        """A window for the mesh around each face in the view, surest first."""
        boxes, logits = self.run(view.cut(pixels, self.size), black=-1)
        logits = logits.ravel()
        hits = np.flatnonzero(logits > -0.4)
        hits = hits[np.argsort(-logits[hits])]
        affine = view.to_picture(self.size)
        # Each row holds the centre, the size, the right eye, the left eye and four more points.
        rows = boxes[0, hits].reshape(-1, 8, 2)
        centres = (rows[:, 0] + self._anchors[hits]) @ affine[:, :2].T + affine[:, 2]
        eye_lines = (rows[:, 3] - rows[:, 2]) @ affine[:, :2].T
        sides = rows[:, 1].max(axis=1) * MARGIN * view.side / self.size
        windows: list[Window] = []
        for (x, y), (across_x, across_y), side in zip(
            centres.tolist(), eye_lines.tolist(), sides.tolist(), strict=True
        ):
            window = Window(x, y, max(side, 1), math.atan2(across_y, across_x))
            if all(window.offset_from(other) > 0.25 for other in windows):
                windows.append(window)
        return windows
