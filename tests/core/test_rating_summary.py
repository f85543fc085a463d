import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.inter_rater import cohens_kappa

from annotator.core.rating_summary import FURTHER_FIGURES, PAIR_FIGURES, Rating, summarise_ratings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
FIVE = range(1, 6)
_ = None


def summary(*columns, levels=FIVE):
    ratings = [
        Rating(f"item {item}", "", "", f"rater {rater}", False, {"score": score})
        for rater, column in enumerate(columns)
        for item, score in enumerate(column)
        if score is not None
    ]
    return summarise_ratings(ratings, {"score": "Score"}, levels, "HC")["aspects"][0]


def values(figures, *names):
    return [figures[name]["value"] for name in names]


def from_table(table):
    pairs = [(row + 1, column + 1) for (row, column), count in np.ndenumerate(table) for _ in range(count)]
    return summary(*zip(*pairs, strict=True), levels=range(1, len(table) + 1))


def test_three_by_three_table():
    table = [[0, 4, 1], [0, 8, 0], [0, 1, 5]]
    figures = from_table(table)
    assert values(figures, "kappa_unweighted", "kappa_linear") == pytest.approx([0.4842, 0.4701], abs=5e-5)
    assert figures["table"] == table
    assert values(figures, "exact_pct", "within_one_pct") == pytest.approx([1300 / 19, 1800 / 19])


def test_stuarts_eye_grades_and_their_large_sample_interval():
    table = [[1520, 266, 124, 66], [234, 1512, 432, 78], [117, 362, 1772, 205], [36, 82, 179, 492]]
    figures = from_table(table)
    kappas = values(figures, "kappa_unweighted", "kappa_linear", "kappa_quadratic")
    assert kappas == pytest.approx([0.5954, 0.6524, 0.7023], abs=5e-5)
    analytic, linear = cohens_kappa(np.array(table), wt="linear"), figures["kappa_linear"]
    assert [linear["low"], linear["high"]] == pytest.approx(
        [analytic.kappa_low, analytic.kappa_upp], abs=0.002
    )


def test_weights_span_the_full_scale_when_scores_go_unused():
    figures = summary([1, 1, 2, 2, 5, 5], [1, 2, 1, 2, 5, 5])
    assert values(figures, "kappa_linear", "kappa_quadratic") == pytest.approx([0.8125, 0.942], abs=5e-4)
    assert summary([1, 2, 5, 5], [1, 5, 5, 2])["kappa_quadratic"]["value"] == pytest.approx(0.294, abs=5e-4)


def test_shrout_and_fleiss_targets_and_judges():
    targets = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    figures = summary(*zip(*targets, strict=True), levels=range(1, 11))
    assert values(figures, "icc_a1", "icc_ak", "icc_c1") == pytest.approx([0.2898, 0.6201, 0.7148], abs=5e-5)


