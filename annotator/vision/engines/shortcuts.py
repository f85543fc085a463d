"""Choosing the quickest way to run FAN whose points stay close to the full network's on the faces at hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator.core.geometry import nrmse_pct
from annotator.vision.engines.interface import Face

# The mean nRMSE from the full network that a shortcut may have.
TOLERANCE_PCT = 0.3
# No shortcut is taken on fewer faces' evidence.
FIRST_TRIALS = 16
# A quick pass takes about this share of an exact one's time.
QUICK_COST = 0.35


@dataclass(frozen=True)
class Way:
    quick: bool
    # A face's mirror image is run too when its first pass is less sure than this.
    mirror_below: float


FULL = Way(quick=False, mirror_below=math.inf)


def sureness(face: Face) -> float:
    return float(face.confidence.mean())


@dataclass(frozen=True)
class Trial:
    """How far one face's points lie from the full network's, in one precision."""

    quick: bool
    sureness: float
    alone_pct: float
    with_mirror_pct: float

    @classmethod
    def of(cls, alone: Face, with_mirror: Face, full: Face, *, quick: bool) -> "Trial":
        gaps = np.nan_to_num(nrmse_pct([alone.points, with_mirror.points], full.points), nan=math.inf)
        return cls(quick, sureness(alone), *gaps.tolist())


def quickest_way(trials: Sequence[Trial]) -> Way:
    """The cheapest way whose mean gap is within the tolerance even when a standard error is added."""
    costs = {FULL: 2.0}
    for quick in {trial.quick for trial in trials}:
        own = [trial for trial in trials if trial.quick == quick]
        if len(own) < FIRST_TRIALS:
            continue
        sure = np.array([trial.sureness for trial in own])
        for below in (*sure.tolist(), math.inf):
            gaps = np.array([t.with_mirror_pct if t.sureness < below else t.alone_pct for t in own])
            if np.isfinite(gaps).all() and gaps.mean() + gaps.std() / math.sqrt(len(own)) <= TOLERANCE_PCT:
                costs[Way(quick, below)] = (QUICK_COST if quick else 1) * (1 + float(np.mean(sure < below)))
    return min(costs, key=costs.__getitem__)
