"""Running jobs: claim, call the action, beat a heartbeat, and record how it ended."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, connection

from annotator.actions import jobs
from annotator.core.errors import BadInput, MissingLibrary
from annotator.models import Job
from workers.handlers import HANDLERS

BEAT_EVERY_S = 0.5
log = logging.getLogger(__name__)


@contextmanager
def heartbeat(job: Job) -> Iterator[jobs.Progress]:
    finished = threading.Event()

    def report(share: float) -> None:
        job.progress = min(1.0, share)

    def keep_beating() -> None:
        while not finished.wait(BEAT_EVERY_S):
            try:
                jobs.beat(job, job.progress)
            except DatabaseError:
                connection.close()  # The next beat connects afresh.
        connection.close()

    job.progress = 0
    beating = threading.Thread(target=keep_beating, daemon=True)
    beating.start()
    try:
        yield report
    finally:
        finished.set()
        beating.join()


def run_job(job: Job) -> None:
    try:
        with heartbeat(job) as progress:
            HANDLERS[job.kind](job, progress)
    except BadInput as error:
        # Only an upload is refused for good. Anything else may work once its cause is put right.
        is_refused = job.kind == Job.Kind.INGEST and not isinstance(error, MissingLibrary)
        jobs.end_job(job, Job.State.REFUSED if is_refused else Job.State.FAILED, str(error))
    except Exception as error:
        # A job goes with the study or recording that was deleted under it, and that is no fault.
        if Job.objects.filter(pk=job.pk).exists():
            log.exception("Job %s (%s) failed", job.pk, job.kind)
            cause = error.strerror if isinstance(error, OSError) and error.strerror else repr(error)
            jobs.end_job(job, Job.State.FAILED, cause)
    else:
        jobs.end_job(job, Job.State.DONE)


def run_waiting_jobs(queue: str) -> None:
    """A message names no job, so one that comes twice or late finds nothing to do."""
    while job := jobs.claim_job(queue):
        run_job(job)
