"""The log at a million entries, and a withdrawal from a study ten times NeuroFace's size.

The entries are simulated: a year of twenty people, mostly views and submissions. Pages are timed five times.
"""

import benchmarks.site  # noqa: F401, I001

import itertools
import random
import statistics
import time
import timeit
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from annotator.actions.withdrawals import finish_erasures
from annotator.models import AuditEvent, Member, Study
from benchmarks.figure import Figure
from benchmarks.simulated_study import simulated_study
from tests.support.custody import withdraw
from tests.support.studies import admin_of, client_for, make_member

ENTRIES = 1_000_000
SHARES = {"view": 50, "work": 40, "sign_in": 5, "change": 4.9, "export": 0.1}


@transaction.atomic
def _fill_log(study: Study, people: list[Member]) -> None:
    rng, start = random.Random(0), timezone.now() - timedelta(days=365)
    recordings = [str(pk) for pk in study.recordings.values_list("pk", flat=True)]

    def entry(number: int, kind: str) -> AuditEvent:
        at, user = start + timedelta(days=365) * number / ENTRIES, rng.choice(people).user_id
        study_id, subject = (None, str(user)) if kind == "sign_in" else (study.pk, rng.choice(recordings))
        return AuditEvent(at=at, user_id=user, kind=kind, action=kind, study_id=study_id, subject=subject)

    entries = itertools.starmap(entry, enumerate(rng.choices(list(SHARES), list(SHARES.values()), k=ENTRIES)))
    while batch := list(itertools.islice(entries, 10_000)):
        AuditEvent.objects.bulk_create(batch)


def measure() -> Iterator[Figure]:
    call_command("migrate", verbosity=0)
    study = simulated_study(360, 2610, 33_060)
    people = [make_member(study, "annotator") for _ in range(20)]
    _fill_log(study, people)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # As autovacuum would have by then.
    client, log = client_for(admin_of(study)), f"/studies/{study.pk}/log"

    def median_ms(path: str, query: dict[str, object]) -> float:
        assert client.get(path, query).status_code == 200
        return 1000 * statistics.median(timeit.repeat(partial(client.get, path, query), number=1, repeat=5))

    day = f"{timezone.now() - timedelta(days=300):%Y-%m-%d}"
    choices: list[list[dict[str, object]]] = [
        [{}, {"person": people[0].pk}],
        [{"kind": kind} for kind in ("", "view", "export", "sign_in", "erasure")],
        [{}, {"first_day": day, "last_day": day}, {"before": ENTRIES // 10}],
    ]
    slowest = max(median_ms(f"{log}/", a | b | c) for a, b, c in itertools.product(*choices))
    yield Figure(
        "A page of the log at a million entries, the slowest of 30 mixes of filters", slowest, "ms", 200
    )
    began = time.perf_counter()
    lines = sum(piece.count(b"\n") for piece in client.get(f"{log}.csv").streaming_content)
    assert lines > ENTRIES
    yield Figure("Downloading those million entries", time.perf_counter() - began, "s")

    participant = study.participants.earliest("code")
    preview = median_ms(f"/participants/{participant.pk}/withdraw/", {})
    yield Figure("What a withdrawal will erase, one of 360 participants", preview, "ms", 200)
    yield Figure("Withdrawing them", timeit.timeit(partial(withdraw, participant), number=1), "s")
    yield Figure(
        "Rewriting the database afterwards, with that log", timeit.timeit(finish_erasures, number=1), "s"
    )
