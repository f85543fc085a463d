"""Every page and API read, as each role that may see it, each write, and the commands that work on a study.

On a simulated study of NeuroFace's size and one of ten times that, in SQLite and in a private PostgreSQL.
A read is timed inside the process, through all middleware and to its last byte: the median of three after a
first one, or the one repeat of a read that takes long. A route counts by its slowest role and query string.
Files that hold a whole study are listed apart, without the target. A write is timed without its commit and
without the jobs that it queues; those for ticked rows change 50. Commands are timed from start to end. Other
groups time import, backup, verify, restore, move, train and the bias report.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

import benchmarks.site  # noqa: F401
from benchmarks.figure import Figure
from tests.support.server import separate_environment
from tests.support.services import run_sql, running_postgres

TARGET_MS = 200
SIZES = {"NeuroFace size": (36, 261, 3306), "ten times NeuroFace": (360, 2610, 33_060)}
SLOW_WRITE_MS = 500
SLOWEST_SHOWN = 3


def _start(environment: dict[str, str], *arguments: object) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "benchmarks.page_times", *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)


def _output(process: subprocess.Popen[bytes]) -> bytes:
    output, _ = process.communicate()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return output


def _figures(name: str, found: dict[str, Any], smaller: dict[str, Any] | None) -> Iterator[Figure]:
    reads = sorted(found["reads"].items(), key=lambda read: read[1]["ms"])
    slowest = {read["route"]: (read["ms"], label) for label, read in reads if not read["is_download"]}
    ranked = sorted(slowest.values(), reverse=True)
    missed = sum(ms > TARGET_MS for ms, _ in ranked)
    yield Figure(f"{name}: routes timed, in {len(reads)} reads", len(ranked), "routes")
    yield Figure(f"{name}: the median route", median(ms for ms, _ in ranked), "ms", at_most=TARGET_MS)
    yield Figure(f"{name}: routes over {TARGET_MS} ms", missed, "routes", at_most=0)
    for ms, label in ranked[: max(missed, SLOWEST_SHOWN)]:
        yield Figure(f"{name}: {label}", ms, "ms", at_most=TARGET_MS)
    if smaller:
        grown = {
            label: more
            for label, read in reads
            if not read["is_download"] and (more := read["queries"] - smaller["reads"][label]["queries"]) > 0
        }
        yield Figure(f"{name}: reads whose queries grow", len(grown), "reads", at_most=0)
        for label, more in grown.items():
            yield Figure(f"{name}: {label}", more, "more queries", at_most=0)
    for label, read in reads:
        if read["is_download"] and read["ms"] > TARGET_MS:
            yield Figure(f"{name}: {label}, a whole file", read["ms"], "ms")
    writes = sorted(((write["ms"], label) for label, write in found["writes"].items()), reverse=True)
    yield Figure(f"{name}: the median of {len(writes)} writes", median(ms for ms, _ in writes), "ms")
    for ms, label in writes:
        if ms > SLOW_WRITE_MS:
            yield Figure(f"{name}: writing, {label}", ms, "ms")
    for command, seconds in found["commands"].items():
        yield Figure(f"{name}: facegold {command}", seconds, "s")


def measure() -> Iterator[Figure]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(running_postgres())
        found: dict[str, dict[str, Any]] = {}
        for size, counts in SIZES.items():
            url = postgres.new_database()
            places = {
                "SQLite": separate_environment(scratch / f"sqlite{counts[0]}"),
                "PostgreSQL": separate_environment(scratch / f"postgres{counts[0]}") | {"DATABASE_URL": url},
            }
            # Both are filled at once, and then timed one after the other.
            for process in [stack.enter_context(_start(one, "fill", *counts)) for one in places.values()]:
                _output(process)
            run_sql(url, "VACUUM ANALYZE")  # As PostgreSQL soon does by itself.
            for database, environment in places.items():
                smaller = found.get(database)
                found[database] = json.loads(_output(_start(environment, "time")))
                yield from _figures(f"{database}, {size}", found[database], smaller)
    print("Not timed:", ", ".join(found["SQLite"]["skipped"]))
    yield Figure("Routes not timed", len(found["SQLite"]["skipped"]), "routes")
