"""The Celery app, whose one task is to look for jobs."""

import logging
import os
import threading
import time

import django
from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
django.setup()

from annotator.actions.jobs import WAKE_TASK  # noqa: E402
from workers.runner import run_waiting_jobs  # noqa: E402

if settings.CELERY["broker_url"].startswith("sqla"):
    from kombu.transport import sqlalchemy

    # The embedded broker is polled, by default once a second, and it takes no option to change that.
    sqlalchemy.Transport.polling_interval = 0.1

app = Celery("facegold", changes=settings.CELERY)
busy = threading.Lock()
_last_busy = time.monotonic()


def idle_s() -> float:
    return time.monotonic() - _last_busy


@signals.setup_logging.connect
def keep_our_log(**_: object) -> None:
    """With a receiver here, Celery adds no handlers, which would print whole exceptions."""
    logging.captureWarnings(True)


@app.task(name=WAKE_TASK)
def wake(queue: str) -> None:
    global _last_busy
    with busy:
        close_old_connections()
        run_waiting_jobs(queue)
        _last_busy = time.monotonic()
