"""Running jobs: claim, call the action, beat a heartbeat, and record how it ended."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db import Error, connection

from annotator.actions import jobs
from annotator.core.errors import BadInput, MissingLibrary
from annotator.core.outages import DISK_FULL, is_database_away, is_disk_full, outage_behind
from annotator.core.progress import Progress
from annotator.models import Job
from workers.handlers import HANDLERS

BEAT_EVERY_S = 0.5
RETRY_EVERY_S = 1
log = logging.getLogger(__name__)


@contextmanager
def heartbeat(job: Job) -> Iterator[Progress]:
    finished, taken_away = threading.Event(), threading.Event()

    def report(share: float) -> None:
        if taken_away.is_set():
            raise jobs.JobStopped
        job.progress = min(1.0, share)

    def keep_beating() -> None:
        while not finished.wait(BEAT_EVERY_S):
            try:
                if not jobs.beat(job, job.progress):
                    taken_away.set()
            except Error:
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


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "A file is missing from the data folder. “facegold verify” names what has been lost."
    return error.strerror if isinstance(error, OSError) and error.strerror else repr(error)


def _fail(job: Job, error: Exception) -> None:
    if is_disk_full(error):
        jobs.end_job(job, Job.State.FAILED, DISK_FULL)
    elif is_database_away(error):
        jobs.put_back(job)
    elif isinstance(error, BadInput):
        # Only an upload is refused for good. Anything else may work once its cause is put right.
        is_refused = job.kind == Job.Kind.INGEST and not isinstance(error, MissingLibrary)
        jobs.end_job(job, Job.State.REFUSED if is_refused else Job.State.FAILED, str(error))
    # A job goes with the study or recording that was deleted under it, and that is no fault.
    elif Job.objects.filter(pk=job.pk).exists():
        log.error("Job %s (%s) failed", job.pk, job.kind, exc_info=error)
        jobs.end_job(job, Job.State.FAILED, _cause(error))


def _once_the_database_takes_it(write: Callable[[], None]) -> None:
    """No other job could start meanwhile, and this one would otherwise be done again."""
    told = None
    while True:
        try:
            return write()
        except Error as error:
            if not (outage := outage_behind(error)):
                raise
        if outage != told:
            log.warning(told := outage)
        connection.close()
        time.sleep(RETRY_EVERY_S)


def run_job(job: Job) -> None:
    ending = partial(jobs.end_job, job, Job.State.DONE)
    try:
        with heartbeat(job) as progress:
            HANDLERS[job.kind](job, progress)
    except jobs.JobStopped:
        return
    except Exception as error:
        ending = partial(_fail, job, error)
    _once_the_database_takes_it(ending)


def run_waiting_jobs(queue: str) -> None:
    """A message names no job, so one that comes twice or late finds nothing to do."""
    while job := jobs.claim_job(queue):
        run_job(job)
