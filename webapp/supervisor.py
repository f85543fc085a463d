"""The workers and the sweeper of `facegold serve`."""

import logging
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection

from annotator.actions import jobs
from annotator.actions.jobs import sweep_jobs
from annotator.actions.presence import forget_the_absent, note_absence
from webapp.sweeper import start_sweeping

# The others are seldom needed and grow large, so they start when a job waits and leave when none has come.
RESIDENT = ("quick", "media")
LEAVE_AFTER_S = 300
LOOK_EVERY_S = 0.5
RESTART_AFTER_S = 5
log = logging.getLogger(__name__)


def start_worker(queue: str) -> subprocess.Popen[bytes]:
    leaving = [] if queue in RESIDENT else [f"--leave-after={LEAVE_AFTER_S}"]
    command = [sys.executable, "-P", "-m", "workers", *leaving, queue]
    # In a group of its own, so that Ctrl-C reaches the server alone, which then stops it. Not in a session of
    # its own: Linux shares the processor evenly among sessions, whatever their niceness.
    return subprocess.Popen(
        command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0
    )


def forget_delivered_messages() -> None:
    """The embedded broker marks a message as delivered and never deletes it."""
    if settings.EMBEDDED_BROKER.exists():
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")


def wanted_queues() -> set[str]:
    try:
        return {*RESIDENT, *jobs.queues_with_work()}
    except DatabaseError:
        connection.close()  # The sweeper logs it, and the next look connects afresh.
        return set(RESIDENT)


class Supervisor:
    def __enter__(self) -> None:
        self.workers: dict[str, subprocess.Popen[bytes]] = {}
        jobs.wake = self.nudge
        if connection.vendor == "sqlite":
            # This server has the data folder to itself, so nothing can still be running.
            sweep_jobs(lost_after=timedelta(0))
            forget_the_absent(after_s=0)
        self.workers = {queue: start_worker(queue) for queue in RESIDENT}
        self.failed_at: dict[str, float] = {}
        self.stopping = threading.Event()
        self.watcher = threading.Thread(target=self.watch, daemon=True)
        self.watcher.start()
        start_sweeping(self.stopping, forget_delivered_messages)

    def nudge(self, queue: str) -> None:
        """A worker that is starting, or is about to be started, looks for jobs by itself."""
        if (worker := self.workers.get(queue)) and worker.stdin:
            with suppress(OSError, ValueError):  # It has just ended.
                worker.stdin.write(b".")

    def watch(self) -> None:
        while not self.stopping.wait(LOOK_EVERY_S):
            try:
                self.collect_stopped_workers()
                for queue in wanted_queues() - self.workers.keys():
                    if time.monotonic() - self.failed_at.get(queue, -RESTART_AFTER_S) >= RESTART_AFTER_S:
                        self.workers[queue] = start_worker(queue)
            except OSError:
                log.warning("Could not start a worker.", exc_info=True)
                self.stopping.wait(RESTART_AFTER_S)
        connection.close()

    def collect_stopped_workers(self) -> None:
        for queue, worker in list(self.workers.items()):
            if worker.poll() is not None:
                del self.workers[queue]
                worker.communicate()
                note_absence(queue, worker.pid)
                if worker.returncode:
                    log.warning("The %s worker stopped (code %s).", queue, worker.returncode)
                    self.failed_at[queue] = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.watcher.join(timeout=2)
        # Jobs are idempotent and are taken up again at the next start, so nobody need wait for one.
        workers = dict(self.workers)
        for worker in workers.values():
            worker.kill()
        for queue, worker in workers.items():
            worker.communicate()
            note_absence(queue, worker.pid)
