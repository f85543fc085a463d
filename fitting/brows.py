"""Fits annotator/core/brows/weights.json."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.core.brows import paper
from annotator.core.brows.detector import suggest_as_published
from annotator.core.brows.events import SURE_FROM
from annotator.core.brows.refit import Labelled, Participant, fit
from annotator.core.brows.signals import MAD_TO_SD, MEASURES
from annotator.core.brows.weights import FILE, Function, PaperFunction, Weights
from annotator.core.intervals import FROWN, LABELS, RAISE, Interval
from annotator.core.intervals_agreement import matches
from annotator.formats.brow_weights import write_weights
from annotator.formats.tables import read_table
from annotator.formats.tracker_files import read_tracker_file

SIGNERS = Path(__file__).resolve().parents[2] / "shared" / "data" / "brows"


def function(noise: float, **measures: float) -> Function:
    return Function(dict.fromkeys(MEASURES, 0.0) | measures, pitch=0, noise=noise, edge=0.3)


# Where fitting starts, and what stays for a source or a label that has too few labelled events.
# The mesh's eye corners sink as the lids close, by 0.4 of the lids' way, which would read as a raise.
UNFITTED = Weights(
    {
        "mesh": {
            RAISE: function(0.9, height=1, eye_opening=0.4, furrows=-0.7),
            FROWN: function(1.1, height=-0.3, eye_opening=-0.12, inward=0.5, furrows=3.5),
        },
        "openface": {RAISE: function(1.2, height=1), FROWN: function(1.2, height=-0.5, inward=1)},
        "points": {
            RAISE: function(1.2, height=1, eye_opening=0.2),
            FROWN: function(1.2, height=-0.5, eye_opening=-0.1, inward=1),
        },
        "action_units": {RAISE: function(1.2, height=4), FROWN: function(1.2, inward=4)},
    },
    paper={},
)


def labelled_signers(folder: Path = SIGNERS) -> dict[str, dict[str, Labelled]]:
    """By signer, then by video."""
    rows = defaultdict(list)
    for row in read_table(folder / "labels.csv", ("video", "label", "start_frame", "end_frame")).rows:
        rows[row.text("video")].append(row)
    signers: dict[str, dict[str, Labelled]] = defaultdict(dict)
    for video in read_table(folder / "videos.csv", ("video", "signer")).rows:
        name = video.text("video")
        features = read_tracker_file(folder / "tracks" / f"{name}.csv").features
        intervals = [
            Interval(
                int(row.text("start_frame")),
                min(int(row.text("end_frame")), len(features) - 1),
                row.text("label"),
            )
            for row in rows[name]
        ]
        signers[video.text("signer")][name] = Labelled(features, intervals)
    return dict(sorted(signers.items()))


def paper_function(recordings: Sequence[Labelled], label: str) -> PaperFunction:
    """Each residual, over its spread at rest, weighs as much as it shifts in the labelled events."""
    residuals = np.vstack([paper.residuals(one.features, one.signals.usable) for one in recordings])
    usable = np.concatenate([one.signals.usable for one in recordings])
    inside = {name: np.concatenate([one.frames_of(name) for one in recordings]) for name in LABELS}
    at_rest = residuals[usable & ~inside[RAISE] & ~inside[FROWN]]
    spread = MAD_TO_SD * np.median(abs(at_rest - np.median(at_rest, axis=0)), axis=0)
    shift = (residuals[usable & inside[label]].mean(axis=0) - at_rest.mean(axis=0)) / spread
    return PaperFunction((shift / np.linalg.norm(shift) / spread).round(4).tolist(), noise=1)


def fit_paper(recordings: Sequence[Labelled]) -> dict[str, PaperFunction]:
    """The paper gives no class limits, so the noise level is the one with the best strict F1."""
    functions = {label: paper_function(recordings, label) for label in LABELS}

    def with_noise(noise: float) -> dict[str, PaperFunction]:
        return {label: replace(one, noise=round(noise, 3)) for label, one in functions.items()}

    def f1(noise: float) -> float:
        matched = events = 0
        for one in recordings:
            segments = suggest_as_published(one.features, with_noise(noise)).segments
            sure = [segment for segment in segments if segment.score >= SURE_FROM]
            matched += 2 * len(matches(sure, one.intervals))
            events += len(sure) + len(one.intervals)
        return matched / events

    return with_noise(max(np.geomspace(0.5, 8, 9).tolist(), key=f1))


def fit_all(participants: Sequence[Participant]) -> Weights:
    return replace(
        fit(participants, UNFITTED), paper=fit_paper([one for each in participants for one in each])
    )


def main() -> None:
    weights = fit_all([list(videos.values()) for videos in labelled_signers().values()])
    write_weights(FILE, weights)


if __name__ == "__main__":
    main()
