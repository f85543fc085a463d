"""Finding faces with the detectors, and settling the mesh on them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from annotator.vision import weights
from annotator.vision.engines.interface import Box, Pixels
from annotator.vision.engines.networks import Detector, Mesh, MeshNetwork
from annotator.vision.engines.window import Window

# The mesh gives most real faces a logit near 20. A new face needs more than one that is being followed.
SURE_LOGIT = 16.0
CONVINCING_LOGIT = 7.0
FOUND_LOGIT = 3.0
KEPT_LOGIT = 0.0
SAME_PLACE = 0.2


class FaceFinder:
    def __init__(self, folder: Path) -> None:
        self.network = MeshNetwork(folder / weights.MESH_FILE)
        self._near = Detector(folder / weights.NEAR_DETECTOR_FILE, [(16, 2), (8, 6)])
        self._far = Detector(folder / weights.FAR_DETECTOR_FILE, [(48, 1)])

    def settle(self, pixels: Pixels, window: Window, passes: int = 3) -> Mesh:
        """Fit the mesh, and again while the face turns out to lie badly in the window."""
        mesh = self.network.fit(pixels, window)
        for _ in range(passes - 1):
            if _is_well_framed(mesh, window):
                break
            window = mesh.window
            mesh = self.network.fit(pixels, window)
        return mesh

    def in_box(self, pixels: Pixels, box: Box) -> Mesh:
        """The face in a box, however the head is rolled."""
        x1, y1, x2, y2 = box
        return self._at_best_roll(pixels, Window((x1 + x2) / 2, (y1 + y2) / 2, 1.7 * max(x2 - x1, y2 - y1)))

    def _at_best_roll(self, pixels: Pixels, window: Window) -> Mesh:
        """The mesh will also lay an upright face over an inverted one, only less surely."""
        meshes = []
        for turn in map(math.radians, (0, 180, 45, -45, 90, -90, 135, -135)):
            # The mesh reaches up the forehead, beyond the 68 points.
            meshes.append(self.settle(pixels, replace(window, roll=window.roll + turn).lowered(-0.05)))
            if meshes[-1].logit > SURE_LOGIT and meshes[-1].window.offset_from(window) < SAME_PLACE:
                return meshes[-1]
        inside = [mesh for mesh in meshes if mesh.window.offset_from(window) < SAME_PLACE]
        # Heads are mostly upright, so a turned fit has to be clearly the better.
        return max(inside or meshes, key=lambda mesh: mesh.logit + 2 * math.cos(mesh.window.roll))

    def faces(
        self, pixels: Pixels, closer: Sequence[Window] = (), known: Sequence[Window] = ()
    ) -> list[Mesh]:
        """Faces in the whole picture and in `closer` views, most prominent first, except those `known`."""
        whole = whole_view(pixels)
        windows = self._near.detect(pixels, whole)
        for view in (whole, *closer):
            windows += self._far.detect(pixels, view)
        found: list[Mesh] = []
        for window in windows:
            taken = [*known, *(mesh.window for mesh in found)]
            if all(window.offset_from(other) > SAME_PLACE for other in taken):
                mesh = self.settle(pixels, window)
                if mesh.logit > FOUND_LOGIT and all(
                    mesh.window.offset_from(other) > SAME_PLACE for other in taken
                ):
                    found.append(mesh)
        return sorted(found, key=lambda mesh: -prominence(mesh.window, pixels))

    def all_faces(self, pixels: Pixels) -> list[Mesh]:
        """As `faces`, searching ever harder until there is one."""
        doubtful: list[Mesh] = []
        for views in ((), *wider_search(pixels)):
            found = [
                mesh if mesh.logit > SURE_LOGIT else self._at_best_roll(pixels, mesh.window)
                for mesh in self.faces(pixels, views)
            ]
            # A large pattern that only just passes for a face must not outrank a real one.
            if convincing := [mesh for mesh in found if mesh.logit > CONVINCING_LOGIT]:
                return convincing
            doubtful = doubtful or found
        return doubtful


def whole_view(pixels: Pixels) -> Window:
    height, width = pixels.shape[:2]
    return Window((width - 1) / 2, (height - 1) / 2, max(width, height))


def wider_search(pixels: Pixels) -> Iterator[list[Window]]:
    """Rounds of views for faces that a first look misses: rolled or cut off by the frame, then small."""
    whole = whole_view(pixels)
    yield [
        whole.zoomed(2),
        *(replace(whole, roll=math.radians(d)) for d in (60, -60, 120, -120, 180)),
    ]
    height, width = pixels.shape[:2]
    for side in (whole.side / 2, whole.side / 4, whole.side / 8):
        if side >= 150:
            yield [
                Window(x, y, side) for y in _tile_centres(height, side) for x in _tile_centres(width, side)
            ]


def prominence(window: Window, pixels: Pixels) -> float:
    """A face's size, less up to half of it for lying off the centre."""
    return window.side * (1 - 0.7 * min(window.offset_from(whole_view(pixels)), 0.7))


def _tile_centres(length: int, side: float) -> list[float]:
    steps = math.ceil((length - side) / (0.8 * side))
    return (
        [side / 2 + step * (length - side) / steps for step in range(steps + 1)]
        if steps > 0
        else [length / 2]
    )


def _is_well_framed(mesh: Mesh, window: Window) -> bool:
    return (
        mesh.window.offset_from(window) < 0.04
        and 0.92 < mesh.window.side / window.side < 1.08
        and abs(math.remainder(mesh.window.roll - window.roll, math.tau)) < 0.12
    )
