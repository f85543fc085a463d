"""Whether groups differ. The participant is the unit of every test."""

from collections.abc import Sequence
from math import comb
from typing import Any

import numpy as np

from annotator.core.bootstrap import (
    RESAMPLED,
    Estimate,
    Ints,
    Resamples,
    estimate,
    mean_estimate,
    numbered,
    sample_sd,
)
from annotator.core.geometry import Floats

MIN_GROUP_SIZE = 2
MAX_GROUPS = 50
# Up to this many ways to split two groups are all tried. Seven against seven have 3432.
MAX_SPLITS = 3500


def rank_sum_p(values: Floats, control: Floats) -> float:
    """Two-sided. With ties scipy would use the normal approximation, which is too bold for a handful."""
    from scipy import stats

    both = np.concatenate([values, control])
    if np.ptp(both) == 0:
        return 1.0
    if len(both) > MAX_SPLITS or comb(len(both), len(values)) > MAX_SPLITS:
        return float(stats.mannwhitneyu(values, control).pvalue)
    ranks = np.split(stats.rankdata(both) - (len(both) + 1) / 2, [len(values)])
    every_split = stats.permutation_test(
        ranks,
        lambda first, _, axis: np.abs(first.sum(axis=axis)),
        vectorized=True,
        n_resamples=MAX_SPLITS,
        alternative="greater",
    )
    return float(every_split.pvalue)


def cliffs_delta(values: Floats, control: Floats) -> Estimate:
    """The chance that a participant lies above a control, less the chance that they lie below."""
    distinct, place = np.unique(np.concatenate([values, control]), return_inverse=True)
    ours, theirs = Resamples(np.arange(len(values))), Resamples(np.arange(len(control)), stream=1)
    our_counts, their_counts = (
        np.pad(counts, [(0, 0), (0, len(distinct) - counts.shape[1])])
        for counts in (ours.unit_sums(place[: len(values)]), theirs.unit_sums(place[len(values) :]))
    )
    below_less_above = (
        2 * their_counts.cumsum(axis=1) - their_counts - their_counts.sum(axis=1, keepdims=True)
    )
    # Only the resamples pair up; the rows that leave one participant out belong to one group each.
    our_draws, their_draws = ours.draws[: RESAMPLED.stop], theirs.draws[: RESAMPLED.stop]
    wins = (our_draws @ (our_counts @ below_less_above.T) * their_draws).sum(axis=1)
    pairs = (our_draws @ our_counts.sum(axis=1)) * (their_draws @ their_counts.sum(axis=1))
    return estimate(wins / pairs, min(ours.units, theirs.units), within=(-1, 1))


def participant_means(values: Floats, participant: Ints, group: Sequence[str]) -> dict[str, Floats]:
    """For each group, the sorted means of its participants' rows."""
    names, group_number = numbered(group)
    _, first_row, person = np.unique(participant, return_index=True, return_inverse=True)
    # Rounded, so that equal means tie whatever the order in which they were summed.
    means = (np.bincount(person, values) / np.bincount(person)).round(9)
    return {name: np.sort(means[group_number[first_row] == index]) for index, name in enumerate(names)}


def kruskal_wallis(samples: Sequence[Floats]) -> dict[str, float]:
    from scipy import stats

    h, p = stats.kruskal(*samples)
    count = sum(map(len, samples))
    return {
        "h": float(h),
        "df": len(samples) - 1,
        "p": float(p),
        "epsilon_squared": float(h / (count - 1)),
        "n": count,
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted p values. statsmodels' version runs the garbage collector, which outlasts a whole report."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)].tolist()


def _against_control(samples: dict[str, Floats], control: str) -> dict[str, dict[str, Any]]:
    others = [name for name in samples if name != control]
    plain = [rank_sum_p(samples[name], samples[control]) for name in others]
    return {
        name: {"p": p, "p_holm": adjusted, "delta": cliffs_delta(samples[name], samples[control])}
        for name, p, adjusted in zip(others, plain, holm(plain), strict=True)
    }


def compare_groups(
    values: Floats, participant: Ints, group: Sequence[str], control: str, within: tuple[float, float]
) -> dict[str, Any]:
    """Each group's mean, Kruskal-Wallis across them, and rank-sum tests against the control group.

    The three sequences have a row for each recording or frame; `within` is the range of a value.
    """
    if len(set(group)) > MAX_GROUPS:
        return {"groups": [], "kruskal_wallis": None, "why": f"At most {MAX_GROUPS} groups can be compared."}
    samples = participant_means(values, participant, group)
    control = next((name for name in samples if name.casefold() == control.casefold()), control)
    tested = {name: means for name, means in samples.items() if len(means) >= MIN_GROUP_SIZE}
    overall, against, why = None, {}, ""
    if len(tested) < 2:
        why = f"A comparison needs two groups with at least {MIN_GROUP_SIZE} participants each."
    elif np.ptp(np.concatenate(list(tested.values()))) == 0:
        why = "There is nothing to test where every participant has the same mean."
    else:
        overall = kruskal_wallis(list(tested.values()))
        if control in tested:
            against = _against_control(tested, control)
        else:
            named = control or "none is named"
            why = f"Rank-sum tests need {MIN_GROUP_SIZE} participants in the control group ({named})."
    rows = [
        {
            "group": name,
            "is_control": name == control,
            "participants": len(means),
            "means": means.tolist(),
            "mean": mean_estimate(means, np.arange(len(means)), within),
            "sd": sample_sd(means),
            "against_control": against.get(name),
        }
        for name, means in sorted(samples.items(), key=lambda entry: entry[0] != control)
    ]
    return {"groups": rows, "kruskal_wallis": overall, "why": why}
