"""The mesh as a pre-labeller."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.vision import weights
from annotator.vision.engines import point_map
from annotator.vision.engines.finding import FaceFinder
from annotator.vision.engines.interface import Box, Face, Floats, Pixels, check_box
from annotator.vision.engines.networks import Mesh


class MeshEngine:
    name = "mesh"

    def __init__(self, folder: Path) -> None:
        self.finder = FaceFinder(folder)
        self.point_map = point_map.PointMap.load()
        # The fitted map decides the points as much as the network does.
        both = (folder / weights.MESH_FILE).read_bytes() + point_map.FILE.read_bytes()
        self.weights_sha256 = hashlib.sha256(both).hexdigest()

    def locate(
        self, frames: Sequence[Pixels], boxes: Sequence[Box | None] | None = None
    ) -> list[Face | None]:
        boxes = [None] * len(frames) if boxes is None else boxes
        return [self._locate(pixels, box) for pixels, box in zip(frames, boxes, strict=True)]

    def _locate(self, pixels: Pixels, box: Box | None) -> Face | None:
        if box is None:
            mesh = next(iter(self.finder.all_faces(pixels)), None)
        else:
            check_box(box, pixels.shape[1], pixels.shape[0])
            mesh = self.finder.in_box(pixels, box)
        if mesh is None:
            return None
        looks = self._looks(pixels, mesh)
        return Face(looks.mean(axis=0), mesh.presence / (1 + looks.std(axis=0).sum(axis=1)))

    def _looks(self, pixels: Pixels, mesh: Mesh) -> Floats:
        looks = []
        for zoom in (0.9, 1, 1.1):
            window = replace(mesh.window, side=mesh.window.side * zoom)
            looks.append(self.point_map.points(self.finder.network.fit(pixels, window))[:, :2])
        return np.array(looks)
