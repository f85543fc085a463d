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
from filelock import FileLock

from workers.app import app, busy, idle_s  # isort: skip (It sets Django up.)

from annotator.actions.jobs import QUEUES, send_wake_message
from annotator.actions.presence import NOTED_EVERY_S, note_absence, note_presence

# People who wait for a page come first, and training takes only what nothing else wants.
NICENESS, TRAINING_NICENESS = 12, 19


def prepare_embedded_broker() -> None:
    """Its tables and queues are made by the first messages, for which workers would otherwise race."""
    with suppress(Exception), FileLock(f"{settings.EMBEDDED_BROKER}.lock"):
        if not settings.EMBEDDED_BROKER.exists():
            for queue in QUEUES:
                send_wake_message(queue)


def follow_the_server(queue: str) -> None:
    """The server writes to our standard input when a job waits. That closes however the server ends."""
    while True:
        with suppress(Exception):  # With the broker down, the sweeper tries again.
            send_wake_message(queue)
        if not os.read(sys.stdin.fileno(), 4096):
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
        prepare_embedded_broker()
        threading.Thread(target=follow_the_server, args=[queue], daemon=True).start()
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
