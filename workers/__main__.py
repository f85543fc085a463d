"""One worker under `facegold serve`: python -m workers QUEUE."""

import os
import sys
import threading
import warnings


def exit_with_the_server() -> None:
    # The server holds our standard input open, so it closes however the server ends, kill -9 included.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main(queue: str) -> None:
    threading.Thread(target=exit_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # People waiting for a page come before background work.
    from celery.exceptions import SecurityWarning

    from workers.app import app

    # Celery's advice to pass --uid when running as root cannot be followed from `facegold serve`.
    warnings.simplefilter("ignore", SecurityWarning)
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.worker_main(
        ["--quiet", "worker", "--pool=solo", f"--queues={queue}", f"--hostname={queue}@%h", *quiet]
    )


main(sys.argv[1])