def test_krippendorffs_observers_and_units():
    figures = summary(
        [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
        [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
    )
    assert figures["alpha_ordinal"]["value"] == pytest.approx(0.8154, abs=5e-5)
    assert figures["n"] == 11
    assert [pair["n"] for pair in figures["pairs"]] == [9, 8, 9, 9, 10, 10]


def test_a_steady_lean_lowers_absolute_agreement_but_not_consistency():
    figures = summary([1, 2, 3, 4], [2, 3, 4, 5])
    assert values(figures, "icc_a1", "icc_c1") == pytest.approx([0.769, 1], abs=5e-4)
    assert [row["lean"]["value"] for row in figures["leans"]] == [-1, 1]


def test_ac2_of_a_small_table_worked_by_hand():
    # Weights 1, 3/4 and 0 sum to 6, and the levels' shares are 1/2, 1/4 and 1/4.
    chance = 6 / (3 * 2) * (1 - 1 / 4 - 1 / 16 - 1 / 16)
    figures = summary([1, 1, 2, 1], [1, 2, 3, 3], levels=range(1, 4))
    assert figures["ac2_quadratic"]["value"] == pytest.approx((2.5 / 4 - chance) / (1 - chance))
    figures = summary([1, 1, 2, 3], [1, 1, 2, 2], levels=range(1, 4))
    chance = 1 - 1 / 4 - 9 / 64 - 1 / 64
    assert figures["ac2_quadratic"]["value"] == pytest.approx((3.75 / 4 - chance) / (1 - chance))


def test_constant_scores_leave_kappa_undefined_with_full_agreement():
    figures = summary([3] * 10, [3] * 10)
    assert (
        values(figures, "kappa_linear", "kappa_quadratic", "alpha_ordinal", "icc_a1", "icc_ak") == [None] * 5
    )
    assert "every score is the same" in figures["kappa_linear"]["why"]
    assert figures["exact_pct"]["value"] == 100
    assert 50 < figures["exact_pct"]["low"] < 80
    json.dumps(figures, allow_nan=False)


def test_skipped_items_count_neither_for_observed_nor_for_chance_agreement():
    one, other = [1, 2, 3, 4, 5, 1, 2, 3], [1, 3, 3, 5, 4, 2, 2, 3]
    figures = summary([*one, 5, 5], [*other, _, _])
    assert figures["n"] == 8
    assert figures == summary(one, other)


@pytest.mark.parametrize(
    ("columns", "why"),
    [([], "no scores"), ([[1, 2, 3]], "second rater"), ([[1, 2, _, _], [_, _, 3, 4]], "by two raters")],
)
def test_nothing_to_compare_is_explained(columns, why):
    figures = summary(*columns)
    assert figures["n"] == 0
    assert all(figures[name]["value"] is None and why in figures[name]["why"] for name in PAIR_FIGURES)


def test_too_few_participants_give_a_value_without_an_interval():
    kappa = summary([1, 2, 3, 4], [1, 2, 4, 4])["kappa_linear"]
    assert kappa["value"] > 0
    assert kappa["low"] is None
    assert "5 participants" in kappa["why"]


def random_columns(seed, raters, items=30):
    rng = np.random.default_rng(seed)
    return np.clip(rng.integers(1, 6, items) + rng.integers(-1, 2, (raters, items)), 1, 5).tolist()


@given(st.integers(0, 10_000))
def test_two_raters_match_scikit_learn(seed):
    one, other = random_columns(seed, 2)
    expected = [cohen_kappa_score(one, other, labels=FIVE, weights=w) for w in (None, "linear", "quadratic")]
    figures = summary(one, other)
    assert values(figures, "kappa_unweighted", "kappa_linear", "kappa_quadratic") == pytest.approx(expected)
    assert figures["table"] == confusion_matrix(one, other, labels=FIVE).tolist()


def test_more_raters_pool_observed_and_chance_disagreement_over_pairs():
    columns = random_columns(1, 4)
    pairs = list(combinations(columns, 2))
    observed = sum(np.abs(np.subtract(*pair)).mean() for pair in pairs)
    chance = sum(np.abs(np.subtract.outer(*pair)).mean() for pair in pairs)
    figures = summary(*columns)
    assert figures["kappa_linear"]["value"] == pytest.approx(1 - observed / chance)
    assert [pair["kappa_linear"]["value"] for pair in figures["pairs"]] == pytest.approx(
        [cohen_kappa_score(*pair, labels=FIVE, weights="linear") for pair in pairs]
    )


def test_icc_matches_statsmodels_analysis_of_variance():
    columns = random_columns(2, 3)
    rows = pd.DataFrame(
        [(*at, score) for at, score in np.ndenumerate(columns)], columns=["rater", "item", "y"]
    )
    items, raters, error = anova_lm(ols("y ~ C(item) + C(rater)", rows).fit())["mean_sq"]
    single = (items - error) / (items + 2 * error + 3 * (raters - error) / 30)
    mean = (items - error) / (items + (raters - error) / 30)
    assert values(summary(*columns), "icc_a1", "icc_ak") == pytest.approx([single, mean])


def test_two_of_eight_raters_for_each_item_estimate_what_all_eight_would():
    columns = np.array(random_columns(3, 8, items=3000))
    chosen = np.random.default_rng(3).random(columns.shape).argsort(axis=0) < 2
    names = ("kappa_linear", "kappa_quadratic", "alpha_ordinal", "icc_a1", "icc_c1")
    sparse = values(summary(*np.where(chosen, columns, None).tolist()), *names)
    assert sparse == pytest.approx(values(summary(*columns.tolist()), *names), abs=0.02)


def test_total_is_missing_when_an_aspect_is():
    ratings = [
        Rating(
            str(item), "", "", rater, False, {"a": item, "b": 2} if (item, rater) != (5, "x") else {"a": 5}
        )
        for item in FIVE
        for rater in "xy"
    ]
    aspects = summarise_ratings(ratings, {"a": "A", "b": "B"}, FIVE, "")["aspects"]
    assert [(aspect["key"], aspect["n"], aspect["scale"]) for aspect in aspects] == [
        ("a", 5, [1, 5]),
        ("b", 4, [1, 5]),
        ("total", 4, [2, 10]),
    ]


def test_repeats_measure_agreement_with_oneself_and_nothing_else():
    x, y, x_again, y_again = random_columns(4, 4)
    given = {("x", False): x, ("y", False): y, ("x", True): x_again[:10], ("y", True): y_again[:12]}
    ratings = [
        Rating(f"item {item}", "", "", rater, is_repeat, {"score": score})
        for (rater, is_repeat), column in given.items()
        for item, score in enumerate(column)
    ]
    [figures] = summarise_ratings(ratings, {"score": "Score"}, FIVE, "")["aspects"]
    assert figures["kappa_linear"] == summary(x, y)["kappa_linear"]
    assert [(row["rater"], row["n"]) for row in figures["repeats"]] == [("x", 10), ("y", 12), (None, 22)]
    expected = cohen_kappa_score(x[:10], x_again[:10], labels=FIVE, weights="linear")
    assert figures["repeats"][0]["kappa_linear"]["value"] == pytest.approx(expected)


def test_copying_a_participants_recordings_does_not_narrow_the_interval():
    def kappa(copies):
        ratings = [
            Rating(f"{item} {copy}", f"P{item}", "", str(rater), False, {"score": score})
            for rater, column in enumerate(random_columns(5, 2))
            for item, score in enumerate(column)
            for copy in range(copies)
        ]
        return summarise_ratings(ratings, {"score": "Score"}, FIVE, "")["aspects"][0]["kappa_linear"]

    assert kappa(10) == pytest.approx(kappa(1))


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 11), st.sampled_from("abc"), st.booleans()),
        st.dictionaries(st.sampled_from("pq"), st.integers(1, 5)),
        max_size=60,
    )
)
def test_any_ratings_give_explained_figures_in_any_order(answers):
    ratings = [
        Rating(str(item), f"P{item % 8}", ("HC", "PS")[item % 2], rater, is_repeat, scores)
        for (item, rater, is_repeat), scores in answers.items()
    ]
    result, backwards = (
        summarise_ratings(rows, {"p": "P", "q": "Q"}, FIVE, "HC") for rows in (ratings, ratings[::-1])
    )
    assert json.dumps(result, allow_nan=False) == json.dumps(backwards)
    for one in (aspect[name] for aspect in result["aspects"] for name in PAIR_FIGURES + FURTHER_FIGURES):
        assert one["why"] if one["low"] is None else one["low"] <= one["value"] <= one["high"]
