"""The raise and frown functions of one participant's recordings: 0 at rest, without the head's turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot

import numpy as np

from annotator.core.brows.features import Floats
from annotator.core.brows.rest import pose_slopes, pose_terms, resting_brows
from annotator.core.brows.signals import (
    EYE_OPENING,
    FURROWS,
    INWARD,
    MAD_TO_SD,
    MEASURES,
    Signals,
    jitter,
    smoothed,
    thinned,
)
from annotator.core.brows.weights import Function
from annotator.core.intervals import FROWN, RAISE

# People start and end a recording at rest more often than not.
ENDS_S, ENDS_WEIGHT = 0.25, 3
# Furrows this much deeper than the participant's shallow ones, as a logarithm, are no resting face.
FURROWED = 0.6
# Nor are brows this much closer together than they mostly are, or eyes open by less than this share.
KNITTED, SHUT = 1.8, 0.6
NOT_AT_REST = 0.03
CALM_WITHIN = 2.0
# Against both brows' mean, so that one brow alone counts for more than half.
ONE_BROW = 0.7
# A face that keeps very still at rest is heard above this share of a function's usual noise.
STEADIEST = 0.55


@dataclass(frozen=True)
class Curve:
    brows: Floats
    """(frames, 2): right and left."""
    jitter: float
    wander: float
    """How far the participant's curve strays below rest, where no event of its kind can take it."""

    @cached_property
    def level(self) -> Floats:
        right, left = self.brows.T
        stronger = np.maximum(right, left)
        return np.maximum((right + left) / 2, np.minimum(stronger, ONE_BROW * stronger))

    def noise(self, usual: float) -> float:
        """It has a floor, or pure noise would grade A, and holds no signal, or a BROW task would not."""
        return hypot(min(usual, hypot(STEADIEST * usual, 2 * self.wander)), self.jitter)


def curves_of(recordings: Sequence[Signals], functions: Mapping[str, Function]) -> list[dict[str, Curve]]:
    """Each recording's curves by label. The recordings share a source, and each has a usable frame."""
    found: dict[int, dict[str, Curve]] = {}
    for layout in {one.layout for one in recordings}:
        alike = {k: one for k, one in enumerate(recordings) if one.layout == layout}
        found.update(zip(alike, _curves_by_label(list(alike.values()), functions), strict=True))
    return [found[k] for k in range(len(recordings))]


def _curves_by_label(
    recordings: Sequence[Signals], functions: Mapping[str, Function]
) -> list[dict[str, Curve]]:
    weights = _time_at_rest(recordings)
    raises = _curves(recordings, functions[RAISE], weights)
    calm = [
        weight * (np.exp(-0.5 * (np.maximum(curve.level, 0) / CALM_WITHIN) ** 2) + 1e-6)
        for weight, curve in zip(weights, raises, strict=True)
    ]
    frowns = _curves(recordings, functions[FROWN], calm)
    return [{RAISE: up, FROWN: down} for up, down in zip(raises, frowns, strict=True)]


def _time_at_rest(recordings: Sequence[Signals]) -> list[Floats]:
    """Seconds for each frame. A frown or shut eyes read low, and a low level is readily taken for rest."""
    weights = []
    for one in recordings:
        starts, ends = one.times_s[:-1], one.times_s[1:]
        at_an_end = (starts < starts[0] + ENDS_S) | (ends > ends[-1] - ENDS_S)
        measures = one.measures.mean(axis=1)
        low, middle, high = np.quantile(thinned(measures[one.usable]), (0.2, 0.35, 0.75), axis=0)
        furrowed = measures[:, FURROWS] > low[FURROWS] + FURROWED
        knitted = measures[:, INWARD] > middle[INWARD] + KNITTED
        shut = measures[:, EYE_OPENING] < SHUT * high[EYE_OPENING]
        busy = furrowed | knitted | shut
        weights.append(one.usable * (ends - starts) * ENDS_WEIGHT**at_an_end * NOT_AT_REST**busy)
    return weights


def _curves(recordings: Sequence[Signals], function: Function, at_rest: Sequence[Floats]) -> list[Curve]:
    weights = np.array([function.measures.get(name, 0) for name in MEASURES])
    raw = [one.measures @ weights for one in recordings]
    usable = np.concatenate([one.usable for one in recordings])
    pose = np.concatenate([one.pose for one in recordings])[usable]
    usual_pose = np.median(pose, axis=0)
    times_s = [one.times_s for one in recordings]
    terms = [pose_terms(one.pose - usual_pose) for one in recordings]
    values = np.concatenate(raw)[usable]
    slopes = np.transpose([pose_slopes(side, pose - usual_pose, -function.pitch) for side in values.T])
    smooth = [
        np.transpose([smoothed(side, at) for side in (both - turn @ slopes).T])
        for both, turn, at in zip(raw, terms, times_s, strict=True)
    ]
    brows = [both - rest for both, rest in zip(smooth, resting_brows(smooth, at_rest, times_s), strict=True)]
    means = np.concatenate(brows)[usable].mean(axis=1)
    wander = -MAD_TO_SD * float(np.median(means[means < 0])) if (means < 0).any() else 0.0
    return [
        Curve(both, max(jitter(side, one.usable) for side in rough.T), wander)
        for both, rough, one in zip(brows, raw, recordings, strict=True)
    ]
