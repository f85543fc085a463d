"""From the mesh's 468 vertices to the 68 points. fitting/point_map.py fits the numbers."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.vision.engines.interface import Floats
from annotator.vision.engines.networks import Mesh

FILE = Path(__file__).with_name("point_map.npz")


def face_frame(mesh: Mesh) -> tuple[Floats, Floats]:
    """Origin (3,) and axes (3, 3) of a frame in which the eyes are level and the face's size is 1.

    The size is the spread of the vertices in space, which turning the head leaves as it is.
    """
    origin = mesh.vertices.mean(axis=0)
    size = np.linalg.norm(mesh.vertices - origin) / math.sqrt(len(mesh.vertices))
    cos, sin = math.cos(mesh.window.roll), math.sin(mesh.window.roll)
    return origin, size * np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def levelled(mesh: Mesh, origin: Floats, axes: Floats) -> Floats:
    return (mesh.vertices - origin) @ axes.T / axes[2, 2] ** 2


@dataclass(frozen=True)
class PointMap:
    """Each point is its anchor vertex plus an offset that is linear in the levelled vertices."""

    anchors: NDArray[np.intp]  # (68,)
    weights: NDArray[np.float32]  # (468 * 3, 68 * 2)
    intercept: Floats  # (68, 2)

    @classmethod
    def load(cls) -> "PointMap":
        with np.load(FILE) as fitted:
            return cls(fitted["anchors"], fitted["weights"], fitted["intercept"])

    def points(self, mesh: Mesh) -> Floats:
        """(68, 3): x and y in the picture, and the anchor's depth."""
        origin, axes = face_frame(mesh)
        offsets = levelled(mesh, origin, axes).astype(np.float32).ravel() @ self.weights
        points = mesh.vertices[self.anchors]
        points[:, :2] += (offsets.reshape(-1, 2) + self.intercept) @ axes[:2, :2]
        return points
