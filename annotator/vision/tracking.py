"""Tracking a recording into a file, frame by frame, in flat memory."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from annotator.vision.atomic import replacing
from annotator.vision.engines.catalog import load_mesh
from annotator.vision.engines.interface import Pixels
from annotator.vision.track import ROW

if TYPE_CHECKING:
    from annotator.vision.engines.mesh import MeshEngine

CHUNK_FRAMES = 1000


class Tracker:
    """Who the main person is can only be told at the end, so each candidate has a scratch file until then."""

    def __init__(self, engine: "MeshEngine", scratch: Path, files: ExitStack) -> None:
        # Imported once the engine has loaded, which names a system library that OpenCV lacks.
        from annotator.vision.following import Follower

        self._follower = Follower(engine.finder)
        self._point_map = engine.point_map
        self._new_file = lambda: files.enter_context(tempfile.TemporaryFile(dir=scratch))
        self._times = self._new_file()
        self._rows: dict[int, IO[bytes]] = {}
        self._frame_count = 0

    def add(self, pixels: Pixels, time_s: float) -> None:
        """Take the next frame."""
        self._times.write(np.float64(time_s).tobytes())
        self._frame_count += 1
        for person, frame_index, mesh in self._follower.see(pixels, time_s):
            if person not in self._rows:
                self._rows[person] = self._new_file()
            points = self._point_map.points(mesh)
            self._rows[person].seek(frame_index * ROW.itemsize)
            self._rows[person].write(np.array((0, mesh.presence, points[:, :2], points[:, 2]), ROW).tobytes())

    def write(self, target: IO[bytes]) -> None:
        header = {"descr": ROW.descr, "fortran_order": False, "shape": (self._frame_count,)}
        np.lib.format.write_array_header_1_0(target, header)
        main = self._follower.main_person()
        source = self._new_file() if main is None else self._rows[main]
        source.seek(0)
        self._times.seek(0)
        while times := self._times.read(CHUNK_FRAMES * 8):
            size = len(times) // 8 * ROW.itemsize
            # What was never written reads as zeros, and so as a gap.
            rows = np.frombuffer(bytearray(source.read(size).ljust(size, b"\0")), ROW)
            rows["time_s"] = np.frombuffer(times)
            gaps = rows["confidence"] == 0
            rows["points"][gaps] = rows["depth"][gaps] = np.nan
            target.write(rows.tobytes())


@contextmanager
def track_into(path: Path) -> Iterator[Tracker]:
    """The file appears when the block ends well. Raises MissingWeights on entry if there is no mesh."""
    engine = load_mesh()
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as files:
        tracker = Tracker(engine, path.parent, files)
        yield tracker
        with replacing(path) as partial, partial.open("wb") as target:
            tracker.write(target)
