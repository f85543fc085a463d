"""Every figure about a set of ratings, as plain data that JSON can hold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.core.bootstrap import Estimate, mean_estimate, numbered, undefined
from annotator.core.groups import compare_groups
from annotator.core.rater_agreement import Agreement, Scores
from annotator.core.scale import TOTAL

# Beyond this many raters there are over 400 pairs, and only the pooled figures are given.
MAX_RATERS_FOR_PAIRS = 30
MAX_LEVELS_FOR_TABLE = 11
PAIR_FIGURES = ("kappa_linear", "kappa_quadratic", "exact_pct", "within_one_pct")
FURTHER_FIGURES = ("kappa_unweighted", "alpha_ordinal", "icc_a1", "icc_ak", "icc_c1", "ac2_quadratic")


class Rating(NamedTuple):
    """One rater's scores for one item. The participant and the group are empty where they are not known."""

    item: str
    participant: str
    group: str
    rater: str
    is_repeat: bool
    scores: Mapping[str, int]


def resampling_unit(item: str, participant: str) -> str:
    """An item of no known participant has to count as a person of its own."""
    return f"participant {participant}" if participant else f"unknown {item}"


def _pair_figures(agreement: Agreement) -> dict[str, Any]:
    figures = (agreement.kappa(1), agreement.kappa(2), agreement.within_pct(0), agreement.within_pct(1))
    return {
        "n": agreement.n,
        "participants": agreement.resamples.participants,
        "table": agreement.table() if agreement.level_count <= MAX_LEVELS_FOR_TABLE else None,
        **dict(zip(PAIR_FIGURES, figures, strict=True)),
    }


def _further_figures(agreement: Agreement) -> dict[str, Estimate]:
    figures = (
        agreement.kappa(0),
        agreement.alpha_ordinal(),
        agreement.icc_a1(),
        agreement.icc_ak(),
        agreement.icc_c1(),
        agreement.ac2_quadratic(),
    )
    return dict(zip(FURTHER_FIGURES, figures, strict=True))


def _pairs(shared: Scores, raters: list[str], level_count: int) -> list[dict[str, Any]]:
    present = np.unique(shared.rater)
    if len(present) > MAX_RATERS_FOR_PAIRS:
        return []
    return [
        {"raters": [raters[one], raters[other]], **_pair_figures(Agreement(both, level_count))}
        for one, other in combinations(present, 2)
        if len(both := shared[(shared.rater == one) | (shared.rater == other)].shared())
    ]


def _between_raters(scores: Scores, raters: list[str], level_count: int) -> dict[str, Any]:
    shared = scores.shared()
    if not len(shared):
        why = {0: "There are no scores yet.", 1: "Agreement needs a second rater."}.get(
            len(np.unique(scores.rater)), "No item has been scored by two raters."
        )
        figures = {name: undefined(why) for name in PAIR_FIGURES + FURTHER_FIGURES}
        return {"n": 0, "participants": 0, "table": None, "pairs": [], "leans": [], "why": why, **figures}
    agreement = Agreement(shared, level_count)
    leans = agreement.leans()
    own_rows = {raters[rater]: shared.rater == rater for rater in agreement.raters}
    return {
        **_pair_figures(agreement),
        **_further_figures(agreement),
        "why": "",
        "pairs": _pairs(shared, raters, level_count),
        "leans": [
            {
                "rater": rater,
                "n": int(own.sum()),
                "participants": len(np.unique(shared.participant[own])),
                "lean": mean_estimate(
                    leans[own], shared.participant[own], (1 - level_count, level_count - 1)
                ),
            }
            for rater, own in own_rows.items()
        ],
    }


def _with_oneself(
    scores: Scores, is_repeat: NDArray[np.bool_], raters: list[str], level_count: int
) -> list[dict[str, Any]]:
    """First and repeated scores are treated as two raters'. The row without a rater pools everyone."""
    twice = replace(scores, item=scores.item * len(raters) + scores.rater, rater=2 * scores.rater + is_repeat)
    twice = twice.shared()
    sets: list[tuple[str | None, Scores]] = [
        (raters[rater], twice[twice.rater // 2 == rater]) for rater in np.unique(twice.rater // 2)
    ]
    if len(sets) > 1:
        sets.append((None, twice))
    return [{"rater": rater, **_pair_figures(Agreement(own, level_count))} for rater, own in sets]


def _by_group(scores: Scores, group_of: Mapping[int, str], levels: range, control: str) -> dict[str, Any]:
    known = scores[np.isin(scores.item, list(group_of))]
    items, first_row, item = np.unique(known.item, return_index=True, return_inverse=True)
    means = levels[0] + np.bincount(item, known.level) / np.bincount(item)
    groups = [group_of[number] for number in items.tolist()]
    return compare_groups(means, known.participant[first_row], groups, control, (levels[0], levels[-1]))


def summarise_ratings(
    ratings: Sequence[Rating], aspects: Mapping[str, str], levels: range, control_group: str
) -> dict[str, Any]:
    """`aspects` gives each key's name. With several, their total follows them; it is missing when one is."""
    _, item = numbered([rating.item for rating in ratings])
    raters, rater = numbered([rating.rater for rating in ratings])
    _, participant = numbered([resampling_unit(rating.item, rating.participant) for rating in ratings])
    is_repeat = np.array([rating.is_repeat for rating in ratings], dtype=bool)
    group_of = {int(n): r.group for n, r in zip(item, ratings, strict=True) if r.group and r.participant}

    columns = [
        (
            key,
            name,
            levels,
            np.array([rating.scores.get(key, np.nan) for rating in ratings], dtype=np.float64),
        )
        for key, name in aspects.items()
    ]
    if len(columns) > 1:
        totals = range(len(columns) * levels[0], len(columns) * levels[-1] + 1)
        columns.append((TOTAL, "Total", totals, np.sum([column[3] for column in columns], axis=0)))

    summaries: list[dict[str, Any]] = []
    for key, name, scale, values in columns:
        given = ~np.isnan(values)
        scores = Scores(
            item[given], rater[given], participant[given], values[given].astype(np.intp) - scale[0]
        )
        first = scores[~is_repeat[given]]
        summaries.append(
            {
                "key": key,
                "name": name,
                "is_total": len(summaries) == len(aspects),
                "scale": [scale[0], scale[-1]],
                **_between_raters(first, raters, len(scale)),
                "repeats": _with_oneself(scores, is_repeat[given], raters, len(scale)),
                "comparison": _by_group(first, group_of, scale, control_group),
            }
        )
    return {
        "items": len({rating.item for rating in ratings}),
        "items_without_participant": len({rating.item for rating in ratings if not rating.participant}),
        "items_with_one_rater": int(np.sum(np.bincount(item[~is_repeat]) == 1)),
        "raters": raters,
        "has_overlap": any(summary["n"] for summary in summaries),
        "aspects": summaries,
    }
