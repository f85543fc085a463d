import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from uuid import UUID

from django.db import connection, transaction

from annotator.models import Recording, Study

_writing = threading.Lock()


@contextmanager
def transaction_in_turn() -> Iterator[None]:
    """For frequent writes. A thread that finds SQLite locked sleeps ever longer; here it queues instead."""
    with ExitStack() as turn:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            turn.enter_context(_writing)
        with transaction.atomic():
            transaction.on_commit(turn.close)  # Before whatever else waits for the commit.
            yield


def lock_study(study: Study) -> None:
    """Make changes to one study's structure take turns, and reread it. Saving answers does not wait."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))


def lock_recordings(recording_ids: Collection[UUID]) -> None:
    """Make submissions and reviews of one recording take turns. Take it before any assignment's lock."""
    if connection.features.has_select_for_update:  # Else a transaction has the whole database.
        list(Recording.objects.filter(pk__in=recording_ids).select_for_update(no_key=True).values_list("pk"))
