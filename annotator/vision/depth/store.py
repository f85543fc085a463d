"""A recording's depth: a zip of the camera's own 16-bit pictures, its rig, and each frame's picture."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from annotator.core.geometry import Floats
from annotator.vision.atomic import replacing
from annotator.vision.depth.rig import Depth, Rig, Surface

RIG = "rig.npz"
# Streams that are not synchronised lie up to half a step apart, and a dropped picture leaves a whole one.
# One stream also starts a little before the other.
PAIRED_WITHIN_STEPS, AT_THE_START_STEPS = 0.6, 0.75
EYE_CORNERS = [36, 39, 42, 45]
MEASURED_FRAMES = 9


def paired(colour_s: Floats, depth_s: Floats) -> NDArray[np.intp]:
    """For each colour frame, the depth picture that is nearest in time, or -1."""
    order = np.argsort(depth_s, kind="stable")
    ordered = depth_s[order]
    nearest = np.searchsorted((ordered[1:] + ordered[:-1]) / 2, colour_s)
    step_s = np.median(np.diff(ordered)) if len(ordered) > 1 else 1 / 30
    within_s = step_s * np.where(colour_s < ordered[0], AT_THE_START_STEPS, PAIRED_WITHIN_STEPS)
    return np.where(abs(ordered[nearest] - colour_s) <= within_s, order[nearest], -1)


def png_of(depth: Depth) -> bytes:
    return cv2.imencode(".png", depth)[1].tobytes()


class DepthWriter:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self.count = archive, 0

    def add(self, depth: Depth) -> None:
        self._archive.writestr(zipfile.ZipInfo(f"{self.count}.png"), png_of(depth))
        self.count += 1

    def finish(self, rig: Rig, pairs: NDArray[np.intp]) -> None:
        with self._archive.open(zipfile.ZipInfo(RIG), "w") as file:
            np.savez(file, pairs=pairs, **vars(rig))


@contextmanager
def write_depth(path: Path) -> Iterator[DepthWriter]:
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        yield DepthWriter(archive)


class DepthStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        with zipfile.ZipFile(path) as archive, np.load(archive.open(RIG)) as arrays:
            self.pairs = arrays["pairs"]
            self.rig = Rig(**{name: arrays[name][()] for name in arrays if name != "pairs"})

    def picture(self, frame_index: int) -> Depth | None:
        if self.pairs[frame_index] < 0:
            return None
        with zipfile.ZipFile(self._path) as archive:
            png = np.frombuffer(archive.read(f"{self.pairs[frame_index]}.png"), np.uint8)
        return np.asarray(cv2.imdecode(png, cv2.IMREAD_UNCHANGED), np.uint16)

    def surface(self, frame_index: int) -> Surface | None:
        picture = self.picture(frame_index)
        return None if picture is None else Surface(self.rig, picture)

    def eye_distance_mm(self, points: NDArray[np.floating]) -> float | None:
        """Between the eyes' centres: the median over a few frames of a track's (frames, 68, 2)."""
        frames = np.flatnonzero(np.isfinite(points[:, 0, 0]) & (self.pairs >= 0))
        distances = []
        for frame in frames[:: len(frames) // MEASURED_FRAMES + 1]:
            if surface := self.surface(frame):
                corners = surface.points_mm(points[frame, EYE_CORNERS].astype(np.float64))
                distances.append(np.linalg.norm(corners[:2].mean(axis=0) - corners[2:].mean(axis=0)))
        return float(np.nanmedian(distances)) if np.isfinite(distances).any() else None
