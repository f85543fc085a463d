import numpy as np
import pytest
from scipy import stats

from annotator.core import bias
from annotator.core.paired import friedman, signed_rank_p, spearman
from benchmarks.simulated_bias import verdicts_pct


def people(groups, frames_each=1):
    participant = np.repeat(np.arange(len(groups)), frames_each)
    return bias.Sample(participant, np.arange(len(participant)), list(groups), "a")


def test_where_nothing_was_planted_about_one_study_in_twenty_is_a_false_alarm():
    verdicts = verdicts_pct(0, studies=250, seed=1)

    assert 2 <= verdicts["by participant"] <= 8
    assert verdicts["by frame"] > 80


def test_a_bias_planted_in_one_group_is_found_and_the_group_named():
    assert verdicts_pct(50, studies=40, seed=1)["with the group named"] >= 90


@pytest.mark.parametrize("seed", range(3))
def test_the_exact_tests_agree_with_scipys_permutations(seed):
    first, second = np.random.default_rng(seed).integers(0, 5, (2, 6)).astype(float)
    ours, theirs = stats.rankdata(first), stats.rankdata(second)

    def strength(order, axis):
        return np.abs(stats.pearsonr(order, theirs, axis=axis).statistic)

    every_order = stats.permutation_test([ours], strength, permutation_type="pairings", alternative="greater")
    every_sign = stats.wilcoxon(first - second, method=stats.PermutationMethod())

    assert spearman(first, second) == pytest.approx((np.corrcoef(ours, theirs)[0, 1], every_order.pvalue))
    assert signed_rank_p(first - second) == pytest.approx(every_sign.pvalue)


def test_a_handful_of_people_cannot_give_a_tiny_p():
    assert spearman(np.arange(5.0), np.arange(5.0)) == pytest.approx((1, 2 / 120))
    assert signed_rank_p(np.ones(5)) == 2 / 32
    assert bias.by_participant(np.arange(6.0), people("AAABBB"))["p"] == pytest.approx(2 / 20)


def test_friedmans_test_uses_the_complete_rows():
    table = np.array([[1, 2, 3], [2, 4, 5], [1, 3, 9], [0, 1, 2], [9, np.nan, 0]])

    assert friedman(table) == pytest.approx({"chi2": 8, "df": 2, "p": np.exp(-4), "kendalls_w": 1, "n": 4})
    assert friedman(np.ones((4, 3))) is None


def test_more_frames_of_the_same_people_are_no_more_evidence():
    means, groups = np.array([1, 2, 4, 3, 5, 6, 2.5, 7.0]), "AAAABBBB"
    score = np.array([2, 1, 3, 5, 4, 8, 7, 6.0])
    few, many = (
        (
            bias.by_participant(np.repeat(means, count), people(groups, count))["p"],
            bias.by_number(np.repeat(means, count), np.repeat(score, count), people(groups, count))["p"],
            bias.by_severity(np.repeat(means, count), {"x": np.repeat(score, count)}, people("A" * 8, count))[
                0
            ]["p"],
        )
        for count in (1, 50)
    )

    assert few == many


def test_a_category_that_changes_between_visits_is_tested_within_people():
    sample, state = people("A" * 8, 2), np.tile(["off", "on"], 8)
    errors = np.repeat(np.arange(8.0), 2) + 0.1 * (state == "off")

    within = bias.by_category(errors, state, sample)
    between = bias.by_category(errors, np.array(["F"] * 9 + ["M"] * 7), sample)

    assert (within["test"], within["n"], within["p"]) == ("Within people", 8, 2 / 256)
    # The fifth person is in both categories, and so in neither.
    assert (between["test"], between["n"], between["p"]) == ("Between people", 7, pytest.approx(2 / 35))


def test_a_frame_without_a_face_is_under_no_limit_and_one_that_was_not_tried_does_not_count():
    errors, tried = np.array([1, 3, np.nan, 2.5, np.nan]), np.array([True] * 4 + [False])

    result = bias.curve(errors, tried, people("AAAAA"))

    assert (result["close_pct"]["value"], result["curve"][20], result["curve"][-1]) == (50, 0, 75)
