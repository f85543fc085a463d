"""A light correction of any engine's points, fitted on faces that people have corrected.

Each part of the face has a ridge regression from the edges around its points, and from the face's shape, to
the shift that people gave them. A regression on the whole shape would learn that faces are symmetric and pull
a palsy straight. So it is never told how the two sides' brows, lids and lips differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from io import BytesIO

import cv2
import numpy as np
from numpy.typing import NDArray

from annotator.core.crossing import uncrossed
from annotator.core.geometry import Floats, box_diagonal, mirrored_points
from annotator.core.scheme import POINT_COUNT
from annotator.vision.engines import refinement
from annotator.vision.engines.interface import Pixels
from annotator.vision.engines.refinement import REGIONS, SIZE, Features
from annotator.vision.engines.window import Window
from annotator.vision.refit import level_axis

# The side of the level picture, in spreads of the points.
SIDE = 4.1
# The jaw line, the ridge of the nose and the corners of the eyes. Their lopsidedness is the head's turn.
BONY = [*range(17), *range(27, 31), 33, 36, 39, 42, 45]
EDGES = 128
# These three were chosen on faces/fit, with a quarter of it held out.
PENALTY = 4.0
SHAPE_WEIGHT = 0.05
# A shift counts for at most this many times the point's usual one, or an engine's failures would decide all.
FURTHEST = 2.0


def _window(points: Floats) -> Window:
    axis, (x, y) = complex(level_axis(points)), points.mean(axis=0).tolist()
    return Window(x, y, SIDE * abs(axis), float(np.angle(axis)))


def level_picture(pixels: Pixels, points: Floats) -> Pixels:
    """All that a correction needs of a frame: the face at an engine's points, small, level and grey."""
    return np.asarray(cv2.cvtColor(_window(points).cut(pixels, SIZE), cv2.COLOR_RGB2GRAY))


def _levelled(points: Floats, to_picture: Floats) -> Floats:
    return (points - to_picture[:, 2]) @ np.linalg.inv(to_picture[:, :2]).T


def _mirrored(points: Floats) -> Floats:
    return mirrored_points(points, SIZE)


def _edges(picture: Pixels, points: Floats) -> Features:
    return refinement.features(refinement.edge_maps(picture), points)[:, :EDGES]


def _inputs(edges: Features, points: Floats) -> list[Features]:
    """For each region, (faces, inputs). Takes (faces, 68, EDGES) and (faces, 68, 2)."""
    shapes = (points + _mirrored(points)) / 2
    shapes[:, BONY] = points[:, BONY]
    shared = SHAPE_WEIGHT * shapes.reshape(len(points), -1)
    return [
        np.concatenate([edges[:, region].reshape(len(edges), -1), shared], axis=1, dtype=np.float32)
        for region in REGIONS
    ]


@dataclass(frozen=True)
class Examples:
    """Corrected faces, each in its level picture."""

    starts: Floats  # (faces, 68, 2): the engine's points
    golds: Floats  # (faces, 68, 2); NaN marks a point that could not be placed
    edges: Features  # (faces, 2, 68, EDGES): as it is, and mirrored
    diagonals: Floats  # (faces,): of the gold's box in the frame, which turning the face would change

    @classmethod
    def of(cls, faces: Sequence[tuple[Pixels, Floats, Floats]]) -> "Examples":
        """From each face's level picture, and the engine's and the gold points in the frame."""
        rows = []
        for picture, points, gold in faces:
            window = _window(points)
            start, level_gold = _levelled(np.stack([points, gold]), window.to_picture(SIZE))
            edges = [_edges(picture, start), _edges(picture[:, ::-1].copy(), _mirrored(start))]
            rows.append((start, level_gold, edges, box_diagonal(gold) * SIZE / window.side))
        return cls(*map(np.array, zip(*rows, strict=True)))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Examples":
        return Examples(*(getattr(self, field.name)[chosen] for field in fields(self)))


def _tamed(shifts: Floats) -> Floats:
    """(faces, 68, 2) without outliers or gaps."""
    usual = np.ma.median(np.ma.masked_invalid(shifts), axis=0).filled(0)
    unusual = np.nan_to_num(shifts - usual)
    lengths = np.linalg.norm(unusual, axis=2, keepdims=True)
    # Where most faces were left as they were, the usual length is that of the shifts that were made.
    limits = FURTHEST * np.ma.median(np.ma.masked_less(lengths, 0.01), axis=0).filled(0)
    return usual + unusual * np.minimum(1, limits / lengths.clip(0.01))


@dataclass(frozen=True)
class Corrector:
    weights: list[Features]  # (points * 2, inputs) for each region
    intercept: Floats  # (68, 2)

    @classmethod
    def fit(cls, examples: Examples) -> "Corrector":
        # Mirror images double the faces. An engine's habits need not be symmetric, so each half is centred.
        starts, edges = examples.starts, examples.edges
        shifts = [
            _tamed(examples.golds - starts),
            _tamed(_mirrored(examples.golds) - _mirrored(starts)),
        ]
        targets = np.concatenate([half - half.mean(axis=0) for half in shifts]).astype(np.float32)
        halves = zip(_inputs(edges[:, 0], starts), _inputs(edges[:, 1], _mirrored(starts)), strict=True)
        weights, intercept = [], shifts[0].mean(axis=0)
        for region, (plain, mirrored) in zip(REGIONS, halves, strict=True):
            inputs = np.concatenate([plain - plain.mean(axis=0), mirrored - mirrored.mean(axis=0)])
            # The dual form, because there are fewer faces than inputs.
            gram = inputs @ inputs.T + PENALTY * np.eye(len(inputs), dtype=np.float32)
            weights.append(np.linalg.solve(gram, targets[:, region].reshape(len(inputs), -1)).T @ inputs)
            intercept[region] -= (weights[-1] @ plain.mean(axis=0)).reshape(-1, 2)
        return cls(weights, intercept)

    def _moved(self, edges: Features, points: Floats) -> Floats:
        regions = zip(_inputs(edges, points), self.weights, strict=True)
        # vecdot wakes no BLAS threads in the web process.
        parts = [np.vecdot(inputs[:, None], weights) for inputs, weights in regions]
        shifts = np.concatenate(parts, axis=1).reshape(-1, POINT_COUNT, 2) + self.intercept
        # A regression that has learned to close parted lips would push closed ones through each other.
        return uncrossed(points + shifts)

    def on(self, examples: Examples) -> Floats:
        """(faces, 68, 2), in the level pictures."""
        return self._moved(examples.edges[:, 0], examples.starts)

    def corrected(self, picture: Pixels, points: Floats) -> Floats:
        """An engine's points (68, 2) in the frame, given their level picture."""
        to_picture = _window(points).to_picture(SIZE)
        start = _levelled(points, to_picture)
        (moved,) = self._moved(_edges(picture, start)[None], start[None])
        return moved @ to_picture[:, :2].T + to_picture[:, 2]

    def to_bytes(self) -> bytes:
        stored = BytesIO()
        np.savez(stored, *self.weights, intercept=self.intercept, allow_pickle=False)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Corrector":
        with np.load(BytesIO(stored), allow_pickle=False) as arrays:
            return cls([arrays[f"arr_{index}"] for index in range(len(REGIONS))], arrays["intercept"])
