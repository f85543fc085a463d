"""Fitting the weights to labelled recordings, and what that gains on participants who were left out."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows.curves import Curve, curves_of
from annotator.core.brows.detector import events_of, suggest_from_signals
from annotator.core.brows.events import SURE_FROM
from annotator.core.brows.features import BrowFeatures
from annotator.core.brows.signals import MEASURES, Signals, signals_of
from annotator.core.brows.weights import Function, Weights
from annotator.core.errors import BadInput
from annotator.core.intervals import LABELS, Interval
from annotator.core.intervals_agreement import (
    Counts,
    compare_suggestions,
    matches,
    overlapping,
    summarise_people,
)

MIN_PARTICIPANTS = 3
# A label with fewer events keeps the function that it has.
MIN_EVENTS = 15
MAX_FOLDS = 5
MAX_FITTED_FRAMES = 50_000
# The variance expected of a change to a measure's weight, in log odds for one standard deviation of it.
CHANGE_VARIANCE = 0.5
EDGES = (0.2, 0.3, 0.4, 0.5)
# The lowest keeps a still face quiet, whatever the labels say.
NOISES = np.geomspace(0.8, 3.2, 29)
# Thresholds whose F1 is within about this of the best have a say too, so that one event's luck picks none.
F1_TOLERANCE = 0.02


@dataclass(frozen=True)
class Labelled:
    """A recording that has been watched from end to end, with all its events."""

    features: BrowFeatures
    intervals: Sequence[Interval]

    @cached_property
    def signals(self) -> Signals:
        return signals_of(self.features)

    def events(self, label: str) -> list[Interval]:
        return [one for one in self.intervals if one.label == label]

    def frames_of(self, label: str) -> NDArray[np.bool_]:
        inside = np.zeros(len(self.features), np.bool_)
        for event in self.events(label):
            inside[event.start_frame : event.end_frame + 1] = True
        return inside


Participant = Sequence[Labelled]


@dataclass(frozen=True)
class Refit:
    weights: Weights
    """Fitted on everyone."""
    participants: int
    events: int
    before: dict[str, float | None]
    """Strict f1, precision and recall with the current weights."""
    after: dict[str, float | None]
    """The same, each participant measured with weights that were fitted without them."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def refit(participants: Sequence[Participant], current: Weights | None = None) -> Refit:
    current = current or Weights.default()
    participants = [one for one in participants if one]
    if len(participants) < MIN_PARTICIPANTS:
        raise BadInput(
            f"Refitting needs finished recordings of at least {MIN_PARTICIPANTS} participants, so that the "
            f"gain can be measured on people it has not seen. There are {len(participants)}."
        )
    weights = fit(participants, current)
    if weights == current:
        raise BadInput(
            f"Refitting needs at least {MIN_EVENTS} raises or {MIN_EVENTS} frowns that show in the track."
        )
    before = [counts for one in participants for counts in measured(one, current)]
    after = held_out(participants, lambda others: fit(others, current), measured)
    events = sum(len(one.events(label)) for each in participants for one in each for label in LABELS)
    return Refit(weights, len(participants), events, _strict(before), _strict(after))


def measured(participant: Participant, weights: Weights) -> list[Counts]:
    suggestions = suggest_from_signals([one.signals for one in participant], weights)
    return [
        compare_suggestions(
            made.segments, [*one.events(LABELS[0]), *one.events(LABELS[1])], one.signals.times_s
        )
        for one, made in zip(participant, suggestions, strict=True)
    ]


def held_out(
    participants: Sequence[Participant],
    fit_on: Callable[[list[Participant]], Weights],
    measure: Callable[[Participant, Weights], list[Counts]],
) -> list[Counts]:
    """Each recording's counts, in order, from weights that saw none of its participant's recordings."""
    folds = min(len(participants), MAX_FOLDS)
    fitted = [
        fit_on([one for k, one in enumerate(participants) if k % folds != fold]) for fold in range(folds)
    ]
    return [counts for k, one in enumerate(participants) for counts in measure(one, fitted[k % folds])]


def _strict(counts: list[Counts]) -> dict[str, float | None]:
    summary = summarise_people(counts, [""] * len(counts))
    return {name: summary[name]["value"] for name in ("f1", "precision", "recall")}


