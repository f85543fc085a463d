"""A curve's movements out and back, and the key frames of a task without speech."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from annotator.core.geometry import Floats
from annotator.core.wording import counted

# Shares of a usual repetition. Less than the first is a false start.
SMALLEST_SHARE, DOUBTFUL_SHARES = 0.45, (0.33, 0.55)
# Noise alone makes hills that just pass the floor.
MOVED_FROM_FLOORS, SURE_FROM_FLOORS = 1.35, 1.8
AT_REST_SHARE, TOP_SHARE = 0.08, 0.9


class Hill(NamedTuple):
    start: int
    """The lowest frame between it and the hill before."""
    peak: int
    end: int
    height: float


@dataclass(frozen=True)
class Repetition:
    start: int
    peak: int
    end: int
    key_frames: dict[str, int] = field(default_factory=dict)
    """By phase. Empty for a syllable that is only measured."""


@dataclass(frozen=True)
class Found:
    repetitions: list[Repetition]
    doubts: list[str]


def hills_in(curve: Floats, floor: float, expected: int, share: float) -> tuple[list[Hill], list[float]]:
    """Those of at least `share` of the usual height, and every candidate's share of it.

    The expected count only says how many of the highest to take for usual, and never adds a hill.
    """
    from scipy.signal import find_peaks

    peaks, facts = find_peaks(curve, prominence=floor)
    heights = facts["prominences"]
    if not len(peaks):
        return [], []
    usual = np.median(np.sort(heights[heights >= heights.max() / 4])[-expected:])
    if usual < MOVED_FROM_FLOORS * floor:
        return [], []
    shares = heights / usual
    peaks, heights = peaks[shares >= share], heights[shares >= share]
    edges = [0, *peaks.tolist(), len(curve) - 1]
    valleys = [left + int(np.argmin(curve[left : right + 1])) for left, right in pairwise(edges)]
    hills = [Hill(*row) for row in zip(valleys, peaks.tolist(), valleys[1:], heights.tolist(), strict=False)]
    return hills, shares.tolist()


def halfway(curve: Floats, start: int, peak: int) -> int:
    return start + int(np.argmin(abs(curve[start : peak + 1] - (curve[start] + curve[peak]) / 2)))


def _foot(curve: Floats, peak: int, way: int, limit: int) -> int:
    """The frame nearest to the peak, this way, at which the face is at rest."""
    flank = curve[np.arange(peak, limit + way, way)]
    # A dip below the usual rest, as when the lips are pressed, is not where the movement begins.
    rest = np.median(flank[flank <= flank.min() + (flank[0] - flank.min()) / 3])
    return peak + way * int(np.argmax(flank <= rest + AT_REST_SHARE * (flank[0] - rest)))


def _middle_of_the_top(curve: Floats, start: int, end: int) -> int:
    """Noise decides which frame of a held peak is highest, so the middle is taken."""
    hill = curve[start : end + 1]
    low = max(hill[0], hill[-1])
    above = np.maximum(hill - (low + TOP_SHARE * (hill.max() - low)), 0)
    if not above.any():
        return start + int(np.argmax(hill))
    middle = np.average(np.arange(len(hill)), weights=above)
    high = np.flatnonzero(above)
    return start + int(high[np.argmin(abs(high - middle))])


def count_doubt(found: int, expected: int, noun: str = "repetition") -> list[str]:
    return [] if found == expected else [f"Found {counted(found, noun)} where {expected} were asked for."]


def gestures(curve: Floats, floor: float, expected: int) -> Found:
    # The camera is often stopped before the last movement is over.
    curve, last = np.append(curve, curve.min()), len(curve) - 1
    hills, shares = hills_in(curve, floor, expected, SMALLEST_SHARE)
    repetitions = []
    for hill in hills:
        start, end = _foot(curve, hill.peak, -1, hill.start), _foot(curve, hill.peak, 1, hill.end)
        peak = _middle_of_the_top(curve, start, end)
        phases = {"rest": start, "midpoint": halfway(curve, start, peak), "peak": peak}
        repetitions.append(Repetition(start, peak, min(end, last), phases))
    doubts = count_doubt(len(repetitions), expected)
    if hills and curve[last] > curve[hills[-1].peak] - hills[-1].height / 2:
        doubts.append("It ends in the middle of a movement.")
    if any(DOUBTFUL_SHARES[0] <= share <= DOUBTFUL_SHARES[1] for share in shares):
        doubts.append("A smaller movement may or may not be a repetition.")
    if hills and np.median([hill.height for hill in hills]) < SURE_FROM_FLOORS * floor:
        doubts.append("The movement is barely larger than the tracker’s noise.")
    return Found(repetitions, doubts)
