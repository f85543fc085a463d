"""Repetitions and kinematics, on simulated tracks with head motion and noise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from annotator.core.motion.analysis import analyse
from annotator.core.motion.signals import smoothed, steadied
from annotator.core.motion.varied import varied_frames
from annotator.vision.synthetic.tasks import TASKS
from tests.support.performances import performed, tracked


def analysed(truth, points=None, **options):
    face = steadied(tracked(truth) if points is None else points)
    return analyse(
        face.points, truth.times_s, truth.task, truth.asked, **{"loudness": truth.loudness} | options
    )


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("seed", range(3))
def test_each_repetition_is_found_at_its_peak_with_the_weak_side(task, seed):
    truth = performed(task, seed, amplitude=0.5)

    found = analysed(truth)

    assert len(found.repetitions) == len(truth.peaks)
    off = [
        max(first - one.peak, one.peak - last)
        for one, (first, last) in zip(found.repetitions, truth.peaks, strict=True)
    ]
    assert np.median(off) <= 1
    assert found.summary["weak_side"] == (truth.weak_side or "")
    assert found.summary["range_of_motion"] == pytest.approx(truth.range_of_motion, rel=0.1)


@pytest.mark.parametrize(
    ("task", "count", "repetitions", "phases"),
    [
        ("KISS", 5, 5, ["rest", "midpoint", "peak"]),
        ("PA", 18, 3, ["p", "midpoint", "a"]),
        ("PATAKA", 9, 3, ["p", "a", "pa to ta"]),
        ("BBP", 10, 10, ["b of Buy", "o of Bobby", "a", "p of puppy", "y of puppy"]),
    ],
)
@pytest.mark.parametrize("with_sound", [True, False])
def test_each_task_gets_its_own_frames_in_order(task, count, repetitions, phases, with_sound):
    truth = performed(task, 1, amplitude=1, count=count, fps=50)

    found = analysed(truth, loudness=truth.loudness if with_sound else None)

    chosen = [one.key_frames for one in found.repetitions if one.key_frames]
    frames = [frame for one in chosen for frame in one.values()]
    assert (found.doubts, [list(one) for one in chosen]) == ([], [phases] * repetitions)
    assert frames == sorted(set(frames))
    amount = truth.performance.amounts.max(axis=1) / truth.performance.amounts.max()
    assert max(amount[one[phases[0]]] for one in chosen) < 0.15
    assert frames[-1] - frames[0] > len(amount) / 2


@pytest.mark.parametrize("count", [2, 7])
def test_a_wrong_count_is_reported_and_never_made_up(count):
    found = analysed(performed("OPEN", 0, count=count))

    assert len(found.repetitions) == count
    assert f"Found {count} repetitions where 5 were asked for." in found.doubts


@pytest.mark.parametrize("task", TASKS)
def test_a_still_face_on_a_moving_head_has_no_repetition(task):
    found = analysed(performed(task, 2, amplitude=1e-9), loudness=None)

    assert (found.repetitions, found.summary, bool(found.doubts)) == ([], None, True)


def test_a_gap_stays_a_gap_and_costs_only_its_repetition():
    truth = performed("BROW", 4, amplitude=1, count=5)
    points, lost = tracked(truth), truth.peaks[2][0] - 4
    points[lost : lost + 2] = np.nan

    found = analysed(truth, points)

    assert np.flatnonzero(np.isnan(found.curve)).tolist() == [lost, lost + 1]
    assert [one is None for one in found.measured] == [False, False, True, False, False]
    assert found.doubts == ["The face is lost during a repetition."]


def test_a_recording_that_stops_at_a_peak_keeps_that_repetition_and_says_so():
    truth = performed("OPEN", 3, amplitude=1, count=5)
    frames = truth.peaks[-1][1] + 1

    found = analyse(steadied(tracked(truth)[:frames]).points, truth.times_s[:frames], "OPEN", 5)

    assert (len(found.repetitions), found.doubts) == (5, ["It ends in the middle of a movement."])


def test_a_mirror_swaps_the_weak_side():
    truth = performed("BIGSMILE", 0, amplitude=1, weak_side="left")

    plain, mirrored = (analysed(truth, mirrored=mirrored).summary for mirrored in (False, True))

    assert (plain["weak_side"], mirrored["weak_side"]) == ("left", "right")
    assert plain["asymmetry_pct"] == pytest.approx(-mirrored["asymmetry_pct"])


def test_the_figures_of_a_movement_that_is_known_exactly():
    # The rate falls by half midway, so frame numbers are no clock.
    times_s = np.append(np.arange(0, 5, 1 / 60), np.arange(5, 10.6, 1 / 30))
    number, phase = np.divmod(times_s - 0.5, 2)
    ranges = np.array([20, 19, 18, 17, 16, 0, 0])
    points = np.zeros((len(times_s), 68, 2))
    opening = ranges[number.astype(int)] * np.sin(np.pi * np.minimum(phase / 1.5, 1)) ** 2
    points[:, [57, 58, 56], 1] = opening[:, None] * (1, 1, 0.6)

    summary = analyse(points, times_s, "OPEN", 5).summary

    assert summary["range_of_motion"] == pytest.approx(18, rel=0.02)
    assert summary["peak_speed"] == pytest.approx(18 * np.pi / 1.5, rel=0.02)
    assert summary["peak_acceleration"] == pytest.approx(18 * 2 * (np.pi / 1.5) ** 2, rel=0.03)
    assert [summary[f"{name}_pct"] for name in ("asymmetry", "variability", "trend")] == pytest.approx(
        [40, 100 * 2.5**0.5 / 18, -100 / 18], rel=0.06
    )


@pytest.mark.parametrize(("task", "syllables"), [("PA", 1), ("PATAKA", 3)])
def test_the_syllable_rate_is_the_same_from_the_sound_and_from_the_lips(task, syllables):
    truth = performed(task, 5, amplitude=1)
    true_hz = syllables * truth.fps / np.diff([first for first, _ in truth.peaks]).mean()

    for loudness in (truth.loudness, None):
        assert analysed(truth, loudness=loudness).summary["syllable_rate_hz"] == pytest.approx(
            true_hz, rel=0.03
        )


@given(st.lists(st.floats(-5, 5), min_size=4, max_size=4), st.integers(0, 999))
def test_the_filter_returns_a_cubic_and_its_slope_on_uneven_times(coefficients, seed):
    times_s = np.cumsum(np.random.default_rng(seed).uniform(0.02, 0.04, 50))
    cubic = np.polynomial.Polynomial(coefficients)

    position, speed, _ = smoothed(cubic(times_s)[:, None], times_s, 0.1)[..., 0]

    assert position == pytest.approx(cubic(times_s), abs=0.01)
    assert speed == pytest.approx(cubic.deriv()(times_s), abs=0.1)


def test_varied_frames_are_sharp_and_span_the_movement():
    truth = performed("OPEN", 0, amplitude=1)
    sharpness = (
        np.where(np.arange(len(truth.times_s)) % 3, 1.0, 0.1)
        + np.random.default_rng(0).random(len(truth.times_s)) / 9
    )

    frames = varied_frames(steadied(tracked(truth)), sharpness, 4)

    opening = truth.performance.amounts.max(axis=1)
    assert (len(set(frames)), all(frame % 3 for frame in frames)) == (4, True)
    assert np.ptp(opening[frames]) > 0.8 * opening.max()


@pytest.mark.parametrize("turn_deg", [-40, 0, 20])
def test_a_heads_turn_is_measured_to_either_side(turn_deg):
    flat = performed("OPEN", 0).points
    turned = Rotation.from_euler("y", turn_deg, degrees=True).as_matrix()
    points = np.dstack([flat, np.zeros(flat.shape[:2])]) @ turned

    assert steadied(points).turn_deg == pytest.approx(abs(turn_deg), abs=0.5)