def fit(participants: Sequence[Participant], start: Weights) -> Weights:
    functions = {source: dict(by_label) for source, by_label in start.functions.items()}
    for source, by_label in functions.items():
        groups = [
            group
            for each in participants
            if (group := [one for one in each if one.signals.source == source and one.signals.usable.any()])
        ]
        recordings = [one for group in groups for one in group]
        for label in LABELS:
            if sum(len(one.events(label)) for one in recordings) < MIN_EVENTS:
                continue
            by_label[label] = _with_fitted_measures(by_label[label], groups, label)
            curves = [c[label] for group in groups for c in curves_of([r.signals for r in group], by_label)]
            by_label[label] = _with_fitted_thresholds(by_label[label], recordings, curves, label)
    return replace(start, functions=functions)


def _with_fitted_measures(function: Function, participants: Sequence[Participant], label: str) -> Function:
    """Logistic regression for a change to the weights, so that few labels change them little."""
    from sklearn.linear_model import LogisticRegression

    rows, truths, lengths_s = [], [], []
    for group in participants:
        signals = [one.signals for one in group]
        usable = np.concatenate([one.usable for one in signals])
        values = np.vstack([np.column_stack([one.measures.mean(axis=1), one.pose[:, 0]]) for one in signals])
        inside = np.concatenate([one.frames_of(label) for one in group])
        if (usable & ~inside).any():
            rows.append(values[usable] - np.median(values[usable & ~inside], axis=0))
            truths.append(inside[usable])
            lengths_s.append(np.concatenate([np.diff(one.times_s) for one in signals])[usable])
    if not any(one.any() for one in truths):
        return function
    step = sum(map(len, rows)) // MAX_FITTED_FRAMES + 1
    values, truth, weight = (np.concatenate(parts)[::step] for parts in (rows, truths, lengths_s))
    current = np.array([*(function.measures.get(name, 0) for name in MEASURES), function.pitch])
    spread = np.where(values.std(axis=0) > 1e-3, values.std(axis=0), np.inf)
    # A second of video counts as one observation. The current function's own weight is all but unpenalised.
    inputs = np.column_stack([10 * values @ current, values / spread])
    model = LogisticRegression(C=CHANGE_VARIANCE, solver="newton-cholesky").fit(inputs, truth, step * weight)
    gain, *changes = model.coef_[0]
    if gain <= 0:
        return function
    *measures, pitch = (current + changes / spread / (10 * gain)).round(3).tolist()
    return replace(function, measures=dict(zip(MEASURES, measures, strict=True)), pitch=pitch)


def _with_fitted_thresholds(
    function: Function, recordings: Sequence[Labelled], curves: Sequence[Curve], label: str
) -> Function:
    """Those that do best by the strict rule and by the paper's any-overlap rule together."""
    gold = sum(len(one.events(label)) for one in recordings)
    strict, loose = [], []
    for edge in EDGES:
        suggested, matched, right, found = np.zeros((4, len(NOISES)))
        for one, curve in zip(recordings, curves, strict=True):
            events = list(events_of(curve, one.signals, label, replace(function, edge=edge, noise=NOISES[0])))
            noises = np.array([curve.noise(noise) for noise in NOISES])
            sure = np.outer([event.score for event in events], noises[0] / noises) >= SURE_FROM
            true = one.events(label)
            touching, touched = overlapping(events, true), np.zeros((len(true), len(NOISES)), np.bool_)
            for i, j in touching:
                touched[j] |= sure[i]
            suggested += sure.sum(axis=0)
            matched += sure[[i for i, _ in matches(events, true)]].sum(axis=0)
            right += sure[list({i for i, _ in touching})].sum(axis=0)
            found += touched.sum(axis=0)
        strict.append(2 * matched / (suggested + gold))
        # Rejecting a suggestion is quicker than finding a missed event, so this is F2, which favours recall.
        loose.append(5 * right * found / np.maximum(4 * right * gold + found * suggested, 1))
    scores = (np.array(strict) + loose) / 2
    says = np.exp((scores - scores.max()) / F1_TOLERANCE)
    edge = np.average(EDGES, weights=says.sum(axis=1))
    noise = np.exp(np.average(np.log(NOISES), weights=says.sum(axis=0)))
    return replace(function, edge=round(float(edge), 3), noise=round(float(noise), 3))
