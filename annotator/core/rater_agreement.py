"""Agreement coefficients for ordinal scores, from any number of raters who need not share every item.

scikit-learn's and statsmodels' κ take one table at a time. These forms give all resamples at once, and the
tests hold them to those libraries.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotator.core.bootstrap import Estimate, Ints, Resamples, estimate, ratio, share_pct, undefined
from annotator.core.geometry import Floats

CORRELATION = (-1.0, 1.0)
CONSTANT = "Undefined where every score is the same: agreement cannot be told apart from chance."
NO_ITEM_VARIANCE = "The ICC is undefined where the items are too few or too alike to tell apart."


@dataclass(frozen=True)
class Scores:
    """One row for each score, at most one for each item and rater. All four are numbered from 0."""

    item: Ints
    rater: Ints
    participant: Ints
    level: Ints

    def __len__(self) -> int:
        return len(self.item)

    def __getitem__(self, rows: Ints | NDArray[np.bool_]) -> Self:
        return type(self)(self.item[rows], self.rater[rows], self.participant[rows], self.level[rows])

    def shared(self) -> Self:
        """The scores of items that more than one rater scored, by item and then by rater."""
        kept = self[np.bincount(self.item)[self.item] > 1]
        return kept[np.lexsort((kept.rater, kept.item))]


class Agreement:
    """The coefficients of `Scores.shared()`, which must not be empty, on a scale of so many levels."""

    def __init__(self, scores: Scores, level_count: int) -> None:
        self.level, self.level_count = scores.level, level_count
        _, self.first_row, self.item, self.item_size = np.unique(
            scores.item, return_index=True, return_inverse=True, return_counts=True
        )
        self.raters, self.rater = np.unique(scores.rater, return_inverse=True)
        self.n = len(self.item_size)
        self.resamples = Resamples(scores.participant)
        # Two scores of one item lie a few rows apart, the earlier rater's first.
        lefts = [
            np.flatnonzero(self.item[gap:] == self.item[:-gap]) for gap in range(1, self.item_size.max())
        ]
        self.left = np.concatenate(lefts)
        self.right = np.concatenate([left + gap for gap, left in enumerate(lefts, start=1)])
        self.gap = np.abs(self.level[self.left] - self.level[self.right])
        self.by_gap = self.resamples.tally(self.gap, rows=self.left)
        self.used, self.used_level = np.unique(self.level, return_inverse=True)

    def _estimate(self, replicates: Floats, why: str = CONSTANT) -> Estimate:
        return estimate(replicates, self.resamples.units, why=why, within=CORRELATION)

    def table(self) -> list[list[int]]:
        """How often each two levels met: the earlier rater's in rows, the later one's in columns."""
        cell = self.level[self.left] * self.level_count + self.level[self.right]
        return np.bincount(cell, minlength=self.level_count**2).reshape(self.level_count, -1).tolist()

    def within_pct(self, levels: int) -> Estimate:
        """The share of pairs of scores that lie no more than so many levels apart."""
        near = self.by_gap[:, : levels + 1].sum(axis=1)
        return share_pct(near / self.by_gap.sum(axis=1), self.resamples.units, self.n)

    @cached_property
    def _by_chance(self) -> tuple[Floats, Floats]:
        """Each rater's shares of the levels, and the levels that their later partners would give by chance.

        Both are (replicates, raters, used levels). The second is in pairs of scores.
        """
        raters, levels = len(self.raters), len(self.used)
        counts = self.resamples.tally(self.rater * levels + self.used_level)
        counts = np.pad(counts, [(0, 0), (0, raters * levels - counts.shape[1])]).reshape(-1, raters, levels)
        shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
        partners = np.zeros_like(shares)
        earlier = self.rater[self.left]
        for rater in np.unique(earlier):
            own = earlier == rater
            met = self.resamples.tally(self.rater[self.right[own]], rows=self.left[own])
            partners[:, rater] = np.einsum("br,brl->bl", met, shares[:, : met.shape[1]])
        return shares, partners

    def kappa(self, power: int) -> Estimate:
        """Cohen's κ: unweighted, linear or quadratic for a power of 0, 1 or 2.

        With more raters it is Conger's: observed and chance disagreement are each pooled over the pairs.
        """

        def penalty(gap: Ints) -> Floats:
            return np.where(gap > 0, gap.astype(np.float64) ** power, 0)

        shares, partners = self._by_chance
        penalties = penalty(np.abs(self.used[:, None] - self.used))
        weighted = (shares.reshape(-1, len(self.used)) @ penalties).reshape(shares.shape)
        observed = self.by_gap @ penalty(np.arange(self.by_gap.shape[1]))
        return self._estimate(1 - ratio(observed, np.einsum("brl,brl->b", weighted, partners)))

    def alpha_ordinal(self) -> Estimate:
        """Krippendorff's α. Its ordinal distance is the squared difference of two levels' mid-ranks."""
        counts = self.resamples.tally(self.used_level)
        total = counts.sum(axis=1)
        ranks = counts.cumsum(axis=1) - counts / 2 - total[:, None] / 2
        cells, cell = np.unique(
            self.used_level[self.left] * len(self.used) + self.used_level[self.right], return_inverse=True
        )
        coincidences = self.resamples.tally(cell, 1 / (self.item_size[self.item[self.left]] - 1), self.left)
        one, other = np.divmod(cells, len(self.used))
        observed = (coincidences * (ranks[:, one] - ranks[:, other]) ** 2).sum(axis=1)
        return self._estimate(1 - ratio(observed * (total - 1), total * (counts * ranks**2).sum(axis=1)))

    def ac2_quadratic(self) -> Estimate:
        """Gwet's AC2, in which every item weighs the same."""
        size = self.item_size[self.item]
        steps = np.arange(self.level_count)
        weights = 1 - ((steps[:, None] - steps) / (self.level_count - 1)) ** 2
        items = self.resamples.total(1 / size)
        pair_share = (2 / (size * (size - 1)))[self.left]
        observed = self.resamples.total(weights[0, self.gap] * pair_share, self.left) / items
        shares = self.resamples.tally(self.used_level, 1 / size) / items[:, None]
        chance = weights.sum() / (self.level_count * (self.level_count - 1)) * (1 - (shares**2).sum(axis=1))
        return self._estimate(ratio(observed - chance, 1 - chance))

    @cached_property
    def _variances(self) -> tuple[Floats, Floats, Floats]:
        """Variance between items, within an item, and within a rater, by Henderson's first method.

        For a complete table these are the estimates of the two-way analysis of variance.
        """
        total, tally = self.resamples.total, self.resamples.tally
        score = self.level - self.level.mean()
        count, items = total(np.ones(len(score))), total(np.ones(self.n), self.first_row)
        rater_count = tally(self.rater)
        squares = total(score**2)
        item_squares = total(np.bincount(self.item, score) ** 2 / self.item_size, self.first_row)
        rater_squares = (tally(self.rater, score) ** 2 / np.maximum(rater_count, 1)).sum(axis=1)
        in_item = ratio(squares - item_squares, count - items)
        in_rater = ratio(squares - rater_squares, count - (rater_count > 0).sum(axis=1))
        item_weight = count - total(self.item_size**2, self.first_row) / count
        rater_weight = count - (rater_count**2).sum(axis=1) / count
        spread = squares - total(score) ** 2 / count
        error = ratio(
            item_weight * in_rater + rater_weight * in_item - spread, item_weight + rater_weight - count + 1
        )
        return in_rater - error, in_item, in_rater

    def icc_a1(self) -> Estimate:
        """Two-way, absolute agreement, one rater: Shrout and Fleiss's ICC(2,1)."""
        between, in_item, _ = self._variances
        return self._estimate(ratio(between, between + in_item), NO_ITEM_VARIANCE)

    def icc_c1(self) -> Estimate:
        """Two-way, consistency, one rater: their ICC(3,1), which forgives a steady lean."""
        between, _, in_rater = self._variances
        return self._estimate(ratio(between, in_rater), NO_ITEM_VARIANCE)

    def icc_ak(self) -> Estimate:
        """ICC(A,1) and its interval, stepped up to the mean of an item's raters by Spearman and Brown."""
        raters = self.n / float((1 / self.item_size).sum())

        def stepped(icc: float) -> float:
            return float(ratio(raters * icc, 1 + (raters - 1) * icc))

        single = self.icc_a1()
        if single["value"] is None or np.isnan(value := stepped(single["value"])):
            return undefined(NO_ITEM_VARIANCE)
        if single["low"] is None or single["high"] is None:
            return {**single, "value": value}
        # The formula runs off to minus infinity below zero, where the figure has no meaning anyway.
        low = min(value, float(np.fmax(stepped(single["low"]), -1)))
        return {"value": value, "low": low, "high": stepped(single["high"]), "why": ""}

    def leans(self) -> Floats:
        """For each row, its score less the mean of the other scores of that item."""
        others = np.bincount(self.item, self.level)[self.item] - self.level
        return self.level - ratio(others, self.item_size[self.item] - 1)
