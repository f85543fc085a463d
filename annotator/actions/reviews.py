"""Taking an item for review, and what follows from the reviewer's submission."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotator.access.review import queue, reviewable
from annotator.access.scope import REVIEWS
from annotator.actions.audit import record
from annotator.actions.locks import lock_recordings
from annotator.actions.review_items import close_reviews, give_up
from annotator.core.errors import BadInput
from annotator.core.merging import says_the_same
from annotator.models import Assignment, Member, Remark, Review, ReviewItem, Revision
from annotator.models.review import ANSWERING
from annotator.reports.gold import basis_of
from annotator.reports.review import answers_of, can_be_sent_back, ranked_after

State = Review.State
RENEW_AFTER = timedelta(minutes=1)
ATTEMPTS = 5


def _answered(work: Assignment) -> QuerySet[Assignment]:
    return Assignment.objects.filter(work.same_item, round__in=ANSWERING, submission__isnull=False)


@transaction.atomic
def take_item(
    reviewer: Member, item: ReviewItem, among: Callable[[Member, str], QuerySet[ReviewItem]] = reviewable
) -> Assignment | None:
    """The reviewer's assignment for it; None if they may not have it, as when a colleague was quicker."""
    lock_recordings([item.recording_id])
    free = among(reviewer, item.kind).filter(pk=item.pk).select_related("proposal__assignment").first()
    if free is None:
        return None
    if own := reviewer.assignments.filter(review__item=item, review__state=State.HELD).first():
        renew_hold(own)
        return own
    give_up(item.reviews.all())
    last = reviewer.assignments.filter(kind=item.kind).aggregate(last=Max("position", default=0))["last"]
    work = reviewer.assignments.create(
        study_id=item.study_id,
        kind=item.kind,
        round=Assignment.Round.ADJUDICATION,
        recording_id=item.recording_id,
        key_frame_id=item.key_frame_id,
        position=last + 1,
    )
    answers = dict(_answered(work).values_list("member", "submission"))
    proposal = free.proposal.assignment.submission_id if free.proposal else None
    review = Review.objects.create(
        assignment=work,
        item=item,
        basis=basis_of(answers.values()),
        is_author=reviewer.pk in answers,
        confirms_id=proposal if reviewer.pk in answers else None,
    )
    review.answers.set(answers.values())
    return work


def take_next(reviewer: Member, kind: str, after: ReviewItem | None = None) -> Assignment | None:
    """The worst item in the queue, or the one that follows `after`, wrapping round."""
    waiting = queue(reviewer, kind).order_by("-rank", "pk")
    stretches = [waiting.filter(ranked_after(after)), waiting.exclude(pk=after.pk)] if after else [waiting]
    for _ in range(ATTEMPTS):
        item = next(filter(None, (stretch.first() for stretch in stretches)), None)
        if item is None:
            return None
        # It may have been decided since it was picked.
        if work := take_item(reviewer, item, among=queue):
            return work
    return None


def renew_hold(work: Assignment) -> None:
    now = timezone.now()
    ageing = Review.objects.filter(assignment=work, state=State.HELD, held_at__lt=now - RENEW_AFTER)
    if ageing.exists():
        ageing.update(held_at=now)


def _inform(work: QuerySet[Assignment]) -> None:
    """From here on, what these people submit for the item no longer counts towards reliability."""
    work.exclude(REVIEWS).filter(informed_at=None).update(informed_at=timezone.now())


def note_answers_seen(member: Member, item: ReviewItem) -> None:
    _inform(
        member.assignments.filter(recording=item.recording_id, kind=item.kind, key_frame=item.key_frame_id)
    )


def note_review_opened(work: Assignment) -> None:
    if work.review.is_author:
        note_answers_seen(work.member, work.review.item)
        # Or they could end the dispute alone, by changing their own answer to match.
        ReviewItem.objects.filter(reviews=work.review).update(requested=True)


def has_reviewed(work: Assignment) -> bool:
    seen = Assignment.objects.filter(work.same_item, REVIEWS, member=work.member_id, opened_at__isnull=False)
    return seen.exists()


def _send_back(review: Review, remarks: Sequence[dict[str, Any]]) -> None:
    work, answers = review.assignment, answers_of(review)
    for remark in remarks:
        answer = answers[remark["answer"]]
        if not can_be_sent_back(answer.assignment):
            raise BadInput("That answer cannot be sent back, because its author no longer does this work.")
        Remark.objects.create(
            review=review, revision=answer, **{key: remark[key] for key in ("text", "point", "frame_index")}
        )
        _inform(Assignment.objects.filter(work.same_item, member=answer.assignment.member_id))
        Assignment.objects.filter(pk=answer.assignment_id).update(state=Assignment.State.OPEN)
    work.state, work.submission = Assignment.State.LOCKED, None


def _outcome(review: Review, answer: dict[str, Any]) -> State:
    if answer.get("remarks"):
        return State.SENT_BACK
    if not review.is_author:
        return State.ADJUDICATED
    agrees = review.confirms and says_the_same(review.item.kind, answer, review.confirms.answer)
    return State.CONSENSUS if agrees else State.PROPOSED


def conclude_review(work: Assignment, revision: Revision) -> None:
    """Act on a submission to a review. The caller holds the recording's lock, and saves `work`."""
    review = work.review
    item = review.item
    review.state, review.ended_at = _outcome(review, revision.answer), timezone.now()
    close_reviews(item.reviews.exclude(pk=review.pk))
    review.save(update_fields=["state", "ended_at"])
    item.proposal = review if review.state == State.PROPOSED else None
    item.requested = review.state in (State.PROPOSED, State.SENT_BACK)
    if review.state == State.SENT_BACK:
        _send_back(review, revision.answer["remarks"])
        item.decision, item.settled = None, False
    elif review.state != State.PROPOSED:
        _answered(work).update(state=Assignment.State.LOCKED)
        item.decision, item.settled = review, True
    if review.state == State.CONSENSUS:
        # It is no longer one person's to change.
        work.state = Assignment.State.LOCKED
    if review.state != State.SENT_BACK:
        item.handed_to = None
    item.save(update_fields=["proposal", "requested", "decision", "settled", "handed_to"])
    record(work.member.user, f"review.{review.state}", work, revision=revision.number)
