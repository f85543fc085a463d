"""A review as its reviewer receives it, and the comments as the author does. Neither names anyone."""

from string import ascii_uppercase
from typing import TypedDict

from django.db.models import Q

from annotator.access.scope import ROLE_FOR_KIND
from annotator.core.disagreement import INCOMPARABLE, Answer
from annotator.core.merging import contested_events, mean_answer, starting_answer, substance
from annotator.core.wording import counted
from annotator.models import Assignment, Remark, Review, ReviewItem, Revision
from annotator.reports.timeline import Suggestion


class Comment(TypedDict):
    text: str
    point: int | None
    frame_index: int | None


class Candidate(TypedDict):
    letter: str
    answer: Answer
    comment: str
    can_be_sent_back: bool
    remarks: list[Comment]


class ReviewWork(TypedDict):
    reason: str
    part: str
    answers: list[Candidate]
    mean: Answer | None
    start: Answer


def ranked_after(item: ReviewItem, through: str = "") -> Q:
    """Later in the queue. `through` leads to the item from another table."""
    return Q(**{f"{through}rank__lt": item.rank}) | Q(
        **{f"{through}rank": item.rank, f"{through}pk__gt": item.pk}
    )


def answers_of(review: Review) -> list[Revision]:
    """By their assignments' identifiers, which are random, so that the order does not say who is who."""
    return list(review.answers.select_related("assignment__member").order_by("assignment_id"))


def can_be_sent_back(answered: Assignment) -> bool:
    in_role = getattr(answered.member, ROLE_FOR_KIND[answered.kind])
    return in_role and answered.start != Assignment.Start.IMPORTED


def letter(place: int) -> str:
    return ascii_uppercase[place % 26] * (1 + place // 26)


def apart_in_words(kind: str, apart: float) -> str:
    if apart >= INCOMPARABLE:
        return "Usable in one answer, but not in another"
    if kind == Assignment.Kind.LANDMARKS:
        return f"{apart:.2f}% nRMSE apart"
    if kind == Assignment.Kind.RATING:
        return f"Scores up to {apart:.0f} apart" if apart else "The same scores"
    return counted(round(apart), "unmatched event")


def reason_for(item: ReviewItem) -> str:
    if item.disagreement is None:
        return item.get_sampled_as_display() or "One answer"
    return apart_in_words(item.kind, item.disagreement)


def _comment(remark: Remark) -> Comment:
    return {"text": remark.text, "point": remark.point, "frame_index": remark.frame_index}


def remarks_for(answered: Assignment) -> list[Comment]:
    """Why it was sent back, until it is submitted again."""
    if answered.informed_at is None or answered.submission_id is None:
        return []
    return [
        _comment(remark) for remark in Remark.objects.filter(revision=answered.submission_id).order_by("pk")
    ]


def review_work(review: Review) -> ReviewWork:
    kind, revisions = review.item.kind, answers_of(review)
    answers = [revision.answer for revision in revisions]
    earlier = list(Remark.objects.filter(review__item=review.item).select_related("revision").order_by("pk"))
    return {
        "reason": reason_for(review.item),
        "part": "confirm" if review.confirms else "propose" if review.is_author else "decide",
        "answers": [
            {
                "letter": letter(place),
                "answer": substance(kind, revision.answer),
                "comment": revision.answer.get("comment", ""),
                "can_be_sent_back": can_be_sent_back(revision.assignment),
                "remarks": [
                    _comment(r) for r in earlier if r.revision.assignment_id == revision.assignment_id
                ],
            }
            for place, revision in enumerate(revisions)
        ],
        "mean": mean_answer(kind, answers),
        "start": substance(kind, review.confirms.answer)
        if review.confirms
        else starting_answer(kind, answers),
    }


def events_to_decide(review: ReviewWork) -> list[Suggestion]:
    """The timeline offers them as suggestions, each graded with its answer's letter."""
    if review["part"] == "confirm":
        return []
    contested = contested_events([candidate["answer"] for candidate in review["answers"]])
    return [
        Suggestion(
            start_frame=one.start_frame,
            end_frame=one.end_frame,
            label=one.label,
            side=one.side,
            grade=letter(place),
        )
        for place, events in enumerate(contested)
        for one in events
    ]
