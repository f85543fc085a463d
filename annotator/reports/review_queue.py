"""How much is left to review, and the lists of items."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from django.db.models import Q, QuerySet

from annotator.access import review as access
from annotator.models import Assignment, Member, Remark, Review, ReviewItem, Study
from annotator.models.base import as_text
from annotator.reports.review import reason_for


@dataclass
class Backlog:
    """One kind of work, as one member may see it."""

    kind: str
    waiting: int
    for_me: int
    own_work: int
    """Waiting, but for someone else, because this member answered them."""
    decided: int
    sent_back: int
    singles: int
    close_pairs: int


def _backlog(member: Member, kind: str) -> Backlog:
    items, wanted = access.visible_items(member, kind), access.wanting_review(member.study, kind)
    passed_over = Q(settled=False, requested=False)
    for_me = own_work = 0
    if member.is_reviewer:
        mine, own = access.reviewable(member, kind).filter(wanted), access.answered_by(kind, member)
        for_me = mine.count()
        if own_work := items.filter(wanted, own).count():
            own_work -= mine.filter(own).count()
    returned = member.study.assignments.filter(kind=kind, state=Assignment.State.OPEN)
    return Backlog(
        kind,
        waiting=items.filter(wanted).count(),
        for_me=for_me,
        own_work=own_work,
        sent_back=returned.filter(submission__in=Remark.objects.values("revision")).count(),
        close_pairs=items.filter(passed_over, access.within_tolerance(member.study, kind)).count(),
        decided=member.study.review_items.filter(kind=kind, settled=True).count(),
        singles=access.answered_once(member.study, kind).count(),
    )


def backlogs(member: Member) -> list[Backlog]:
    items = member.study.review_items
    return [_backlog(member, kind) for kind in Assignment.Kind.values if items.filter(kind=kind).exists()]


def listed_items(member: Member, kind: str, show: str) -> QuerySet[ReviewItem]:
    """Only an admin's list goes beyond their own queue."""
    items = access.visible_items(member, kind) if member.is_admin else access.queue(member, kind)
    # Fetched for one page only: joined, they would all be read in order to be sorted.
    items = items.prefetch_related("recording__task", "key_frame", "decision")
    if member.is_admin and show == "decided":
        return items.filter(settled=True).order_by("-decision__ended_at")
    if member.is_admin and show == "all":
        return items.order_by("recording__number", "key_frame__frame_index")
    return items.filter(access.wanting_review(member.study, kind)).order_by("-rank", "pk")


class InRecordingOrder:
    """For a paginator. Items are counted by recording, so that only a page's recordings need sorting."""

    def __init__(self, study: Study, items: QuerySet[ReviewItem]) -> None:
        self.items = items
        counts = Counter(items.order_by().values_list(as_text("recording"), flat=True))
        self.recordings = list(study.recordings.values_list(as_text("pk"), flat=True))
        self.starts = [0, *accumulate(counts[pk] for pk in self.recordings)]

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, page: slice) -> list[ReviewItem]:
        first, end = bisect_right(self.starts, page.start) - 1, bisect_left(self.starts, page.stop)
        before = self.starts[first]
        own = self.items.filter(recording__in=self.recordings[first:end])
        return list(own[page.start - before : page.stop - before])


def of_recording(items: QuerySet[ReviewItem], code: str) -> QuerySet[ReviewItem]:
    """`code` is a recording's, such as R0012, or a participant's."""
    number = re.fullmatch(r"[Rr]?([0-9]{1,9})", code)
    found = Q(recording__participant__code__iexact=code)
    return items.filter(found | Q(recording__number=int(number[1])) if number else found)


def standing(item: ReviewItem) -> str:
    if item.proposal_id:
        return "Consensus proposed"
    if item.decision and not item.settled:
        return "Answered again since its review"
    if item.decision:
        return "Consensus" if item.decision.state == Review.State.CONSENSUS else "Adjudicated"
    return ""


def item_rows(member: Member, kind: str, items: list[ReviewItem]) -> list[dict[str, Any]]:
    free = access.reviewable(member, kind) if member.is_reviewer else ReviewItem.objects.none()
    takeable = set(free.filter(pk__in=[item.pk for item in items]).values_list("pk", flat=True))
    return [
        {"item": item, "reason": reason_for(item), "standing": standing(item), "free": item.pk in takeable}
        for item in items
    ]
