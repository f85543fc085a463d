"""python -m workers QUEUE"""

import os
import sys
import threading
import time
import warnings
from contextlib import suppress

import click
from celery.exceptions import SecurityWarning
from django.conf import settings

from workers.app import app, busy, idle_s  # isort: skip (It sets Django up.)

from annotator.actions.jobs import QUEUES
from annotator.actions.presence import NOTED_EVERY_S, note_absence, note_presence

# People who wait for a page come first, and training takes only what nothing else wants.
NICENESS, TRAINING_NICENESS = 5, 19


def exit_with_the_server() -> None:
    # The server holds our standard input open, so it closes however the server ends, kill -9 included.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def stay_present(queue: str, leave_after_s: float | None) -> None:
    while True:
        with suppress(OSError):  # A full disk.
            note_presence(queue)
        time.sleep(min(NOTED_EVERY_S, leave_after_s or NOTED_EVERY_S))
        if leave_after_s and idle_s() > leave_after_s and busy.acquire(blocking=False):
            os._exit(0)


@click.command()
@click.option("--leave-after", type=float, metavar="SECONDS", help="End after so long without a job.")
@click.argument("queue", type=click.Choice(list(QUEUES)))
def work(queue: str, leave_after: float | None) -> None:
    """Run the jobs of one queue, one at a time. Any number of workers can share a queue."""
    if settings.SUPERVISED:
        threading.Thread(target=exit_with_the_server, daemon=True).start()
    threading.Thread(target=stay_present, args=(queue, leave_after), daemon=True).start()
    # The log is on standard error. What Celery or another library prints is not fit for it.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if hasattr(os, "nice"):
        os.nice(TRAINING_NICENESS if queue == "training" else NICENESS)
    # Celery's advice to pass --uid when running as root cannot be followed from `facegold serve`.
    warnings.simplefilter("ignore", SecurityWarning)
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    try:
        app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={queue}", *quiet])
    finally:
        note_absence(queue, os.getpid())


work(prog_name="python -m workers")
