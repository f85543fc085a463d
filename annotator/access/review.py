"""Which items a member may review, and whose names they may learn."""

from datetime import timedelta
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.access.scope import REVIEWS, memberships
from annotator.models import Assignment, DisputeRules, Member, Review, ReviewItem, Study, User
from annotator.models.review import ANSWERING

# After this long without a sign of life, a colleague may take an item over.
HOLD = timedelta(minutes=15)


def as_reviewer(user: User | AnonymousUser, study_id: UUID) -> Member:
    return get_object_or_404(memberships(user), study_id=study_id, is_reviewer=True)


def as_reviewer_or_admin(user: User | AnonymousUser, study_id: UUID) -> Member:
    return get_object_or_404(memberships(user), Q(is_reviewer=True) | Q(is_admin=True), study_id=study_id)


def _work(kind: str) -> QuerySet[Assignment]:
    key_frame = OuterRef("key_frame") if kind == Assignment.Kind.LANDMARKS else None
    return Assignment.objects.filter(recording=OuterRef("recording"), kind=kind, key_frame=key_frame)


def _without(items: QuerySet[ReviewItem], kind: str, work: QuerySet[Assignment]) -> QuerySet[ReviewItem]:
    """For long lists: the work is read once, and not searched anew for each item."""
    item = Assignment.item_field(kind)
    return items.exclude(**{f"{item}__in": work.filter(kind=kind).values(item)})


def answered_by(kind: str, member: Member) -> Exists:
    return Exists(_work(kind).filter(member=member, round__in=ANSWERING, submission__isnull=False))


def being_worked_on(kind: str) -> Exists:
    return Exists(_work(kind).filter(round__in=ANSWERING, state=Assignment.State.OPEN))


def visible_items(member: Member, kind: str) -> QuerySet[ReviewItem]:
    """All but those that this member still has to answer themselves."""
    owed = member.study.assignments.filter(member=member, state=Assignment.State.OPEN, submission=None)
    return _without(member.study.review_items.filter(kind=kind), kind, owed.exclude(REVIEWS))


def within_tolerance(study: Study, kind: str) -> Q:
    return Q(disagreement__lte=DisputeRules.of(study).tolerance(kind))


def in_dispute(study: Study, kind: str) -> Q:
    return Q(settled=False, disagreement__gt=DisputeRules.of(study).tolerance(kind))


def wanting_review(study: Study, kind: str) -> Q:
    return (in_dispute(study, kind) | Q(requested=True)) & ~Q(being_worked_on(kind))


def answered_once(study: Study, kind: str) -> QuerySet[ReviewItem]:
    """Finished, and seen by nobody but its author."""
    singles = study.review_items.filter(kind=kind, disagreement=None, settled=False, requested=False)
    return _without(singles, kind, study.assignments.filter(round__in=ANSWERING, state=Assignment.State.OPEN))


def _colleagues(reviewer: Member) -> QuerySet[Member]:
    return reviewer.study.members.filter(is_reviewer=True).exclude(pk=reviewer.pk)


def may_decide(reviewer: Member, kind: str) -> QuerySet[ReviewItem]:
    """One's own work is among them only if no reviewer is independent of it, and then as a consensus."""
    allowed = Q(~answered_by(kind, reviewer))
    if colleagues := list(_colleagues(reviewer)):
        allowed |= Q(*(answered_by(kind, colleague) for colleague in colleagues))
    return visible_items(reviewer, kind).filter(allowed).exclude(proposal__assignment__member=reviewer)


def reviewable(reviewer: Member, kind: str) -> QuerySet[ReviewItem]:
    """Those that they may take now."""
    held = Review.objects.filter(
        item=OuterRef("pk"), state=Review.State.HELD, held_at__gt=timezone.now() - HOLD
    )
    taken = Exists(held.exclude(assignment__member=reviewer))
    items = may_decide(reviewer, kind).exclude(being_worked_on(kind))
    return items.exclude(taken).exclude(handed_to__in=_colleagues(reviewer))


def queue(reviewer: Member, kind: str) -> QuerySet[ReviewItem]:
    return reviewable(reviewer, kind).filter(wanting_review(reviewer.study, kind))


def may_see_names(admin: Member, item: ReviewItem) -> bool:
    """An admin who also reviews learns whose answer is whose once the item has left the queue."""
    waiting = ReviewItem.objects.filter(wanting_review(admin.study, item.kind), pk=item.pk)
    held = item.reviews.filter(state=Review.State.HELD, assignment__member=admin)
    return not (admin.is_reviewer and (waiting.exists() or held.exists()))
