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
from annotator.vision.engines.interface import Box, Pixels, box_around
from annotator.vision.track import ROW

if TYPE_CHECKING:
    from annotator.vision.engines.mesh import MeshEngine
    from annotator.vision.following import Sighting

SIGHTING = np.dtype([("person", "<i8"), ("frame_index", "<i8"), ("row", ROW)])
CHUNK_ROWS = 1000


class Tracker:
    """Sightings wait in a scratch file, since only the end of a recording settles who its main person is."""

    def __init__(
        self, engine: "MeshEngine", scratch: IO[bytes], start_box: Box | None, start_frame: int
    ) -> None:
        # Not at the top: loading the engine comes first, and names a system library that OpenCV lacks.
        from annotator.vision.following import Follower
        from annotator.vision.looks import light_and_sharpness
        from annotator.vision.wrinkles import furrow_depth

        self._furrow_depth, self._looks, self._start_frame = furrow_depth, light_and_sharpness, start_frame
        self._follower = Follower(engine.finder, start_box)
        self._point_map = engine.point_map
        self._scratch = scratch
        self._times_s = array("d")

    def add(self, pixels: Pixels, time_s: float) -> None:
        """Take the next frame. Its pixels must stay as they are, since the last few are looked at again."""
        self._times_s.append(time_s)
        if len(self._times_s) > self._start_frame:
            self._keep(self._follower.see(pixels))

    def write(self, target: IO[bytes]) -> None:
        self._keep(self._follower.finish())
        header = {"descr": ROW.descr, "fortran_order": False, "shape": (len(self._times_s),)}
        np.lib.format.write_array_header_1_0(target, header)
        start = target.tell()
        for time_s in self._times_s:
            target.write(np.array((time_s, 0, *[np.nan] * 5, False), ROW).tobytes())
        main = list(self._follower.main_numbers())
        self._scratch.seek(0)
        while chunk := self._scratch.read(CHUNK_ROWS * SIGHTING.itemsize):
            sightings = np.frombuffer(chunk, SIGHTING)
            for sighting in sightings[np.isin(sightings["person"], main)]:
                target.seek(start + int(sighting["frame_index"]) * ROW.itemsize)
                target.write(sighting["row"].tobytes())

    def _keep(self, sightings: list["Sighting"]) -> None:
        for person, number, mesh, pixels in sightings:
            frame_index, company = self._start_frame + number, number in self._follower.crowded
            points = self._point_map.points(pixels, mesh)
            depth, furrows = self._point_map.depth(mesh), self._furrow_depth(pixels, points)
            row = (
                self._times_s[frame_index],
                mesh.presence,
                points,
                depth,
                furrows,
                *self._looks(pixels, points),
                company,
            )
            self._scratch.write(np.array((person, frame_index, row), SIGHTING).tobytes())


@contextmanager
def track_into(path: Path, start_box: Box | None = None, start_frame: int = 0) -> Iterator[Tracker]:
    """The file appears when the block ends well. Raises MissingWeights on entry if there is no mesh.

    `start_box` says who to follow, by their face in the start frame. Frames before that are a gap.
    """
    engine = load_mesh()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=path.parent) as scratch:
        tracker = Tracker(engine, scratch, start_box, start_frame)
        yield tracker
        with replacing(path) as partial, partial.open("wb") as target:
            tracker.write(target)


def face_at(pixels: Pixels, x: float, y: float) -> Box | None:
    """The face that a person means who clicks there."""
    from annotator.vision.engines.window import Window

    engine = load_mesh()
    closer = [Window(x, y, min(pixels.shape[:2]) / zoom) for zoom in (2, 4)]
    boxes = [
        box_around(engine.point_map.points(pixels, mesh)) for mesh in engine.finder.faces(pixels, closer)
    ]
    # In face widths, so that a click on the forehead or the hair still counts.
    away = {
        box: np.hypot(x - (box[0] + box[2]) / 2, y - (box[1] + box[3]) / 2) / (box[2] - box[0])
        for box in boxes
    }
    return min((box for box in boxes if away[box] < 1), key=away.__getitem__, default=None)
