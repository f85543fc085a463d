"""The state of the whole installation: queues, workers and disk. It names no study and no file."""

import shutil
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, Min
from django.utils import timezone

from annotator.models import Job

SCHEDULER = "scheduler"
SILENT_AFTER_S = 30
LOW_DISK_BYTES = 5 * 1024**3


class Process(NamedTuple):
    role: str
    host: str
    pid: str


@dataclass(frozen=True)
class Queue:
    name: str
    workers: int
    waiting: int
    running: int
    failed: int
    longest_wait_s: float | None

    @property
    def is_stuck(self) -> bool:
        return not self.running and (self.longest_wait_s or 0) > SILENT_AFTER_S


class Disk(NamedTuple):
    total_bytes: int
    free_bytes: int

    @property
    def used_bytes(self) -> int:
        return self.total_bytes - self.free_bytes

    @property
    def is_low(self) -> bool:
        return self.free_bytes < LOW_DISK_BYTES


def presence_folder() -> Path:
    return settings.DATA_DIR / "alive"


def living_processes() -> Iterator[Process]:
    for file in sorted(presence_folder().glob("*@*@*")):
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime < SILENT_AFTER_S:
                yield Process(*file.name.split("@", 2))


def queues(kinds_by_queue: Mapping[str, Collection[Job.Kind]], alive: list[Process]) -> Iterator[Queue]:
    unfinished = Job.objects.filter(state__in=[*Job.UNDER_WAY, Job.State.FAILED]).order_by()
    rows = list(unfinished.values("kind", "state").annotate(count=Count("pk"), since=Min("created_at")))
    for name, kinds in kinds_by_queue.items():
        waiting, running, failed = (
            [row for row in rows if row["kind"] in kinds and row["state"] == state]
            for state in (Job.State.QUEUED, Job.State.RUNNING, Job.State.FAILED)
        )
        yield Queue(
            name,
            workers=sum(process.role == name for process in alive),
            waiting=sum(row["count"] for row in waiting),
            running=sum(row["count"] for row in running),
            failed=sum(row["count"] for row in failed),
            longest_wait_s=max(
                ((timezone.now() - row["since"]).total_seconds() for row in waiting), default=None
            ),
        )


def disk() -> Disk:
    usage = shutil.disk_usage(settings.DATA_DIR)
    # Without the blocks that are reserved for root, which facegold cannot use.
    return Disk(usage.used + usage.free, usage.free)
