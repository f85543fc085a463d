"""Database connections that the embedded server's threads share, one request at a time.

Django keeps one for each thread, and SQLite gives each its own schema, statements and pages: up to 4 MB.
"""

import threading
import time
from typing import Any

from django.core.signals import request_finished, request_started
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper


class SharedConnections:
    def __init__(self) -> None:
        self.idle: list[tuple[float, BaseDatabaseWrapper]] = []
        self.lock, self.lent = threading.Lock(), threading.local()
        # After Django's own receivers, which close a connection that is old or broken.
        request_started.connect(self.lend)
        request_finished.connect(self.take_back)

    def lend(self, **_: Any) -> None:
        with self.lock:
            own = self.idle.pop()[1] if self.idle else None
        if own is None:
            own = connections.create_connection(DEFAULT_DB_ALIAS)
            own.inc_thread_sharing()
        connections[DEFAULT_DB_ALIAS] = self.lent.connection = own

    def take_back(self, **_: Any) -> None:
        # Django signals the end whenever a response is closed, which may be twice.
        if own := vars(self.lent).pop("connection", None):
            del connections[DEFAULT_DB_ALIAS]
            with self.lock:
                self.idle.append((time.monotonic(), own))

    def close(self, idle_for_s: float) -> None:
        with self.lock:
            while self.idle and time.monotonic() - self.idle[0][0] >= idle_for_s:
                self.idle.pop(0)[1].close()
