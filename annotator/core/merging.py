"""What several answers to one item have in common, from which a review starts."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from annotator.core.disagreement import Answer, intervals_of, is_usable
from annotator.core.intervals import Interval

SUBSTANCE = {
    "landmarks": ("points", "occluded", "unplaceable", "unusable"),
    "rating": ("scores", "cannot_rate", "unusable"),
    "intervals": ("intervals", "no_events", "unusable"),
}


def substance(kind: str, answer: Answer) -> Answer:
    """Without the traces of how it was made, which could tell a reviewer whose it is."""
    return {key: answer[key] for key in SUBSTANCE[kind]}


def says_the_same(kind: str, first: Answer, second: Answer) -> bool:
    return substance(kind, first) == substance(kind, second)


def _mean_face(answers: Sequence[Answer]) -> Answer:
    points = np.array([answer["points"] for answer in answers], dtype=np.float64)
    placed = np.ones(points.shape[:2], dtype=bool)
    for row, answer in zip(placed, answers, strict=True):
        row[answer["unplaceable"]] = False
    by_nobody = ~placed.any(axis=0)
    weights = np.broadcast_to((placed | by_nobody)[..., None], points.shape)
    return {
        "points": np.average(points, axis=0, weights=weights).round(3).tolist(),
        "occluded": sorted({point for answer in answers for point in answer["occluded"]}),
        "unplaceable": np.flatnonzero(by_nobody).tolist(),
        "unusable": "",
    }


def _mean_rating(answers: Sequence[Answer]) -> Answer:
    """A mean halfway between two levels gives no score: rounding it would always favour one direction."""
    given: dict[str, list[int]] = {}
    for answer in answers:
        for aspect, score in answer["scores"].items():
            given.setdefault(aspect, []).append(score)
    means = {aspect: fmean(scores) for aspect, scores in given.items()}
    reasons = {aspect: why for answer in answers for aspect, why in answer["cannot_rate"].items()}
    return {
        "scores": {aspect: round(mean) for aspect, mean in means.items() if mean % 1 != 0.5},
        "cannot_rate": {aspect: why for aspect, why in reasons.items() if aspect not in given},
        "unusable": "",
    }


def _shared_events(first: Answer, second: Answer) -> list[tuple[Interval, Interval]]:
    from annotator.core.intervals_agreement import matches

    ours, theirs = intervals_of(first), intervals_of(second)
    return [(ours[i], theirs[j]) for i, j in matches(ours, theirs) if ours[i].side == theirs[j].side]


def _mean_events(answers: Sequence[Answer]) -> Answer:
    # Both edges round down, which keeps neighbours from overlapping.
    events = sorted(
        Interval((a.start_frame + b.start_frame) // 2, (a.end_frame + b.end_frame) // 2, a.label, a.side)
        for a, b in _shared_events(*answers)
    )
    nothing_seen = all(answer["no_events"] for answer in answers)
    return {"intervals": [vars(event) for event in events], "no_events": nothing_seen, "unusable": ""}


MEANS = {"landmarks": _mean_face, "rating": _mean_rating, "intervals": _mean_events}


def mean_answer(kind: str, answers: Sequence[Answer]) -> Answer | None:
    """That of the usable answers; None if there are not two."""
    usable = [answer for answer in answers if is_usable(answer)]
    return MEANS[kind](usable) if len(usable) > 1 else None


def starting_answer(kind: str, answers: Sequence[Answer]) -> Answer:
    """It favours nobody. Scores that differ are left open, so that each one is decided."""
    mean = mean_answer(kind, answers)
    if mean is None:
        return substance(kind, max(answers, key=is_usable))
    if kind != "rating":
        return mean
    usable = [answer["scores"] for answer in answers if is_usable(answer)]
    agreed = {key: score for key, score in mean["scores"].items() if all(s.get(key) == score for s in usable)}
    return mean | {"scores": agreed}


def contested_events(answers: Sequence[Answer]) -> list[list[Interval]]:
    """For each answer, its events that the other answer lacks or has on another side."""
    if sum(map(is_usable, answers)) < 2:
        return [[] for _ in answers]
    pairs = _shared_events(*answers)
    return [
        sorted(set(intervals_of(answer)) - {pair[place] for pair in pairs})
        for place, answer in enumerate(answers)
    ]
