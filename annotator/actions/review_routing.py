"""An admin's say in which items are reviewed, and by whom. No answer and no decision changes here."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.access.review import in_dispute, may_decide, wanting_review
from annotator.actions.audit import record
from annotator.actions.locks import lock_recordings
from annotator.core.errors import BadInput
from annotator.models import Member, Review, ReviewItem


def _locked(items: QuerySet[ReviewItem]) -> list[ReviewItem]:
    lock_recordings(list(items.values_list("recording", flat=True)))
    return list(items.select_related("recording", "key_frame"))


def _refuse_any(items: QuerySet[ReviewItem], why: str) -> None:
    if count := items.count():
        raise BadInput(f"Nothing was changed. {count} of the ticked items {why}.")


def _note(admin: Member, action: str, item: ReviewItem, **details: str) -> None:
    frame = {"frame": item.key_frame.frame_index} if item.key_frame else {}
    record(admin.user, action, item.recording, kind=item.kind, **frame, **details)


@transaction.atomic
def queue_items(admin: Member, kind: str, items: QuerySet[ReviewItem], reviewer: Member | None) -> None:
    """For this reviewer alone, or with None for any. Whoever has one open may still finish it."""
    chosen = _locked(items)
    _refuse_any(items.filter(settled=True), "had been decided already")
    if reviewer:
        others = items.exclude(pk__in=may_decide(reviewer, kind).values("pk"))
        _refuse_any(others, f"cannot go to {reviewer.user}, since nobody reviews their own work alone")
    items.exclude(wanting_review(admin.study, kind)).update(requested=True)
    items.update(handed_to=reviewer)
    for item in chosen:
        _note(admin, "review.queued", item, reviewer=reviewer.code if reviewer else "any")


@transaction.atomic
def unqueue_items(admin: Member, kind: str, items: QuerySet[ReviewItem]) -> None:
    """Take back a sample or other request. What needs a decision stays until it has one."""
    chosen = _locked(items.filter(requested=True))
    without_result = Q(state__in=[Review.State.HELD, Review.State.GIVEN_UP], is_author=False)
    begun = Review.objects.filter(item__in=items, item__settled=False).exclude(without_result)
    _refuse_any(
        items.filter(in_dispute(admin.study, kind) | Q(pk__in=begun.values("item"))),
        "must be decided by a reviewer, being in dispute or reviewed in part",
    )
    items.filter(requested=True).update(requested=False, sampled_as="", handed_to=None)
    for item in chosen:
        _note(admin, "review.unqueued", item)
