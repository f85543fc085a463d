"""Suggested raises and frowns for one participant's recordings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows import paper
from annotator.core.brows.curves import Curve, curves_of
from annotator.core.brows.events import GRADE_FROM, by_side, graded, held, hills, tiling
from annotator.core.brows.features import BrowFeatures, Floats
from annotator.core.brows.signals import Signals, jitter, signals_of, usable_frames
from annotator.core.brows.weights import Function, PaperFunction, Weights
from annotator.core.errors import BadInput
from annotator.core.intervals import LABELS, Segment, frames_between

METHODS = {"fitted": "Resting level and fitted weights", "paper": "Rauzy and Goujon's wavelets (baseline)"}
DEFAULT_METHOD = "fitted"


@dataclass(frozen=True)
class Suggestions:
    raise_curve: NDArray[np.float32]
    """(frames,) as a signal-to-noise ratio. NaN in class X."""
    frown_curve: NDArray[np.float32]
    segments: list[Segment]
    """In order, with every frame in exactly one."""


def suggest(
    recordings: Sequence[BrowFeatures], method: str = DEFAULT_METHOD, weights: Weights | None = None
) -> list[Suggestions]:
    """The recordings are one participant's: the more of them, the better their resting face is known."""
    weights = weights or Weights.default()
    if method == "paper":
        return [suggest_as_published(one, weights.paper) for one in recordings]
    if method not in METHODS:
        raise BadInput(f"There is no method {method!r}; choose {' or '.join(METHODS)}.")
    return suggest_from_signals([signals_of(one) for one in recordings], weights)


def suggest_from_signals(recordings: Sequence[Signals], weights: Weights) -> list[Suggestions]:
    curves: dict[int, dict[str, Curve]] = {}
    for source, functions in weights.functions.items():
        group = {k: one for k, one in enumerate(recordings) if one.source == source and one.usable.any()}
        if group:
            curves.update(zip(group, curves_of(list(group.values()), functions), strict=True))
    results = []
    for k, one in enumerate(recordings):
        ratios = {}
        events: list[Segment] = []
        for label, curve in curves.get(k, {}).items():
            function = weights.functions[one.source][label]
            ratios[label] = curve.level / curve.noise(function.noise)
            events += events_of(curve, one, label, function)
        results.append(_suggestions(ratios, events, one.usable, one.times_s))
    return results


def events_of(curve: Curve, recording: Signals, label: str, function: Function) -> Iterator[Segment]:
    ratio = curve.level / curve.noise(function.noise)
    heights = held(ratio, recording.times_s)
    for first, last, score in hills(ratio, heights, recording.usable, function.edge, GRADE_FROM[0]):
        for start, end, side in by_side(curve.brows[first : last + 1], recording.times_s[first : last + 2]):
            yield Segment(first + start, first + end, label, side, graded(score), score)


def suggest_as_published(features: BrowFeatures, functions: Mapping[str, PaperFunction]) -> Suggestions:
    """The method needs points, so a recording of action units alone is all class X."""
    usable, times_s = usable_frames(features) & (features.source != "action_units"), features.times_s
    ratios, events = {}, []
    if usable.any():
        residuals = paper.residuals(features, usable)
        for label, function in functions.items():
            values = residuals @ function.residuals
            ratios[label] = values / np.hypot(function.noise, jitter(values, usable))
            starts_s, ends_s, scores = paper.wavelet_maxima(ratios[label], times_s, GRADE_FROM[0])
            frames = frames_between(starts_s, ends_s, times_s).tolist()
            events += [
                Segment(first, last, label, "both", graded(score), score)
                for (first, last), score in zip(frames, scores.tolist(), strict=True)
            ]
    return _suggestions(ratios, events, usable, times_s)


def _suggestions(
    ratios: Mapping[str, Floats],
    events: list[Segment],
    usable: NDArray[np.bool_],
    times_s: NDArray[np.float64],
) -> Suggestions:
    up, down = (np.where(usable, ratios.get(label, 0), np.nan).astype(np.float32) for label in LABELS)
    return Suggestions(up, down, tiling(events, usable, times_s))
