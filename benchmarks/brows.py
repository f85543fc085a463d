"""The eyebrow detector against people's labels, on video, and on an hour's track.

Each of the five signers is left out in turn: weights and thresholds, the baseline's too, are fitted on the
other four, and the counts are pooled. Events of classes A to C count. The hour is a simulated track at 30
frames a second with 2000 events.
"""

import benchmarks.site  # noqa: F401, I001

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from annotator.core.brows.detector import METHODS, suggest
from annotator.core.brows.refit import Participant
from annotator.core.brows.weights import Weights
from annotator.core.intervals import FROWN, RAISE, SURE_GRADES, Interval
from annotator.core.intervals_agreement import Counts, compare_suggestions, matches, summarise_suggestions
from annotator.formats.interval_files import read_marks
from benchmarks.command import run_facegold
from benchmarks.figure import SHARED, Figure, Peer
from fitting.brows import fit_all, labelled_signers
from tests.support import tracks
from tests.support.engines import mesh_folder, using_models

# Model-labelled.
FROWNS = {"d3": [(112, 170), (232, 270)], "d10": [(336, 336)]}
BROW_TASK_SEEDS = range(900, 906)


def _counts(method: str, signer: Participant, weights: Weights) -> list[Counts]:
    found = suggest([one.features for one in signer], method, weights)
    return [
        compare_suggestions(made.segments, one.intervals, one.features.times_s)
        for one, made in zip(signer, found, strict=True)
    ]


def on_signers() -> Iterator[Figure]:
    signers = [list(videos.values()) for videos in labelled_signers().values()]
    fitted = [fit_all([other for other in signers if other is not signer]) for signer in signers]

    def scores(method: str) -> tuple[float, float, float]:
        counts = [one for own in map(partial(_counts, method), signers, fitted) for one in own]
        summary = summarise_suggestions(counts, [str(k) for k, signer in enumerate(signers) for _ in signer])
        loose = summary["classes"]["ABC"]
        return summary["f1"]["value"], loose["precision"], loose["recall"]

    targets = {"strict F1": 0.6, "precision by any overlap": 0.8, "recall by any overlap": 0.85}
    for (what, target), ours, published in zip(targets.items(), *map(scores, METHODS), strict=True):
        peer = Peer("Rauzy and Goujon", published)
        yield Figure(f"Brows, signer left out: {what}", ours, "", at_least=target, peer=peer)


def _sure_events(result: Path, label: str) -> list[Interval]:
    marks = read_marks(result).marks
    return [
        Interval(*m.frames, label) for m in marks if m.frames and m.text == label and m.grade in SURE_GRADES
    ]


def on_video(folder: Path) -> Iterator[Figure]:
    clips = dict(tracks.write_brow_task(folder, seed) for seed in BROW_TASK_SEEDS)
    run_facegold(
        "brows", *clips, *(SHARED / "data/videos" / f"{name}.mp4" for name in FROWNS), "--out", folder
    )
    found = sum(
        any(
            one.start_frame <= last and first <= one.end_frame
            for one in _sure_events(folder / f"{name}.csv", FROWN)
        )
        for name, spans in FROWNS.items()
        for first, last in spans
    )
    yield Figure("Of three frowns on real video, found", found, "", at_least=3)
    errors, false = [], 0
    for clip, spans in clips.items():
        true, made = (
            [Interval(first, last, RAISE) for first, last in spans],
            _sure_events(clip.with_suffix(".csv"), RAISE),
        )
        pairs = matches(made, true)
        false += len(made) - len(pairs) + len(_sure_events(clip.with_suffix(".csv"), FROWN))
        errors += [
            max(abs(made[i].start_frame - true[j].start_frame), abs(made[i].end_frame - true[j].end_frame))
            for i, j in pairs
        ]
    yield Figure("Of 30 raises in six demo BROW clips, found", len(errors), "", at_least=30)
    yield Figure("Their worst edge is off by", max(errors), "frames", at_most=3)
    yield Figure("False events in those clips", false, "", at_most=0)


def on_an_hour(folder: Path) -> Iterator[Figure]:
    times_s = tracks.clock(3600, 30)
    events = [(at, at + 0.8, RAISE, "both") for at in np.arange(0.5, 3599, 1.8)]
    points = tracks.moving_face(times_s, events, pitch=0.1 * np.sin(times_s[:-1]))
    started = time.perf_counter()
    suggest([tracks.features(times_s, points)])
    yield Figure("An hour's track is analysed", time.perf_counter() - started, "s", at_most=3)
    (folder / "hour.csv").write_text(tracks.openface_text(times_s, points))
    cost = run_facegold("brows", folder / "hour.csv", "--out", folder / "out")
    yield Figure("facegold brows on that hour as an OpenFace file", cost.seconds, "s", at_most=3)


def measure() -> Iterator[Figure]:
    yield from on_signers()
    with using_models(mesh_folder()), tempfile.TemporaryDirectory() as folder:
        yield from on_video(Path(folder))
        yield from on_an_hour(Path(folder))
