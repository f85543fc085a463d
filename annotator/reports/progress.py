"""How much is done, how fast it goes, and how much is left."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from statistics import median

from django.db.models import Count, Max, Min, Q, QuerySet
from django.utils import timezone

from annotator.access.scope import REVIEWS
from annotator.models import Assignment, Job, Member, Study

PACE_WINDOW = timedelta(days=7)
MAX_JOBS_LISTED = 8


@dataclass
class Tally:
    """One person's work of one kind."""

    member: Member
    total: int
    done: int
    last_at: datetime | None
    done_lately: int
    first_at: datetime | None
    active_s: list[float] = field(default_factory=list)

    @cached_property
    def typical_s(self) -> float | None:
        return median(self.active_s) if self.active_s else None

    @property
    def work_left_s(self) -> float | None:
        return None if self.typical_s is None else self.typical_s * (self.total - self.done)

    @property
    def per_day(self) -> float | None:
        """Over the last week, or since they began; a first short sitting counts as a day's work."""
        if self.first_at is None:
            return None
        return self.done_lately / max(1, min(PACE_WINDOW, timezone.now() - self.first_at) / timedelta(days=1))

    @property
    def finishes_on(self) -> date | None:
        if not self.per_day or self.done == self.total:
            return None
        return (timezone.now() + timedelta(days=(self.total - self.done) / self.per_day)).date()


@dataclass
class KindProgress:
    kind: str
    tallies: list[Tally]

    @property
    def total(self) -> int:
        return sum(tally.total for tally in self.tallies)

    @property
    def done(self) -> int:
        return sum(tally.done for tally in self.tallies)


def progress_of(assignments: QuerySet[Assignment]) -> list[KindProgress]:
    current = assignments.exclude(Q(state=Assignment.State.HANDED_ON) | REVIEWS).order_by()
    lately = Q(submission__created_at__gte=timezone.now() - PACE_WINDOW)
    rows = current.values("kind", "member").annotate(
        total=Count("*"),
        done=Count("state", filter=~Q(state=Assignment.State.OPEN)),
        done_lately=Count("state", filter=lately),
        first_at=Min("submission__created_at"),
        last_at=Max("submission__created_at"),
    )
    members = Member.objects.select_related("user").in_bulk({row["member"] for row in rows})
    tallies: defaultdict[str, dict[int, Tally]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: (row["kind"], members[row["member"]].number)):
        member = members[row["member"]]
        tallies[row["kind"]][member.number] = Tally(
            member,
            row["total"],
            row["done"],
            row["last_at"],
            row["done_lately"],
            row["first_at"],
        )
    timed = current.filter(lately, submission__active_s__gt=0)
    # By the member's number: parsing an identifier for each of a week's submissions would double the time.
    for kind, number, active_s in timed.values_list("kind", "member__number", "submission__active_s"):
        if number in tallies[kind]:
            tallies[kind][number].active_s.append(active_s)
    return [
        KindProgress(kind, list(tallies[kind].values())) for kind in Assignment.Kind.values if tallies[kind]
    ]


@dataclass
class JobList:
    troubled: list[Job]
    under_way: list[Job]
    more_waiting: int

    @property
    def can_be_retried(self) -> bool:
        return any(job.state == Job.State.FAILED for job in self.troubled)


def job_list(study: Study) -> JobList:
    jobs = study.jobs.select_related("recording")
    # Running sorts after queued, and belongs on top.
    under_way = jobs.filter(state__in=Job.UNDER_WAY).order_by("-state", "created_at")
    return JobList(
        troubled=list(jobs.filter(state__in=[Job.State.FAILED, Job.State.REFUSED])),
        under_way=list(under_way[:MAX_JOBS_LISTED]),
        more_waiting=max(0, under_way.count() - MAX_JOBS_LISTED),
    )
