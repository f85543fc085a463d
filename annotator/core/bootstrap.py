"""Confidence intervals that resample participants, because one person's frames and videos are alike.

Every statistic here is a function of sums. So each participant's sums are taken once, and all resamples are
one matrix product. An array of replicates has a row for the data as they are, then one for each resample, and
then one for the data without each participant in turn.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotator.core.geometry import Floats

Ints = NDArray[np.intp]

RESAMPLES = 2000
# One seed for every study, so that the page and the command agree to the last digit.
SEED = 1
MIN_PARTICIPANTS = 5
# More participants than this are dealt at random into this many bundles, which are then resampled.
MAX_UNITS = 500
MIN_DEFINED_SHARE = 0.8
TINY = 1e-9
RESAMPLED, WITHOUT_ONE = slice(1, 1 + RESAMPLES), slice(1 + RESAMPLES, None)

TOO_FEW = f"An interval needs at least {MIN_PARTICIPANTS} participants."
NO_SPREAD = "There is no interval where every participant gives the same result."
UNSTABLE = "There is no interval where a figure rests on very few of the participants."


class Estimate(TypedDict):
    """A figure with its 95% interval. `why` explains whichever of them is missing."""

    value: float | None
    low: float | None
    high: float | None
    why: str


def undefined(why: str) -> Estimate:
    return {"value": None, "low": None, "high": None, "why": why}


def _bare(value: float, why: str) -> Estimate:
    return {"value": value, "low": None, "high": None, "why": why}


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """NaN where the denominator is not positive, give or take rounding."""
    divisor = np.asarray(denominator, dtype=np.float64)
    return np.asarray(numerator) / np.where(divisor > TINY, divisor, np.nan)


def numbered(labels: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct labels and each label's place among them. Sorted, so that row order changes no result."""
    names = sorted(set(labels))
    place = {name: index for index, name in enumerate(names)}
    return names, np.array([place[label] for label in labels], dtype=np.intp)


@lru_cache(maxsize=8)
def _draws(units: int, stream: int) -> Floats:
    """How often each unit is drawn in each replicate. Returns (replicates, units)."""
    drawn = np.random.default_rng([SEED, stream]).integers(units, size=(RESAMPLES, units))
    counts = np.bincount((drawn + units * np.arange(RESAMPLES)[:, None]).ravel(), minlength=drawn.size)
    without_one = 1 - np.eye(units) if units > 1 else np.empty((0, 1))
    return np.vstack([np.ones(units), counts.reshape(drawn.shape), without_one])


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def _t(replicates: Floats, units: int) -> float:
    """Student's t on Satterthwaite's degrees of freedom, which are fewer when a few people decide the figure.

    That is the usual case for κ, which rests on the few participants with severe scores.
    """
    from scipy.special import stdtrit

    freedom, without_one = units - 1.0, _finite(replicates[WITHOUT_ONE])
    if len(without_one) and (spread := without_one.std()) > TINY:
        kurtosis = np.mean(((without_one - without_one.mean()) / spread) ** 4)
        freedom = min(freedom, 2 * units / (kurtosis - (units - 3) / (units - 1)))
    return float(stdtrit(freedom, 0.975))


def estimate(
    replicates: Floats, units: int, *, why: str = "", within: tuple[float, float] = (-np.inf, np.inf)
) -> Estimate:
    """The value ± Student's t times the bootstrap's standard error, cut to the figure's possible range.

    Percentile intervals, even bias-corrected ones, are too narrow for κ in studies of a few dozen people.
    """
    value, resampled = float(replicates[0]), _finite(replicates[RESAMPLED])
    if not np.isfinite(value):
        return undefined(why)
    if units < MIN_PARTICIPANTS:
        return _bare(value, TOO_FEW)
    if len(resampled) < MIN_DEFINED_SHARE * RESAMPLES:
        return _bare(value, UNSTABLE)
    if resampled.std() < TINY:
        return _bare(value, NO_SPREAD)
    margin = float(_t(replicates, units) * resampled.std() * np.sqrt(units / (units - 1)))
    low, high = max(value - margin, within[0]), min(value + margin, within[1])
    return {"value": value, "low": min(low, value), "high": max(high, value), "why": ""}


def share_pct(replicates: Floats, units: int, items: int) -> Estimate:
    """A share from 0 to 1, in per cent, with Wilson's interval on the bootstrap's effective sample size."""
    share = float(replicates[0])
    if units < MIN_PARTICIPANTS:
        return _bare(100 * share, TOO_FEW)
    variance = replicates[RESAMPLED].var() * units / (units - 1)
    # At 0 or 100% nothing shows how alike a participant's items are, so each participant counts once.
    size = min(items, share * (1 - share) / variance) if variance > TINY**2 else units
    pull = _t(replicates, units) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(max(0, pull * share * (1 - share)) + pull**2 / 4) / (1 + pull)
    low, high = np.clip([centre - margin, centre + margin], [0, share], [share, 1]).tolist()
    return {"value": 100 * share, "low": 100 * low, "high": 100 * high, "why": ""}


class Resamples:
    """The resamples of a set of rows, each of which belongs to a participant."""

    def __init__(self, participant: Ints, stream: int = 0) -> None:
        """Samples that must be drawn independently of each other take different streams."""
        distinct, self.unit = np.unique(participant, return_inverse=True)
        self.participants = len(distinct)
        self.units = min(self.participants, MAX_UNITS)
        if self.participants > MAX_UNITS:
            self.unit = np.random.default_rng(SEED).permutation(self.participants)[self.unit] % MAX_UNITS
        self.draws = _draws(self.units, stream)

    def unit_sums(self, column: Ints, weights: Floats | None = None, rows: Ints | None = None) -> Floats:
        """Each unit's sum of weights, or its count, in each column. Returns (units, columns).

        There is one entry for each row, unless `rows` says which row each entry belongs to.
        """
        width = int(column.max()) + 1
        cell = (self.unit if rows is None else self.unit[rows]) * width + column
        return np.bincount(cell, weights, self.units * width).reshape(self.units, width).astype(np.float64)

    def tally(self, column: Ints, weights: Floats | None = None, rows: Ints | None = None) -> Floats:
        """Replicates of the column totals of `unit_sums`."""
        return self.draws @ self.unit_sums(column, weights, rows)

    def total(self, values: ArrayLike, rows: Ints | None = None) -> Floats:
        """Replicates of the sum of the entries' values."""
        unit = self.unit if rows is None else self.unit[rows]
        return self.draws @ np.bincount(unit, np.asarray(values, dtype=np.float64), self.units)


def mean_estimate(
    values: Floats, participant: Ints, within: tuple[float, float] = (-np.inf, np.inf)
) -> Estimate:
    """The mean of the rows' values. There must be at least one row."""
    resamples = Resamples(participant)
    means = resamples.total(values) / resamples.total(np.ones(len(values)))
    return estimate(means, resamples.units, within=within)


def sample_sd(values: Floats) -> float | None:
    return float(values.std(ddof=1)) if len(values) > 1 else None
