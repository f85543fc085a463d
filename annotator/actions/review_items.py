"""Keeping the review queue current, and adding to it."""

from collections import defaultdict
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet, Sum

from annotator.access.review import within_tolerance
from annotator.actions.audit import record
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_recordings
from annotator.core.progress import Progress
from annotator.models import Assignment, DisputeRules, Job, Member, Review, ReviewItem, Study, User
from annotator.models.review import ANSWERING
from annotator.reports.gold import Item, basis_of, measured
from annotator.reports.review_sample import sample_order

RECORDINGS_AT_ONCE = 50
MAX_SAMPLE = 100_000


def give_up(reviews: QuerySet[Review]) -> None:
    """End those that are held. What their reviewers have saved stays on record."""
    if held := list(reviews.filter(state=Review.State.HELD).values_list("pk", flat=True)):
        Assignment.objects.filter(review__in=held).update(state=Assignment.State.HANDED_ON)
        Review.objects.filter(pk__in=held).update(state=Review.State.GIVEN_UP)


def close_reviews(reviews: QuerySet[Review]) -> None:
    """They have been overtaken, and can no longer be changed."""
    give_up(reviews)
    ended = Assignment.objects.filter(review__in=reviews).exclude(state=Assignment.State.HANDED_ON)
    ended.update(state=Assignment.State.LOCKED)


def _refresh(study_id: UUID, which: Q) -> None:
    """`which` picks both assignments and items, whose recordings must be locked."""
    given: defaultdict[Item, list[int]] = defaultdict(list)
    answered = Assignment.objects.filter(which, round__in=ANSWERING, submission__isnull=False).order_by()
    for kind, recording, frame, submission in answered.values_list(
        "kind", "recording", "key_frame", "submission"
    ):
        given[Item(kind, recording, frame)].append(submission)
    known = {
        Item(row.kind, row.recording_id, row.key_frame_id): row for row in ReviewItem.objects.filter(which)
    }
    stale = {
        item: ids for item, ids in given.items() if item not in known or known[item].basis != basis_of(ids)
    }
    apart = dict(measured([(item, item.kind, ids) for item, ids in stale.items() if len(ids) > 1]))
    rows = [known.get(item) or ReviewItem(study_id=study_id, **item._asdict()) for item in stale]
    for row, (item, ids) in zip(rows, stale.items(), strict=True):
        row.basis, row.disagreement = basis_of(ids), apart.get(item)
        row.rank = row.rank if row.disagreement is None else row.disagreement
        row.requested |= row.decision_id is not None
        row.proposal, row.settled = None, False
    if changed := [known[item].pk for item in stale if item in known]:
        close_reviews(Review.objects.filter(item__in=changed))
    ReviewItem.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["basis", "disagreement", "rank", "requested", "proposal", "settled"],
    )


def refresh_item(answered: Assignment) -> None:
    _refresh(answered.study_id, answered.same_item)


def refresh_items(study: Study, progress: Progress = lambda _: None) -> None:
    """After answers have arrived in bulk. Short transactions let people go on saving meanwhile."""
    recordings = list(study.recordings.values_list("pk", flat=True))
    for start in range(0, len(recordings), RECORDINGS_AT_ONCE):
        batch = recordings[start : start + RECORDINGS_AT_ONCE]
        with transaction.atomic():
            lock_recordings(batch)
            _refresh(study.pk, Q(recording__in=batch))
        progress(start / len(recordings))


def ensure_items(study: Study) -> None:
    """Queue a refresh if any answer is not accounted for, unless the last one has failed."""
    answers = study.assignments.filter(round__in=ANSWERING).aggregate(basis=Sum("submission"))
    tried = study.jobs.filter(kind=Job.Kind.REVIEW).exclude(state=Job.State.DONE)
    if answers != study.review_items.aggregate(basis=Sum("basis")) and not tried.exists():
        queue_job(Job.Kind.REVIEW, study)


def _sampled(study: Study, kind: str) -> QuerySet[ReviewItem]:
    return study.review_items.filter(kind=kind).exclude(sampled_as="")


@transaction.atomic
def request_sample(member: Member, kind: str, count: int) -> None:
    record(member.user, "review.sampled", member.study, kind=kind, count=count)
    # A total, so that running the job again adds nothing.
    total = _sampled(member.study, kind).count() + count
    queue_job(Job.Kind.REVIEW, member.study, sample=[kind, total])


def draw_sample(study: Study, kind: str, total: int) -> None:
    drawn = _sampled(study, kind).count()
    chosen = sample_order(study, kind)[: max(0, total - drawn)]
    with transaction.atomic():
        for place, (item_id, why) in enumerate(chosen, start=drawn + 1):
            single = ReviewItem.objects.filter(pk=item_id, disagreement=None, settled=False)
            single.update(requested=True, sampled_as=why, rank=-place)


def update_queue(study: Study, progress: Progress, sample: tuple[str, int] | None = None) -> None:
    refresh_items(study, progress)
    if sample:
        draw_sample(study, *sample)


@transaction.atomic
def request_close_pairs(member: Member, kind: str) -> None:
    """Add the items whose answers differ by less than a dispute."""
    close = member.study.review_items.filter(within_tolerance(member.study, kind), kind=kind, settled=False)
    record(member.user, "review.pairs_added", member.study, kind=kind, count=close.update(requested=True))


@transaction.atomic
def set_dispute_rules(study: Study, *, by: User, **limits: float) -> None:
    DisputeRules.objects.update_or_create(study=study, defaults=limits)
    record(by, "study.dispute_rules_set", study, **limits)
