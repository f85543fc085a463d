import numpy as np
import pytest
from scipy import stats

from annotator.core.bootstrap import Resamples, mean_estimate, share_pct
from benchmarks.simulated_raters import coverage_pct


@pytest.mark.parametrize("participants", [5, 36, 5000])
def test_a_mean_of_independent_values_gets_students_interval(participants):
    values = np.random.default_rng(0).normal(size=participants)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    one = mean_estimate(values, np.arange(participants))
    assert one["value"] == pytest.approx(values.mean())
    assert one["high"] - one["low"] == pytest.approx(expected.high - expected.low, rel=0.1)


def test_a_share_of_independent_items_gets_wilsons_interval():
    resamples = Resamples(np.arange(400))
    one = share_pct(resamples.total(np.arange(400) < 360) / 400, resamples.units, 400)
    expected = stats.binomtest(360, 400).proportion_ci(method="wilson")
    assert [one["low"], one["high"]] == pytest.approx([100 * expected.low, 100 * expected.high], abs=0.3)


def test_identical_participants_get_no_interval_of_zero_width():
    one = mean_estimate(np.full(10, 0.1), np.arange(10))
    assert one["low"] is None
    assert "same result" in one["why"]


@pytest.mark.parametrize(("participants", "at_least"), [(36, 91), (6, 89)])
def test_intervals_hold_the_true_value_about_95_times_in_100(participants, at_least):
    coverage = coverage_pct(participants, studies=300, seed=participants)
    assert all(at_least <= share <= 99.5 for share in coverage.values()), coverage
