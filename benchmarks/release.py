"""Exporting and importing a study of NeuroFace's size, and one of ten times that, with SQLite.

Answers are simulated, and every recording is a copy of one 640 × 480 clip whose key frames are prepared.
Commands are timed from start to end. The job is what the Export page waits for, in a worker that is warm.
An import goes into a study that has the recordings and no work.
"""

import benchmarks.site  # noqa: F401, I001

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from django.core.management import call_command

from annotator.actions.exports import write_export
from annotator.models import Assignment, Study
from annotator.reports.release.choices import Choices
from annotator.vision.recording_files import RecordingFiles
from annotator.vision.stills import ensure_stills
from annotator.vision.synthetic import write_demo_clip
from benchmarks.command import Cost, run_facegold
from benchmarks.figure import Figure
from benchmarks.peers.label_studio import beside, if_installed
from benchmarks.peers.label_studio_files import file_times
from benchmarks.simulated_study import simulated_study
from tests.support.studies import add_recording, make_study

PARTICIPANTS, VIDEOS, FACES = 36, 261, 3306


def _one_clip(folder: Path) -> RecordingFiles:
    write_demo_clip(folder / "clip.mp4", task="OPEN", weak_side=None, weakness=0, seed=0, size=(640, 480))
    files = add_recording(make_study(), folder / "clip.mp4").files
    ensure_stills(files, range(FACES // VIDEOS + 1))
    return files


def _study(clip: RecordingFiles, scale: int, *, with_work: bool) -> Study:
    study = simulated_study(scale * PARTICIPANTS, scale * VIDEOS, scale * FACES * with_work)
    for sha256 in study.recordings.values_list("sha256", flat=True):
        shutil.copytree(clip.folder, study.folder / sha256, copy_function=os.link)
    if not with_work:
        study.assignments.all().delete()
    return study


def _costs(clip: RecordingFiles, folder: Path, scale: int) -> dict[str, Cost]:
    study, target = _study(clip, scale, with_work=True), folder / "set.zip"
    export = ("export", study.pk, "--release", "v1", "--out", target)
    costs = {"freeze": run_facegold("release", "freeze", "v1", "--study", study.pk)}
    if scale == 1:
        costs["export with pictures"] = run_facegold(*export)
    for key in ("csv", "neuroface", "coco", "label_studio") if scale == 1 else ("csv",):
        for _ in range(1 if scale > 1 else 2):
            started = time.perf_counter()
            write_export(study, target, Choices((key,), pictures=False), release=study.releases.get())
        costs[f"export job, {key}"] = Cost(time.perf_counter() - started, 0)
        costs[f"export command, {key}"] = run_facegold(*export, "--format", key, "--no-pictures")
        empty = _study(clip, scale, with_work=False)
        costs[f"import command, {key}"] = run_facegold("import", target, "--study", empty.pk)
        assert empty.assignments.filter(kind=Assignment.Kind.LANDMARKS).count() == scale * FACES
    return costs


def measure() -> Iterator[Figure]:
    call_command("migrate", verbosity=0)
    with tempfile.TemporaryDirectory() as scratch:
        clip = _one_clip(Path(scratch))
        usual = _costs(clip, Path(scratch), 1)
        limits_s = {"export job": 1, "export command": 1, "import command": 3, "export with pictures": 15}
        # The last export was in Label Studio's format.
        peer = if_installed(lambda running: file_times(running, Path(scratch) / "set.zip"))
        peers = {"import command": peer.import_s, "export job": peer.export_s} if peer else {}
        for name, cost in usual.items():
            kind = name.split(",")[0]
            yield Figure(
                f"{FACES} faces: {name}", cost.seconds, "s", limits_s.get(kind), peer=beside(peers.get(kind))
            )
        for name, cost in _costs(clip, Path(scratch), 10).items():
            growth = cost.seconds / usual[name].seconds
            yield Figure(f"Ten times the faces: {name}", growth, "× the time", at_most=10)
            if cost.peak_mb:
                yield Figure(f"  Its peak memory, up from {usual[name].peak_mb:.0f} MB", cost.peak_mb, "MB")
