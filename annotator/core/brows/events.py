"""From a curve to events, and from events to the segments that tile a recording."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows.features import Floats
from annotator.core.brows.signals import integral
from annotator.core.intervals import QUIET, UNSEEN, Segment, Side, runs

# The least signal-to-noise ratio of E, D, C, B and A.
GRADE_FROM = (1.0, 2.0, 3.0, 4.5, 6.0)
SURE_FROM = GRADE_FROM[2]
# An event scores what it holds for this long, so a blink or a twitch of the tracker scores little.
HELD_S = 0.25
SHORTEST_S = 0.12
# A flank has reached its foot where it falls at less than this share of its steepest.
FOOT_SLOPE = 0.3
# A brow that moves less than this share of the other's way has stayed still.
STILL_SHARE = 0.35


def graded(score: float) -> str:
    return "NEDCBA"[bisect_right(GRADE_FROM, score)]


def held(level: Floats, times_s: NDArray[np.float64]) -> Floats:
    area, middles = integral(level, times_s), (times_s[:-1] + times_s[1:]) / 2
    return (
        np.interp(middles + HELD_S / 2, times_s, area) - np.interp(middles - HELD_S / 2, times_s, area)
    ) / HELD_S


def hills(
    level: Floats, heights: Floats, free: NDArray[np.bool_], edge: float, lowest: float
) -> list[tuple[int, int, float]]:
    """The first frame, last frame and height of each hill that is at least `lowest` high, within free frames.

    The highest goes first. It reaches as far as the curve stays above `edge` times its height, and then on to
    the foot of each flank. A lower summit that no valley parts from it is its shoulder, and no event.
    """
    masked = np.where(free, heights, -np.inf)
    padded = np.pad(masked, 1, constant_values=-np.inf)
    summits = np.flatnonzero((masked >= lowest) & (masked > padded[:-2]) & (masked >= padded[2:]))
    values, is_free, is_taken = level.tolist(), free.tolist(), [False] * len(level)
    found = []

    def reach(frame: int, way: int, floor: float) -> tuple[int, bool]:
        """The last frame this way, and whether the curve came down before it met a higher hill."""
        steepest = 0.0
        while 0 <= (ahead := frame + way) < len(values) and is_free[ahead]:
            if is_taken[ahead]:
                return frame, min(values[frame], values[ahead]) < floor
            fall = values[frame] - values[ahead]
            if values[ahead] < floor and (values[ahead] <= 0 or fall < FOOT_SLOPE * steepest):
                break
            steepest = max(steepest, fall) if fall > 0 else 0
            frame = ahead
        return frame, True

    for summit in summits[np.argsort(-heights[summits], kind="stable")].tolist():
        if is_taken[summit]:
            continue
        height = float(heights[summit])
        (first, parted), (last, parted_after) = (reach(summit, way, edge * height) for way in (-1, 1))
        is_taken[first : last + 1] = [True] * (last + 1 - first)
        if parted and parted_after:
            found.append((first, last, height))
    return found


def by_side(brows: Floats, times_s: NDArray[np.float64]) -> list[tuple[int, int, Side]]:
    """An event's first frame, last frame and side, or those of its parts where the brows take turns.

    brows: (frames, 2), the right and left brow's curves during the event.
    """
    alone = (brows[:, ::-1] < STILL_SHARE * brows) & (brows > STILL_SHARE * brows.max())
    turns = sorted(
        (start, stop, brow)
        for brow in (0, 1)
        for start, stop in runs(alone[:, brow]).tolist()
        if times_s[stop] - times_s[start] >= HELD_S
    )
    changes = [(stop + start) // 2 for (_, stop, one), (start, _, other) in pairwise(turns) if one != other]
    return [(a, b - 1, _moving_side(brows[a:b])) for a, b in pairwise([0, *changes, len(brows)])]


def _moving_side(brows: Floats) -> Side:
    right, left = brows.sum(axis=0).tolist()
    return "left" if right < STILL_SHARE * left else "right" if left < STILL_SHARE * right else "both"


def tiling(
    events: Iterable[Segment], usable: NDArray[np.bool_], times_s: NDArray[np.float64]
) -> list[Segment]:
    """Every frame in exactly one segment. Of two events that overlap, the stronger keeps the overlap."""
    free = usable.copy()
    segments = [Segment(start, stop - 1, "", grade=UNSEEN) for start, stop in runs(~usable).tolist()]
    for event in sorted(events, key=lambda one: -one.score):
        left = free[event.start_frame : event.end_frame + 1]
        if not left.all():
            if not left.any():
                continue
            start, stop = max((runs(left) + event.start_frame).tolist(), key=lambda run: run[1] - run[0])
            if stop - start < event.frame_count / 2:
                continue
            event = replace(event, start_frame=start, end_frame=stop - 1)
        if times_s[event.end_frame + 1] - times_s[event.start_frame] >= SHORTEST_S:
            free[event.start_frame : event.end_frame + 1] = False
            segments.append(event)
    segments += [Segment(start, stop - 1, "", grade=QUIET) for start, stop in runs(free).tolist()]
    return sorted(segments, key=lambda one: one.start_frame)
