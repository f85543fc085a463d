"""python -m benchmarks.page_times: `fill` the database that the environment names, or `time` its reads."""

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


def _commands(study_id: object) -> dict[str, float]:
    from benchmarks.command import run_facegold

    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "release list": ("--study", study_id),
            "release check": ("--study", study_id),
            "release compare": ("v1", "v2", "--study", study_id),
            "export": (study_id, "--format", "csv", "--no-pictures", "--out", folder),
        }
        return {name: run_facegold(*name.split(), *rest).seconds for name, rest in commands.items()}


@main.command()
def time() -> None:
    from annotator.models import Study
    from benchmarks.page_reads import DOWNLOADS, answered_reads, routes_without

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
    skipped = routes_without(study, {read["route"] for read in reads.values()})
    commands = _commands(study.pk)
    print(json.dumps({"reads": reads, "skipped": skipped, "commands": commands}))


if __name__ == "__main__":
    main()
