import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from annotator.core.groups import compare_groups, holm
from benchmarks.simulated_raters import false_positives_pct


def compared(rows_each=1, control="HC", **groups):
    names = [name for name, values in groups.items() for _ in values]
    participant = np.repeat(np.arange(len(names)), rows_each)
    values = np.concatenate(list(groups.values())).astype(float)[participant]
    return compare_groups(values, participant, [names[one] for one in participant], control, (-9, 9))


@given(st.integers(0, 1000), st.integers(1, 20))
def test_matches_scipy_on_participants_means_however_many_rows_each_has(seed, rows_each):
    rng = np.random.default_rng(seed)
    hc, als, ps = (rng.normal(shift, 1, size).round(1) for shift, size in ((0, 11), (0.5, 11), (1, 14)))
    result = compared(rows_each, HC=hc, ALS=als, PS=ps)

    overall = result["kruskal_wallis"]
    assert [overall["h"], overall["p"]] == pytest.approx(stats.kruskal(hc, als, ps))
    assert overall["epsilon_squared"] == pytest.approx(overall["h"] / 35)
    assert [(row["group"], row["participants"]) for row in result["groups"]] == [
        ("HC", 11),
        ("ALS", 11),
        ("PS", 14),
    ]
    tests = [row["against_control"] for row in result["groups"][1:]]
    for test, group in zip(tests, (als, ps), strict=True):
        u, p = stats.mannwhitneyu(group, hc)
        assert [test["p"], test["delta"]["value"]] == pytest.approx([p, 2 * u / (len(group) * 11) - 1])
    smaller, larger = sorted(tests, key=lambda test: test["p"])
    assert smaller["p_holm"] == pytest.approx(min(1, 2 * smaller["p"]))
    assert larger["p_holm"] == pytest.approx(max(smaller["p_holm"], larger["p"]))


def test_holms_correction_matches_statsmodels():
    p_values = [0.04, 0.001, 0.6, 0.03, 0.04, 0.7, 0.011]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_three_against_three_with_ties_cannot_be_significant():
    test = compared(HC=[1, 1, 1], PS=[2, 2, 2])["groups"][1]["against_control"]
    assert test["p"] == pytest.approx(2 / 20)
    assert test["delta"]["value"] == 1


@pytest.mark.parametrize(
    ("groups", "why"),
    [
        ({"HC": [1, 2, 3]}, "two groups"),
        ({"HC": [1], "PS": [2, 3]}, "two groups"),
        ({"HC": [1, 1], "PS": [1, 1]}, "same mean"),
        ({"ALS": [1, 2], "PS": [2, 3]}, "control group (HC)"),
    ],
)
def test_what_cannot_be_tested_is_explained(groups, why):
    result = compared(**groups)
    assert why in result["why"]
    assert [row["against_control"] for row in result["groups"]] == [None] * len(groups)


def test_groups_that_do_not_differ_are_rejected_one_time_in_twenty():
    rejected = false_positives_pct(participants=36, studies=600, seed=0)
    assert 3 <= rejected["Kruskal–Wallis by participant"] <= 7
    assert 2.5 <= rejected["rank-sum with Holm by participant"] <= 7
    assert rejected["Kruskal–Wallis by frame"] > 50


def test_the_interval_of_cliffs_delta_has_the_width_that_theory_gives():
    rng = np.random.default_rng(1)
    hc, ps = rng.normal(0, 1, 60), rng.normal(0.5, 1, 60)
    signs = np.sign(np.subtract.outer(ps, hc))
    # DeLong's variance.
    error = np.sqrt((signs.mean(axis=0).var(ddof=1) + signs.mean(axis=1).var(ddof=1)) / 60)
    delta = compared(HC=hc, PS=ps)["groups"][1]["against_control"]["delta"]
    assert delta["high"] - delta["low"] == pytest.approx(2 * stats.t.ppf(0.975, 59) * error, rel=0.05)
