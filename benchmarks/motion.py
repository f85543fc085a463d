"""Repetitions and kinematics against known truth, with seeds that no tuning has used.

Each recording is by chance at full, half or quarter amplitude, slow, one-sided, tiring, with held peaks, a
false start, or up to two repetitions more or fewer than asked. A simulated track has the true points on a
head that turns by up to 10° about each axis, with noise. A clip is the demo's warped portrait, read by the
tracker. The time is that of the whole job for a 30-second recording, to its stored proposals.
"""

import benchmarks.site  # noqa: F401, I001

import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management import call_command

from annotator.actions.motion import analyse_recording
from annotator.core.geometry import Floats
from annotator.core.motion.analysis import analyse
from annotator.core.motion.signals import steadied
from annotator.vision.decoding import open_media
from annotator.vision.labelling import track_of
from annotator.vision.synthetic import TASKS, write_demo_clip
from benchmarks.figure import Figure
from tests.support.engines import mesh_folder, using_models
from tests.support.performances import performed, tracked, write_clip
from tests.support.studies import add_recording, make_study

TRACK_SEEDS, CLIP_SEEDS = range(5000, 5040), range(6000, 6008)


def _through_the_tracker(truth: Any, seed: int) -> Floats:
    with (
        tempfile.TemporaryDirectory() as folder,
        open_media(write_clip(truth, Path(folder, "a.mp4"), seed)) as media,
    ):
        track = track_of(media.frames(), Path(folder, "track.npy"), None)
        return np.dstack([track.points, track.depth]).astype(np.float64)


def _accuracy(name: str, points_of: Callable[[Any, int], Floats], seeds: Iterable[int]) -> Iterator[Figure]:
    counts, wrong_but_sure, peaks, ranges, sides = [], [], [], [], []
    for task, seed in ((task, seed) for task in TASKS for seed in seeds):
        truth = performed(task, seed)
        face = steadied(points_of(truth, seed))
        found = analyse(face.points, truth.times_s, task, truth.asked, loudness=truth.loudness)
        counts.append(len(found.repetitions) == len(truth.peaks))
        wrong_but_sure.append(not counts[-1] and not found.doubts)
        if counts[-1] and found.summary:
            pairs = zip(found.repetitions, truth.peaks, strict=True)
            peaks += [first - 2 <= one.peak <= last + 2 for one, (first, last) in pairs]
            ranges.append(100 * (found.summary["range_of_motion"] / truth.range_of_motion - 1))
            sides += [found.summary["weak_side"] == (truth.weak_side or "")]
    name = f"{len(counts)} {name}"
    yield Figure(f"{name}: the right number of repetitions", 100 * statistics.fmean(counts), "%", at_least=95)
    yield Figure(f"{name}: a wrong number without a doubt", 100 * statistics.fmean(wrong_but_sure), "%")
    yield Figure(f"{name}: peaks within 2 frames", 100 * statistics.fmean(peaks), "%", at_least=95)
    yield Figure(f"{name}: the weak side, or none, named", 100 * statistics.fmean(sides), "%", at_least=95)
    yield Figure(f"{name}: range of motion, median error", float(np.median(np.abs(ranges))), "%", at_most=5)
    yield Figure(f"{name}: range of motion, mean signed error", statistics.fmean(ranges), "%")
    yield Figure(
        f"{name}: range of motion within 5%", 100 * float(np.mean(np.abs(ranges) <= 5)), "%", at_least=95
    )


def _speed() -> Iterator[Figure]:
    call_command("migrate", verbosity=0)
    for task, repetitions in (("OPEN", 18), ("BBP", 15)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "a.mp4")
            write_demo_clip(
                path, task=task, weak_side=None, weakness=0, seed=0, repetitions=repetitions, fps=50
            )
            recording = add_recording(make_study(), path, task=task)
        seconds = []
        for _ in range(7):
            started = time.perf_counter()
            analyse_recording(recording, asked=True)
            seconds.append(time.perf_counter() - started)
        name = f"Proposals, checks and kinematics for {recording.duration_s:.0f} s of {task} at 50 frames/s"
        yield Figure(name, 1000 * statistics.median(seconds), "ms", at_most=100)


def measure() -> Iterator[Figure]:
    yield from _accuracy("simulated tracks", tracked, TRACK_SEEDS)
    with using_models(mesh_folder()):
        yield from _accuracy("clips", _through_the_tracker, CLIP_SEEDS)
        yield from _speed()
