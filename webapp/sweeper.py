"""The chores that one process does for the whole installation, in both ways to run."""

import logging
import threading
from collections.abc import Callable

from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections, connection

from annotator.actions.jobs import sweep_jobs
from annotator.actions.leftovers import forget_leftovers
from annotator.actions.presence import NOTED_EVERY_S, forget_the_absent, note_presence
from annotator.actions.uploads import forget_abandoned_files
from annotator.actions.withdrawals import finish_erasures
from annotator.reports.system import SCHEDULER

SWEEP_EVERY_S = 5
HOUR_S = 3600
Chore = Callable[[], object]
log = logging.getLogger(__name__)


def note_the_scheduler() -> None:
    note_presence(SCHEDULER)


def forget_ended_sessions() -> None:
    SessionStore.clear_expired()


def _repeat(stopping: threading.Event, first_s: float, every_s: float, *chores: Chore) -> None:
    pause_s = first_s
    while not stopping.wait(pause_s):
        for chore in chores:
            try:
                close_old_connections()
                chore()
            except Exception:
                # The database, the broker or the disk may be back by the next round.
                log.warning("Could not %s.", chore.__name__.replace("_", " "), exc_info=True)
        pause_s = every_s
    connection.close()


def start_sweeping(stopping: threading.Event, *more_chores: Chore) -> None:
    """Each round has a thread, so that a long erasure does not hold up the recovery of a lost job."""
    for round_ in (
        (0, NOTED_EVERY_S, note_the_scheduler),
        (SWEEP_EVERY_S, SWEEP_EVERY_S, sweep_jobs, *more_chores),
        (SWEEP_EVERY_S, SWEEP_EVERY_S, forget_abandoned_files, finish_erasures),
        (60, HOUR_S, forget_the_absent, forget_ended_sessions, forget_leftovers),
    ):
        threading.Thread(target=_repeat, args=(stopping, *round_), daemon=True).start()
