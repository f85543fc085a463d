"""Labelled stretches of a recording, and how their frames map to seconds and back.

`times_s` is always (frames + 1,): when each frame starts, and then when the last one ends.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotator.core.errors import BadInput

Side = Literal["left", "right", "both"]

SIDES: tuple[Side, ...] = ("left", "right", "both")
BROWS: tuple[Side, ...] = ("left", "right")
RAISE, FROWN = "raise", "frown"
LABELS = (RAISE, FROWN)
EVENT_GRADES = ("A", "B", "C", "D", "E")
SURE_GRADES = ("A", "B", "C")
QUIET, UNSEEN = "N", "X"


@dataclass(frozen=True, order=True)
class Interval:
    start_frame: int
    end_frame: int
    """Included."""
    label: str
    side: Side = "both"
    """The participant's own."""

    @property
    def frame_count(self) -> int:
        return self.end_frame - self.start_frame + 1

    def moves(self, brow: Side) -> bool:
        return self.side in (brow, "both")

    def seconds(self, times_s: NDArray[np.float64]) -> tuple[float, float]:
        """When its first frame starts and its last frame ends."""
        return float(times_s[self.start_frame]), float(times_s[self.end_frame + 1])


@dataclass(frozen=True, order=True)
class Segment(Interval):
    """A stretch as the detector sees it: a suggested event (A to E), quiet (N), or not measurable (X)."""

    grade: str = QUIET
    score: float = 0.0
    """Signal-to-noise ratio."""

    @property
    def is_event(self) -> bool:
        return self.grade in EVENT_GRADES


def check_intervals(intervals: Iterable[Interval], frame_count: int) -> None:
    """Raises BadInput unless each lies within the recording and no two on one brow share a frame."""
    latest: dict[Side, Interval] = {}
    for interval in sorted(intervals, key=lambda one: one.start_frame):
        if interval.start_frame > interval.end_frame:
            raise BadInput(f"The {_named(interval)} ends before it starts.")
        if interval.start_frame < 0 or interval.end_frame >= frame_count:
            raise BadInput(f"The {_named(interval)} lies outside frames 0 to {frame_count - 1}.")
        for brow in filter(interval.moves, BROWS):
            if brow in latest and latest[brow].end_frame >= interval.start_frame:
                raise BadInput(f"The {_named(latest[brow])} overlaps the {_named(interval)} on one brow.")
            latest[brow] = interval


def _named(interval: Interval) -> str:
    return f"{interval.label or 'interval'} at frames {interval.start_frame} to {interval.end_frame}"


def nearest_edges(at_s: ArrayLike, times_s: NDArray[np.float64]) -> NDArray[np.intp]:
    """The places in times_s that are nearest, so a time that was rounded returns to the edge it came from."""
    return np.searchsorted((times_s[:-1] + times_s[1:]) / 2, at_s)


def frames_between(starts_s: ArrayLike, ends_s: ArrayLike, times_s: NDArray[np.float64]) -> NDArray[np.intp]:
    """(n, 2): each stretch's first and last frame. One shorter than a frame gets the frame it lies in."""
    first, last = nearest_edges(starts_s, times_s), nearest_edges(ends_s, times_s) - 1
    middle = np.searchsorted(times_s[1:-1], np.add(starts_s, ends_s) / 2, side="right")
    return np.where(last < first, middle, np.stack([first, last])).T


def runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(n, 2): where each run of True starts, and one past where it ends."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


AnyInterval = TypeVar("AnyInterval", bound=Interval)


def sided(intervals: Iterable[AnyInterval], *, mirrored: bool) -> list[AnyInterval]:
    """Answers name sides as the picture shows them, and files the participant's. It works both ways."""
    opposite: dict[Side, Side] = {"left": "right", "right": "left", "both": "both"}
    return sorted(replace(one, side=opposite[one.side]) if mirrored else one for one in intervals)
