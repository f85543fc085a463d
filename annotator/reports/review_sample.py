"""The order in which work that only one person has done is sampled for review."""

from uuid import UUID

import numpy as np

from annotator.access.review import answered_once
from annotator.core.disagreement import intervals_of, is_usable
from annotator.core.spot_checks import checking_order, oddness
from annotator.models import Assignment, BrowSuggestions, ReviewItem, Study
from annotator.models.review import ANSWERING

Kind, Why = Assignment.Kind, ReviewItem.Sampled
# With fewer faces than this, none is usual.
LEAST_FACES = 3


def _faces(study: Study) -> tuple[dict[UUID, float], set[UUID]]:
    """By key frame: how odd its shape is among all the study's, and whether no point was moved."""
    answered = study.assignments.filter(kind=Kind.LANDMARKS, round__in=ANSWERING, submission__isnull=False)
    frames, shapes, untouched = [], [], set()
    rows = answered.order_by().values_list("key_frame", "start", "submission__answer")
    for frame, start, answer in rows.iterator(1000):
        if is_usable(answer):
            frames.append(frame)
            shapes.append(np.array(answer["points"], dtype=np.float64))
            if not answer["moved"] and start != Assignment.Start.IMPORTED:
                untouched.add(frame)
    scores = oddness(np.array(shapes)).tolist() if len(shapes) >= LEAST_FACES else []
    return dict(zip(frames, scores, strict=False)), untouched


def _suggestions_taken_as_they_were(study: Study) -> set[UUID]:
    answered = study.assignments.filter(suggestions__isnull=False, submission__isnull=False).order_by()
    untouched = set()
    rows = answered.values_list("recording", "suggestions__segments", "submission__answer")
    for recording, segments, answer in rows.iterator(100):
        suggested = BrowSuggestions(segments=segments).read_segments()
        offered = {(one.start_frame, one.end_frame, one.label, one.side) for one in suggested}
        kept = {(one.start_frame, one.end_frame, one.label, one.side) for one in intervals_of(answer)}
        if kept <= offered and not answer["rejected"]:
            untouched.add(recording)
    return untouched


def sample_order(study: Study, kind: str) -> list[tuple[UUID, str]]:
    """Each item that can still be sampled, with the reason for its place."""
    singles = answered_once(study, kind)
    rows = list(singles.order_by("pk").values_list("pk", Assignment.item_field(kind)))
    odd: dict[UUID, float] = {}
    untouched: set[UUID] = set()
    if kind == Kind.LANDMARKS:
        odd, untouched = _faces(study)
    elif kind == Kind.INTERVALS:
        untouched = _suggestions_taken_as_they_were(study)
    # Identifiers are random, so equal priorities give a random sample.
    priority = np.array([odd.get(subject, 0.0) for _, subject in rows])
    order = checking_order(priority, np.array([subject in untouched for _, subject in rows], dtype=bool))

    def why(subject: UUID) -> str:
        return Why.UNTOUCHED if subject in untouched else Why.UNUSUAL if subject in odd else Why.AT_RANDOM

    return [(rows[place][0], why(rows[place][1])) for place in order]
