"""A recording's loudness through time, for drawing."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.vision import sound
from annotator.vision.atomic import replacing
from annotator.vision.containers import open_container

PEAKS_PER_S = 100
# Quieter sound than this is not blown up to full height, or hiss would look like speech.
FAINTEST_PEAK = 0.02


def waveform(proxy: Path) -> NDArray[np.uint8]:
    """The peak of each hundredth of a second from the first frame on, with the loudest at 255."""
    step = sound.RATE // PEAKS_PER_S
    peaks, rest = [], np.zeros(0, np.float32)
    with open_container(proxy) as container:
        for frame in container.decode(audio=0):
            level = np.concatenate([rest, np.abs(frame.to_ndarray()).max(axis=0)])
            whole = len(level) - len(level) % step
            peaks.append(level[:whole].reshape(-1, step).max(axis=1))
            rest = level[whole:]
    joined = np.concatenate([*peaks, [rest.max(initial=0)]])
    return np.round(255 * joined / max(joined.max(), FAINTEST_PEAK)).astype(np.uint8)


def ensure_waveform(proxy: Path, target: Path) -> None:
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        with replacing(target) as partial:
            waveform(proxy).tofile(partial)
