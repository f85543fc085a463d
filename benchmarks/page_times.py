"""python -m benchmarks.page_times: `fill` the database that the environment names, or `time` its routes."""

import json
import logging
import os
import tempfile
from statistics import median
from typing import Any

import click
import django

LONG_MS = 400


@click.group()
def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    logging.disable(logging.WARNING)  # Each refusal would be logged.


@main.command()
@click.argument("counts", type=int, nargs=3)
def fill(counts: tuple[int, int, int]) -> None:
    from django.core.management import call_command

    from benchmarks.pages_study import busy_study

    call_command("migrate", verbosity=0)
    busy_study(*counts)


def _commands(study_id: object, username: str) -> dict[str, float]:
    from benchmarks.command import run_facegold

    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "release list": ("--study", study_id),
            "release check": ("--study", study_id),
            "release compare": ("v1", "v2", "--study", study_id),
            "release freeze": ("v4", "--study", study_id),
            "link": (username, "--address", "http://127.0.0.1:8000"),
            "export": (study_id, "--format", "csv", "--no-pictures", "--out", folder),
        }
        return {name: run_facegold(*name.split(), *rest).seconds for name, rest in commands.items()}


@main.command()
def time() -> None:
    from annotator.models import Study
    from benchmarks.page_reads import DOWNLOADS, answered_reads
    from benchmarks.page_writes import timed_writes
    from tests.support.routes import named_routes

    study = Study.objects.earliest("created_at")
    reads: dict[str, dict[str, Any]] = {}
    for read, first in answered_reads(study):
        costs = [read.cost() for _ in range(1 if first.ms > LONG_MS else 3)]
        reads[read.label] = {
            "route": read.route,
            "is_download": read.route in DOWNLOADS,
            "ms": median(cost.ms for cost in costs),
            "queries": costs[-1].queries,
        }
    commands = _commands(study.pk, study.members.get(number=1).user.username)
    writes = {
        write.label: {"route": write.route, "ms": cost.ms} for write, cost in timed_writes(study, LONG_MS)
    }
    timed = {one["route"] for one in (*reads.values(), *writes.values())}
    skipped = sorted({name for name, _ in named_routes()} - timed)
    print(json.dumps({"reads": reads, "writes": writes, "skipped": skipped, "commands": commands}))


if __name__ == "__main__":
    main()
