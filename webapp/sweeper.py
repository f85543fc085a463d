"""The chores that one process does for the whole installation, in both ways to run."""

import logging
import threading
from collections.abc import Callable

from django.db import close_old_connections, connection

from annotator.actions.jobs import sweep_jobs
from annotator.actions.uploads import forget_abandoned_files

SWEEP_EVERY_S = 5
Chore = Callable[[], object]
CHORES: tuple[Chore, ...] = (sweep_jobs, forget_abandoned_files)
log = logging.getLogger(__name__)


def keep_sweeping(stopping: threading.Event, *more_chores: Chore) -> None:
    while not stopping.wait(SWEEP_EVERY_S):
        for chore in (*more_chores, *CHORES):
            try:
                close_old_connections()
                chore()
            except Exception:
                # The database, the broker or the disk may be back by the next round.
                log.warning("Could not %s.", chore.__name__.replace("_", " "), exc_info=True)
    connection.close()
