"""Tests on several values of the same participants: correlations, and one method against another."""

from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from annotator.core.bootstrap import Ints
from annotator.core.geometry import Floats
from annotator.core.groups import holm

LEAST_FOR_A_CORRELATION = 5
# Up to this many, every order or sign is tried. The usual approximations are too bold for a handful.
MAX_ORDERED, MAX_SIGNED = 8, 13
LEAST_PAIRS = 2


@cache
def _orders(count: int) -> Ints:
    return np.array(list(permutations(range(count))))


def spearman(first: Floats, second: Floats) -> tuple[float, float] | tuple[None, None]:
    """ρ and its two-sided p. None with too few values, or where one side does not vary."""
    from scipy import stats

    if len(first) < LEAST_FOR_A_CORRELATION or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None, None
    rho, p = stats.spearmanr(first, second)
    if len(first) <= MAX_ORDERED:
        ours, theirs = (stats.rankdata(side) - (len(side) + 1) / 2 for side in (first, second))
        p = np.mean(np.abs(ours[_orders(len(ours))] @ theirs) >= abs(ours @ theirs))
    return float(rho), float(p)


def signed_rank_p(differences: Floats) -> float:
    """Wilcoxon's, two-sided. Differences of 0 are dropped."""
    from scipy import stats

    differences = differences[differences.round(9) != 0].round(9)
    if len(differences) > MAX_SIGNED:
        return float(stats.wilcoxon(differences).pvalue)
    ranks = stats.rankdata(np.abs(differences))
    signs = (np.arange(2 ** len(ranks))[:, None] >> np.arange(len(ranks)) & 1) * 2 - 1
    return float(np.mean(np.abs(signs @ ranks) >= abs(np.sign(differences) @ ranks)))


def friedman(table: Floats) -> dict[str, float] | None:
    """On the rows of (participants, three or more columns) that are complete."""
    from scipy import stats

    table = table[~np.isnan(table).any(axis=1)]
    count, columns = table.shape
    if columns < 3 or count < LEAST_PAIRS or not np.ptp(table, axis=1).any():
        return None
    chi2, p = map(float, stats.friedmanchisquare(*table.T))
    return {"chi2": chi2, "df": columns - 1, "p": p, "kendalls_w": chi2 / count / (columns - 1), "n": count}


def within_people_p(table: Floats) -> float | None:
    """Whether the columns of (participants, two or more columns) differ, on the complete rows."""
    complete = table[~np.isnan(table).any(axis=1)]
    if table.shape[1] == 2 and len(complete) >= LEAST_PAIRS:
        return signed_rank_p(complete[:, 0] - complete[:, 1])
    return (friedman(complete) or {}).get("p")


def with_holm(tests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each gains "p_holm", over those whose "p" is not None."""
    adjusted = iter(holm([test["p"] for test in tests if test["p"] is not None]))
    return [test | {"p_holm": None if test["p"] is None else next(adjusted)} for test in tests]
