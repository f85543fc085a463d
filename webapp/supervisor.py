"""Keeping a worker alive for each queue, and sweeping up lost jobs."""

import logging
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from datetime import timedelta

from django.conf import settings
from django.db import connection

from annotator.actions.jobs import QUEUES, sweep_jobs, wake
from webapp.sweeper import keep_sweeping

log = logging.getLogger(__name__)


def start_worker(queue: str) -> subprocess.Popen[bytes]:
    # In a session of its own, so that Ctrl-C reaches the server alone, which then stops it.
    command = [sys.executable, "-P", "-m", "workers", queue]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, start_new_session=True)


def forget_delivered_messages() -> None:
    """The embedded broker marks a message as delivered and never deletes it."""
    if settings.EMBEDDED_BROKER.exists():
        with closing(sqlite3.connect(settings.EMBEDDED_BROKER)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")


class Supervisor:
    def __enter__(self) -> None:
        for queue in QUEUES:
            # Creates the embedded broker's tables and queues, which workers starting together would race for.
            with suppress(Exception):
                wake(queue)
        if connection.vendor == "sqlite":
            # This server has the data folder to itself, so nothing can still be running.
            sweep_jobs(lost_after=timedelta(0))
        self.workers = {queue: start_worker(queue) for queue in QUEUES}
        self.stopping = threading.Event()
        chores = (self.replace_stopped_workers, forget_delivered_messages)
        self.watcher = threading.Thread(target=keep_sweeping, args=(self.stopping, *chores), daemon=True)
        self.watcher.start()

    def replace_stopped_workers(self) -> None:
        for queue, worker in self.workers.items():
            if worker.poll() is not None:
                log.warning("The %s worker stopped (code %s); starting another.", queue, worker.returncode)
                self.workers[queue] = start_worker(queue)

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.watcher.join(timeout=2)
        # Jobs are idempotent and are taken up again at the next start, so nobody need wait for one.
        for worker in self.workers.values():
            worker.kill()
        for worker in self.workers.values():
            worker.communicate()
