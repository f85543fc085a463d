"""From the mesh's 468 vertices to the 68 points. fitting/point_map.py fits the numbers."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.core.geometry import Floats
from annotator.core.scheme import POINT_COUNT
from annotator.vision.engines import refinement
from annotator.vision.engines.interface import Pixels
from annotator.vision.engines.networks import Mesh
from annotator.vision.engines.refinement import Features, Step

FILE = Path(__file__).with_name("point_map.npz")


@dataclass(frozen=True)
class LevelFace:
    """A face in a small picture of its own, with the eyes level and always of the same size."""

    grey: Pixels
    vertices: Floats  # (468, 3), in that picture
    to_picture: Floats  # (2, 3), affine

    @classmethod
    def of(cls, pixels: Pixels, mesh: Mesh) -> "LevelFace":
        grey, affine = refinement.level_face(pixels, mesh.window)
        (a, b, x), (c, d, y) = affine.tolist()
        scale = math.hypot(a, c)
        inverse = np.array([[a, b, 0], [c, d, 0], [0, 0, scale]]) / scale**2
        return cls(grey, (mesh.vertices - (x, y, 0)) @ inverse, affine)

    @property
    def shape(self) -> Features:
        """Neighbouring vertices move together, so a third of them say it all."""
        return (self.vertices[::3] / refinement.SIZE).ravel().astype(np.float32)

    def in_picture(self, points: Floats) -> Floats:
        return points @ self.to_picture[:, :2].T + self.to_picture[:, 2]


@dataclass(frozen=True)
class PointMap:
    """Each point starts at its anchor vertex, is moved by a ridge regression on the mesh, and is refined."""

    anchors: NDArray[np.intp]  # (68,)
    weights: Features  # (68 * 2, 156 * 3)
    intercept: Floats  # (68, 2)
    steps: list[Step]
    trust: Floats  # logistic weights for mesh.py's signs of error

    @classmethod
    def load(cls) -> "PointMap":
        with np.load(FILE) as fitted:
            regions = range(len(refinement.REGIONS))
            steps = [
                Step([fitted[f"step_{step}_{region}"].astype(np.float32) for region in regions], intercept)
                for step, intercept in enumerate(fitted["step_intercepts"])
            ]
            weights = fitted["weights"].astype(np.float32)
            return cls(fitted["anchors"], weights, fitted["intercept"], steps, fitted["trust"])

    def unrefined(self, face: LevelFace) -> Floats:
        """(68, 2) in the level face."""
        offsets = np.vecdot(self.weights, face.shape).reshape(POINT_COUNT, 2) + self.intercept
        return face.vertices[self.anchors, :2] + offsets

    def refined(self, face: LevelFace) -> Floats:
        """(68, 2) in the level face."""
        points, maps = self.unrefined(face), refinement.edge_maps(face.grey)
        for step in self.steps:
            points = points + step.corrections(refinement.features(maps, points))
        return points

    def points(self, pixels: Pixels, mesh: Mesh) -> Floats:
        """(68, 2) in the picture."""
        face = LevelFace.of(pixels, mesh)
        return face.in_picture(self.refined(face))

    def depth(self, mesh: Mesh) -> Floats:
        return mesh.vertices[self.anchors, 2]
