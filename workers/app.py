"""The Celery app: `celery -A workers.app worker --pool solo --queues QUEUE`."""

import os

import django
from celery import Celery
from django.conf import settings
from django.db import close_old_connections
from kombu.transport import sqlalchemy

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
django.setup()

from annotator.actions.jobs import WAKE_TASK  # noqa: E402
from workers.runner import run_waiting_jobs  # noqa: E402

# The embedded broker is polled, by default once a second, and it takes no option to change that.
sqlalchemy.Transport.polling_interval = 0.1

app = Celery("facegold", changes=settings.CELERY)


@app.task(name=WAKE_TASK)
def wake(queue: str) -> None:
    close_old_connections()
    run_waiting_jobs(queue)
