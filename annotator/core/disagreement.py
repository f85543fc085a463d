"""How far apart the answers to one item lie, in the unit that its kind's dispute rule uses."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from annotator.core.geometry import Floats, nrmse_between_pct
from annotator.core.intervals import Interval
from annotator.core.scheme import POINT_COUNT

Answer = dict[str, Any]

# One person found the item unusable and another did not, which is past any threshold.
INCOMPARABLE = 1e6


def is_usable(answer: Answer) -> bool:
    return not answer.get("unusable", "").strip()


def can_teach(answer: Answer) -> bool:
    """Whether a model may learn from this face. Points heaped on one spot have no size to go by."""
    half = POINT_COUNT // 2
    spots = {tuple(point) for point in answer["points"]}
    return is_usable(answer) and len(answer["unplaceable"]) <= half and len(spots) > half + 1


def placed_points(answer: Answer) -> Floats:
    """(68, 2), with NaN for a point that could not be placed."""
    points = np.array(answer["points"], dtype=np.float64)
    points[answer["unplaceable"]] = np.nan
    return points


def intervals_of(answer: Answer) -> list[Interval]:
    return [
        Interval(one["start_frame"], one["end_frame"], one["label"], one["side"])
        for one in answer["intervals"]
    ]


def _nrmse_pct(first: Answer, second: Answer) -> float:
    distance = float(nrmse_between_pct(placed_points(first), placed_points(second)))
    return distance if np.isfinite(distance) else INCOMPARABLE


def _widest_score_gap(first: Answer, second: Answer) -> float:
    ours, theirs = first["scores"], second["scores"]
    return float(max((abs(ours[key] - theirs[key]) for key in ours.keys() & theirs.keys()), default=0))


def _unmatched_intervals(first: Answer, second: Answer) -> float:
    from annotator.core.intervals_agreement import matches

    ours, theirs = intervals_of(first), intervals_of(second)
    return float(len(ours) + len(theirs) - 2 * len(matches(ours, theirs)))


MEASURES = {"landmarks": _nrmse_pct, "rating": _widest_score_gap, "intervals": _unmatched_intervals}


def disagreement(kind: str, answers: Sequence[Answer]) -> float | None:
    """That of the two answers that lie furthest apart; None if there are not two."""
    if len(answers) < 2:
        return None
    usable = {is_usable(answer) for answer in answers}
    if usable != {True}:
        return INCOMPARABLE if True in usable else 0.0
    return max(MEASURES[kind](*pair) for pair in combinations(answers, 2))
