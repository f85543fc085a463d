"""Where a recording's files lie, and its index of frames. Light enough for the web process."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

NO_PTS = np.iinfo(np.int64).min


@dataclass(frozen=True)
class FrameIndex:
    times_s: NDArray[np.float64]
    """(frames + 1,) when each frame starts, from 0, and then when the last one ends."""
    first_timestamp_s: float
    """Add this to times_s for the original's own clock."""
    pts: NDArray[np.int64]
    """(frames,) the original's timestamps in its own time base, or NO_PTS."""
    is_key: NDArray[np.bool_]
    checksums: NDArray[np.uint32]
    """(frames,) CRC-32 of each upright RGB picture."""

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "FrameIndex":
        with np.load(path) as arrays:
            return cls(**{name: values[()] for name, values in arrays.items()})


@dataclass(frozen=True)
class RecordingFiles:
    folder: Path

    @property
    def original(self) -> Path:
        return self.folder / "original"

    @property
    def colour(self) -> Path:
        """Only an original with depth has this and the next."""
        return self.folder / "colour"

    @property
    def depth(self) -> Path:
        return self.folder / "depth.zip"

    @property
    def source(self) -> Path:
        """What frames are decoded from."""
        return self.colour if self.colour.exists() else self.original

    @property
    def proxy(self) -> Path:
        return self.folder / "proxy.mp4"

    @property
    def index(self) -> Path:
        return self.folder / "index.npz"

    @property
    def thumbnail(self) -> Path:
        return self.folder / "thumbnail.jpg"

    @property
    def track(self) -> Path:
        return self.folder / "track.npy"

    def still(self, frame_index: int) -> Path:
        return self.folder / "stills" / f"{frame_index}.png"

    def times_s(self) -> NDArray[np.float64]:
        """When each frame starts and then when the last ends, as a browser's video.currentTime sees it."""
        with np.load(self.index) as arrays:
            return arrays["times_s"]
