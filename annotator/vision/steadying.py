"""What holds the close-up of the brows still while the head moves."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.vision.track import read_track

# The corners stay put in a blink, a raise and a frown; the lids do not.
EYE_CORNERS = [[36, 39], [42, 45]]
SMOOTHING = (0.25, 0.5, 0.25)


def eye_positions(track_path: Path) -> NDArray[np.float64]:
    """(frames, 4): x and y of the participant's right eye, then of the left. A gap is bridged."""
    track = read_track(track_path)
    seen = np.flatnonzero(track.confidence)
    eyes = track.points[:, EYE_CORNERS][seen].mean(axis=2).reshape(-1, 4)
    frames = np.arange(-1, len(track) + 1)
    return np.stack([np.convolve(np.interp(frames, seen, one), SMOOTHING, "valid") for one in eyes.T], axis=1)
