"""Processes that do the embedded server's `aside` work, and leave when there has been none for a while.

matplotlib, OpenCV, PyAV and SciPy would more than double the web process, and Python never unloads a library.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Any, Self, cast

import django
from django.db import close_old_connections

from annotator.core import aside
from annotator.core.errors import BadInput

AT_ONCE = 3
log = logging.getLogger("webapp.assistants")


class Assistant:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "webapp.assistants"]
        # In a group of its own, like a worker. It ends with its input, and so with the server.
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
        )
        self.used_at = time.monotonic()

    def ask(self, request: bytes) -> Any:
        requests, replies = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        try:
            requests.write(request)
            requests.flush()
            reply = pickle.load(replies)
        except BaseException:
            self.stop()
            raise
        self.used_at = time.monotonic()
        return reply

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()


class Assistants:
    def __init__(self) -> None:
        self.idle: list[Assistant] = []
        self.lock, self.turns = threading.Lock(), threading.Semaphore(AT_ONCE)

    def __enter__(self) -> Self:
        aside.elsewhere = self.run
        return self

    def __exit__(self, *_: object) -> None:
        aside.elsewhere = None
        self.dismiss(idle_for_s=0)

    def run(self, work: Callable[..., Any], *arguments: Any) -> Any:
        request = pickle.dumps((work, arguments))
        with self.turns:
            self.dismiss(idle_for_s=float("inf"))
            with self.lock:
                # The last one used has its libraries loaded, and the others can then leave.
                assistant = self.idle.pop() if self.idle else Assistant()
            result, error = assistant.ask(request)
            with self.lock:
                self.idle.append(assistant)
        if error:
            raise error
        return result

    def dismiss(self, idle_for_s: float) -> None:
        """Those too that something else has ended."""
        with self.lock:
            for one in list(self.idle):
                if one.process.poll() is not None or time.monotonic() - one.used_at >= idle_for_s:
                    self.idle.remove(one)
                    one.stop()


def _outcome(work: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    close_old_connections()
    try:
        return work(*arguments), None
    except Exception as error:
        if not isinstance(error, BadInput):
            log.exception("Work for a request failed.")  # Its traceback does not pickle.
        return None, error


def main() -> None:
    # Whatever a library prints must not get among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    django.setup()
    while sys.stdin.buffer.peek(1):  # type: ignore[attr-defined]
        replies.write(pickle.dumps(_outcome(*pickle.load(sys.stdin.buffer))))
        replies.flush()


if __name__ == "__main__":
    main()
