"""The mesh as a pre-labeller."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotator.core.geometry import Floats, mirrored_points, point_errors_pct
from annotator.core.scheme import POINT_COUNT
from annotator.vision import weights
from annotator.vision.engines.finding import FaceFinder
from annotator.vision.engines.interface import Box, Engine, Face, Pixels, check_box
from annotator.vision.engines.networks import Mesh
from annotator.vision.engines.point_map import FILE, LevelFace, PointMap
from annotator.vision.engines.window import Window

# A point's confidence is the chance that it lies within this share of the face's diagonal of its true place.
CLOSE_PCT = 2
# The surroundings of the face are cut out once, this much wider than its window, and then mirrored.
SURROUNDINGS, SURROUNDINGS_PX = 1.25, 400


class MeshEngine(Engine):
    name = "mesh"

    def __init__(self, folder: Path) -> None:
        self.finder = FaceFinder(folder)
        self.point_map = PointMap.load()
        # The fitted map decides the points as much as the network does.
        self.weights_sha256 = hashlib.sha256(
            (folder / weights.MESH_FILE).read_bytes() + FILE.read_bytes()
        ).hexdigest()

    def locate(
        self, frames: Sequence[Pixels], boxes: Sequence[Box | None] | None = None
    ) -> list[Face | None]:
        boxes = [None] * len(frames) if boxes is None else boxes
        return [self._locate(pixels, box) for pixels, box in zip(frames, boxes, strict=True)]

    def _locate(self, pixels: Pixels, box: Box | None) -> Face | None:
        if box is not None:
            check_box(box, pixels.shape[1], pixels.shape[0])
        meshes = self.finder.all_faces(pixels) if box is None else [self.finder.in_box(pixels, box)]
        if not meshes:
            return None
        points, signs = points_and_signs(self.finder, self.point_map, pixels, meshes[0])
        return Face(points, meshes[0].presence * (1 + np.tanh(signs @ self.point_map.trust / 2)) / 2)


def points_and_signs(
    finder: FaceFinder, point_map: PointMap, pixels: Pixels, mesh: Mesh
) -> tuple[Floats, Floats]:
    """The mean of six looks at a face (68, 2), and for each point the signs that it may be wrong (68, 72).

    The signs are which point it is, how far the looks differ and how far refining moved it.
    """
    around = mesh.window.zoomed(SURROUNDINGS)
    cut, middle = around.cut(pixels, SURROUNDINGS_PX), (SURROUNDINGS_PX - 1) / 2
    looks = []
    for is_mirrored, view in enumerate((cut, cut[:, ::-1].copy())):
        for zoom in (0.92, 1, 1.08):
            fitted = finder.network.fit(view, Window(middle, middle, zoom * SURROUNDINGS_PX / SURROUNDINGS))
            face = LevelFace.of(view, fitted)
            both = face.in_picture(np.stack([point_map.refined(face), point_map.unrefined(face)]))
            looks.append(mirrored_points(both, SURROUNDINGS_PX) if is_mirrored else both)
    refined, unrefined = np.stack(looks, axis=1)
    points = refined.mean(axis=0)
    spread = np.log(point_errors_pct(refined, points).mean(axis=0) + 0.1)
    moved = np.log(point_errors_pct(unrefined.mean(axis=0), points) + 0.5)
    overall = np.tile([spread.mean(), moved.mean()], (POINT_COUNT, 1))
    affine = around.to_picture(SURROUNDINGS_PX)
    return points @ affine[:, :2].T + affine[:, 2], np.column_stack(
        [np.eye(POINT_COUNT), spread, moved, overall]
    )
