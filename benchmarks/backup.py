"""Backing up, verifying, restoring and moving a study of NeuroFace's size, and one of ten times that.

Answers are simulated. Each recording has an original of its own, padded to half a megabyte, and a still for
each key frame. Commands are timed from start to end, on one disk, with the files in the system's cache.
"""

import benchmarks.site  # noqa: F401, I001

import hashlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from annotator.formats.data_folders import DATABASE, stored_files
from annotator.management.database import migrate
from annotator.models import Recording
from annotator.vision.stills import ensure_stills
from benchmarks.figure import Figure, Peer
from benchmarks.release import FACES, PARTICIPANTS, VIDEOS
from benchmarks.simulated_study import simulated_study
from tests.support.labs import Lab
from tests.support.services import running_postgres
from tests.support.studies import add_recording, make_study

PADDING_BYTES = 500_000


def fill(scale: int) -> None:
    """Run in a process whose data folder is empty."""
    migrate()
    frames = FACES // VIDEOS + 1
    clip = add_recording(make_study(), frames=frames).files
    ensure_stills(clip, range(frames))
    study = simulated_study(scale * PARTICIPANTS, scale * VIDEOS, scale * FACES)
    recordings = list(study.recordings.all())
    for recording in recordings:
        content = clip.original.read_bytes() + os.urandom(PADDING_BYTES)
        recording.sha256 = hashlib.sha256(content).hexdigest()
        shutil.copytree(clip.folder, recording.files.folder)
        recording.files.original.write_bytes(content)
    Recording.objects.bulk_update(recordings, ["sha256"], batch_size=500)


def _seconds(lab: Lab, *arguments: object) -> float:
    os.sync()
    started = time.perf_counter()
    lab.run(*arguments)
    return time.perf_counter() - started


def _plain_copy_s(source: Path, target: Path) -> float:
    os.sync()
    started = time.perf_counter()
    subprocess.run(["cp", "-r", source, target], check=True)
    os.sync()
    seconds = time.perf_counter() - started
    shutil.rmtree(target)
    return seconds


def _timings(lab: Lab, folder: Path) -> Iterator[tuple[str, float]]:
    place, copy = folder / "backups", folder / "copy"
    yield "verify the data folder", _seconds(lab, "verify")
    yield "first backup", _seconds(lab, "backup", place)
    yield "next backup", _seconds(lab, "backup", place)
    yield "verify the backup", _seconds(lab, "verify", place)
    yield "restore into an empty place", _seconds(Lab(copy, None), "restore", place)
    shutil.rmtree(copy)
    with running_postgres() as postgres:
        moved = Lab(lab.folder, None, postgres.new_database())
        yield "move into PostgreSQL, files staying", _seconds(moved, "move")
        yield "verify the data folder, on PostgreSQL", _seconds(moved, "verify")
        yield "next backup, from PostgreSQL", _seconds(moved, "backup", place)
        empty = Lab(copy, None, postgres.new_database())
        yield "restore into an empty PostgreSQL", _seconds(empty, "restore", place)


def measure() -> Iterator[Figure]:
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            lab, study = Lab(Path(scratch) / "data", None), f"{scale * VIDEOS} recordings"
            lab.python(f"from benchmarks.backup import fill; fill({scale})")
            sizes = [stamp.size for stamp in stored_files(lab.folder).values()]
            yield Figure(f"{study}: {len(sizes)} files", sum(sizes) / 1e6, "MB")
            yield Figure(f"{study}: the database", (lab.folder / DATABASE).stat().st_size / 1e6, "MB")
            plain = Peer("cp -r, which checks nothing", _plain_copy_s(lab.folder, Path(scratch) / "copy"))
            for name, seconds in _timings(lab, Path(scratch)):
                yield Figure(f"{study}: {name}", seconds, "s", peer=plain if name == "first backup" else None)
