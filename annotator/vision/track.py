"""A track: the main person's 68 points in every frame of a recording, as one .npy file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.core.geometry import Floats
from annotator.core.scheme import POINT_COUNT
from annotator.vision.engines.interface import Box, box_around

# A row a frame. In a gap, the confidence is 0 and what was measured is NaN.
ROW = np.dtype(
    [
        ("time_s", "<f8"),
        ("confidence", "<f4"),
        ("points", "<f4", (POINT_COUNT, 2)),
        ("depth", "<f4", POINT_COUNT),
        ("furrows", "<f4"),
        ("light", "<f4"),
        ("sharpness", "<f4"),
        ("company", "?"),
    ]
)
EXTENT_SAMPLE = 1000


@dataclass(frozen=True)
class Track:
    time_s: NDArray[np.float64]  # (frames,)
    confidence: NDArray[np.float32]  # (frames,), that the face is there
    points: NDArray[np.float32]  # (frames, 68, 2), pixels
    depth: NDArray[np.float32]  # (frames, 68), pixels away from the camera, relative to the head
    furrows: NDArray[np.float32]  # (frames,), how dark the lines between the brows are; see wrinkles.py
    light: NDArray[np.float32]  # (frames,), and the next: see looks.py
    sharpness: NDArray[np.float32]
    company: NDArray[np.bool_]  # (frames,), true where a search, which is made now and then, met someone else

    def __len__(self) -> int:
        return len(self.confidence)

    def face(self, frame_index: int) -> Floats | None:
        if not 0 <= frame_index < len(self) or not self.confidence[frame_index]:
            return None
        return self.points[frame_index].astype(float)

    def box(self, frame_index: int) -> Box | None:
        points = self.face(frame_index)
        return None if points is None else box_around(points)

    @property
    def face_share(self) -> float:
        """The share of the frames that have a face, from 0 to 1."""
        return float(np.count_nonzero(self.confidence) / max(len(self), 1))

    def extent(self) -> Box | None:
        """A box that holds the face through the recording, but for the furthest 2% of frames each way."""
        with_face = np.flatnonzero(self.confidence)
        if not len(with_face):
            return None
        points = self.points[with_face[:: len(with_face) // EXTENT_SAMPLE + 1]]
        x1, y1 = np.percentile(points.min(axis=1), 2, axis=0, method="nearest").tolist()
        x2, y2 = np.percentile(points.max(axis=1), 98, axis=0, method="nearest").tolist()
        return x1, y1, x2, y2


def read_track(path: Path) -> Track:
    """Frames are read from the disk as they are used."""
    try:
        rows = np.load(path, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise BadInput(f"{path.name} is damaged or is not a track.") from error
    if getattr(rows, "dtype", None) != ROW:
        raise BadInput(f"{path.name} is not a track.")
    return Track(**{name: rows[name] for name in ROW.names or ()})
