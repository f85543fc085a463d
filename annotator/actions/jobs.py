"""The life of a job: queued, claimed, beating, and ended or recovered."""

from collections.abc import Callable, Collection
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from annotator.actions.audit import record
from annotator.core.outages import DISK_FULL
from annotator.core.room import shortfall
from annotator.models import Job, Plan, Recording, Study, User

if TYPE_CHECKING:
    from celery import Celery


# Apart, so that neither a long import nor a slow engine holds up what a person is waiting for.
QUEUES = {
    "quick": (
        Job.Kind.AGREEMENT,
        Job.Kind.PLAN,
        Job.Kind.REVIEW,
        Job.Kind.BROWS,
        Job.Kind.MOTION,
        Job.Kind.RELEASE,
        Job.Kind.EXPORT,
    ),
    "media": (Job.Kind.INGEST, Job.Kind.IMPORT_CHECK, Job.Kind.IMPORT, Job.Kind.TRACK, Job.Kind.DEMO),
    "engines": (
        Job.Kind.PRE_LABEL,
        Job.Kind.BROW_REFIT,
        Job.Kind.LEARN,
    ),
    "training": (Job.Kind.FINE_TUNE, Job.Kind.BIAS),
}
WAKE_TASK = "facegold.wake"
MAX_ATTEMPTS = 3
LOST_AFTER = timedelta(seconds=30)


class JobStopped(Exception):
    """Raised by a job's progress callback once the job is cancelled, or another worker has it."""


@cache
def _producer() -> "Celery":
    from celery import Celery

    return Celery(set_as_current=False, changes=settings.CELERY)


def send_wake_message(queue: str) -> None:
    _producer().send_task(WAKE_TASK, args=[queue], queue=queue, retry=False)


# The embedded server puts its own way here, which spares it loading Celery.
wake: Callable[[str], None] = send_wake_message


def _queue_of(kind: str) -> str:
    return next(name for name, kinds in QUEUES.items() if kind in kinds)


def _wake_on_commit(job: Job) -> None:
    # Robust: with the broker down the write still succeeds, and the sweeper wakes a worker later.
    transaction.on_commit(lambda: wake(_queue_of(job.kind)), robust=True)


def queue_job(kind: Job.Kind, study: Study, recording: Recording | None = None, **details: Any) -> Job:
    """Add a job, unless the same one is still waiting and so will see this change too."""
    same = Job.objects.filter(state=Job.State.QUEUED, study=study, kind=kind, recording=recording)
    with transaction.atomic():
        # The lock keeps a worker from claiming it before the caller's change is committed.
        job = same.filter(details=details).select_for_update().first()
        if job is None:
            job = Job.objects.create(study=study, kind=kind, recording=recording, details=details)
            _wake_on_commit(job)
    return job


def queue_for_each(kind: Job.Kind, study: Study, recordings: Collection[UUID]) -> None:
    """As queue_job for each of these recordings, with one message for them all."""
    waiting = study.jobs.filter(state=Job.State.QUEUED, kind=kind, recording__in=recordings, details={})
    served = set(waiting.select_for_update().values_list("recording", flat=True))
    if jobs := Job.objects.bulk_create(
        Job(study=study, kind=kind, recording_id=pk) for pk in recordings if pk not in served
    ):
        _wake_on_commit(jobs[0])


def queue_planning(study: Study) -> None:
    """Let what is new join the study's plan, if it has one."""
    if Plan.objects.filter(study=study).exists():
        queue_job(Job.Kind.PLAN, study)


def hurry(jobs: QuerySet[Job]) -> None:
    """Move those of these jobs that still wait ahead of all others."""
    waiting = Job.objects.filter(state=Job.State.QUEUED)
    if wanted := list(jobs.filter(state=Job.State.QUEUED).values_list("pk", flat=True)):
        front = waiting.exclude(pk__in=wanted).aggregate(front=Min("created_at"))["front"]
        if front:
            behind = waiting.filter(pk__in=wanted, created_at__gte=front)
            behind.update(created_at=front - timedelta(microseconds=1))


@transaction.atomic
def cancel_job(job: Job, *, by: User | None) -> None:
    """Its row goes. If it is running, its action gets JobStopped when it next reports progress."""
    if Job.objects.filter(pk=job.pk, state__in=Job.UNDER_WAY).delete()[0]:
        record(by, "job.cancelled", job)


def _this_attempt(job: Job) -> QuerySet[Job]:
    """Empty once another worker has the job, so that a stalled one cannot overwrite it."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)


def claim_job(queue: str) -> Job | None:
    waiting = Job.objects.filter(state=Job.State.QUEUED, kind__in=QUEUES[queue])
    while job := waiting.first():
        claimed = waiting.filter(pk=job.pk, attempts=job.attempts).update(
            state=Job.State.RUNNING, attempts=job.attempts + 1, heartbeat_at=timezone.now(), progress=0
        )
        if claimed:
            job.state, job.attempts = Job.State.RUNNING, job.attempts + 1
            return job
    return None


def beat(job: Job, progress: float) -> bool:
    """False once the job is no longer this worker's."""
    return bool(_this_attempt(job).update(heartbeat_at=timezone.now(), progress=progress))


def put_back(job: Job) -> None:
    """Let a job that the database's absence cut short start again, a bounded number of times."""
    if job.attempts < MAX_ATTEMPTS:
        _this_attempt(job).update(state=Job.State.QUEUED)
    else:
        end_job(job, Job.State.FAILED, f"The database was lost {MAX_ATTEMPTS} times during this job.")


def end_job(job: Job, state: Job.State, message: str = "") -> None:
    with transaction.atomic():
        ended = _this_attempt(job).update(state=state, message=message, progress=1)
        if ended and state == Job.State.DONE and job.kind in (Job.Kind.AGREEMENT, Job.Kind.PLAN):
            # These run after every change, and the newest stands for all before it.
            earlier = Job.objects.filter(study_id=job.study_id, kind=job.kind, created_at__lt=job.created_at)
            earlier.exclude(state__in=Job.UNDER_WAY).delete()


def queues_with_work() -> list[str]:
    queued = Job.objects.filter(state=Job.State.QUEUED).order_by()
    kinds = set(queued.values_list("kind", flat=True).distinct())
    return [queue for queue in QUEUES if kinds.intersection(QUEUES[queue])]


def sweep_jobs(lost_after: timedelta = LOST_AFTER) -> None:
    """Queue again what lost its worker or had no room, a bounded number of times, and wake the workers."""
    lost = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=timezone.now() - lost_after)
    if lost.exists():
        lost.filter(attempts__gte=MAX_ATTEMPTS).update(
            state=Job.State.FAILED,
            message=f"The worker stopped {MAX_ATTEMPTS} times on this job. It may have run out of memory.",
        )
        lost.filter(attempts__lt=MAX_ATTEMPTS).update(state=Job.State.QUEUED)
    cramped = Job.objects.filter(state=Job.State.FAILED, message=DISK_FULL, attempts__lt=MAX_ATTEMPTS)
    if cramped.exists() and not shortfall(settings.FILE_UPLOAD_TEMP_DIR):
        cramped.update(state=Job.State.QUEUED, message="", progress=0)
    for queue in queues_with_work():
        wake(queue)


@transaction.atomic
def retry_job(job: Job, *, by: User) -> None:
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
    if failed.update(state=Job.State.QUEUED, attempts=0, message="", progress=0):
        record(by, "job.retried", job)
        _wake_on_commit(job)
