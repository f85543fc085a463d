"""Tracking a recording into a file, frame by frame, in flat memory."""

import tempfile
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from annotator.vision.atomic import replacing
from annotator.vision.engines.catalog import load_mesh
from annotator.vision.engines.interface import Box, Pixels
from annotator.vision.track import ROW

if TYPE_CHECKING:
    from annotator.vision.engines.mesh import MeshEngine
    from annotator.vision.following import Sighting

SIGHTING = np.dtype([("person", "<i8"), ("frame_index", "<i8"), ("row", ROW)])
CHUNK_ROWS = 1000


class Tracker:
    """Sightings wait in a scratch file, since only the end of a recording settles who its main person is."""

    def __init__(self, engine: "MeshEngine", scratch: IO[bytes], start_box: Box | None) -> None:
        # Not at the top: loading the engine comes first, and names a system library that OpenCV lacks.
        from annotator.vision.following import Follower
        from annotator.vision.wrinkles import furrow_depth

        self._furrow_depth = furrow_depth
        self._follower = Follower(engine.finder, start_box)
        self._point_map = engine.point_map
        self._scratch = scratch
        self._times_s = array("d")

    def add(self, pixels: Pixels, time_s: float) -> None:
        """Take the next frame. Its pixels must stay as they are, since the last few are looked at again."""
        self._times_s.append(time_s)
        self._keep(self._follower.see(pixels))

    def write(self, target: IO[bytes]) -> None:
        self._keep(self._follower.finish())
        header = {"descr": ROW.descr, "fortran_order": False, "shape": (len(self._times_s),)}
        np.lib.format.write_array_header_1_0(target, header)
        start = target.tell()
        for time_s in self._times_s:
            target.write(np.array((time_s, 0, np.nan, np.nan, np.nan), ROW).tobytes())
        main = list(self._follower.main_numbers())
        self._scratch.seek(0)
        while chunk := self._scratch.read(CHUNK_ROWS * SIGHTING.itemsize):
            sightings = np.frombuffer(chunk, SIGHTING)
            for sighting in sightings[np.isin(sightings["person"], main)]:
                target.seek(start + int(sighting["frame_index"]) * ROW.itemsize)
                target.write(sighting["row"].tobytes())

    def _keep(self, sightings: list["Sighting"]) -> None:
        for person, frame_index, mesh, pixels in sightings:
            points = self._point_map.points(pixels, mesh)
            depth, furrows = self._point_map.depth(mesh), self._furrow_depth(pixels, points)
            row = (self._times_s[frame_index], mesh.presence, points, depth, furrows)
            self._scratch.write(np.array((person, frame_index, row), SIGHTING).tobytes())


@contextmanager
def track_into(path: Path, start_box: Box | None = None) -> Iterator[Tracker]:
    """The file appears when the block ends well. Raises MissingWeights on entry if there is no mesh.

    `start_box` says who to follow, by their face in the first frame.
    """
    engine = load_mesh()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=path.parent) as scratch:
        tracker = Tracker(engine, scratch, start_box)
        yield tracker
        with replacing(path) as partial, partial.open("wb") as target:
            tracker.write(target)
