import json

import numpy as np
import pytest

from annotator.core.landmark_summary import Frame, summarise_landmarks

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
FACE = np.linspace((0, 0), (120, 160), 68)


def shifted(errors_pct):
    """Pairs of faces with these errors, on a diagonal of 200."""
    first = np.array([FACE] * len(errors_pct))
    return first, first + np.multiply.outer(errors_pct, (2.0, 0))[:, None]


def frames(count):
    return [
        Frame(f"f{n}", f"P{n % 5}", ("HC", "PS")[n % 5 > 2], "KISS", ("A", "BC"[n % 2])) for n in range(count)
    ]


def test_mean_shares_curve_and_breakdowns():
    errors = np.array([0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 30])
    summary = summarise_landmarks(*shifted(errors), frames(10))

    assert (summary["n"], summary["participants"]) == (10, 5)
    assert [summary["mean"]["value"], summary["sd"]] == pytest.approx([errors.mean(), errors.std(ddof=1)])
    assert [summary["under_2_pct"]["value"], summary["under_5_pct"]["value"]] == pytest.approx([30, 70])
    for row in summary["curve"]:
        assert row["under_pct"]["value"] == pytest.approx(100 * np.mean(errors < row["limit_pct"]))
    assert [(row["name"], row["n"]) for row in summary["annotators"]] == [("A", 10), ("B", 5), ("C", 5)]
    assert summary["groups"][1]["mean"]["value"] == pytest.approx(errors[[3, 4, 8, 9]].mean())
    assert [row["name"] for row in summary["worst"][:2]] == ["f9", "f8"]


def test_a_part_and_its_points_show_where_answers_differ():
    first, second = shifted(np.zeros(5))
    second[:, 17:22] += (6, 8)
    summary = summarise_landmarks(first, second, frames(5))
    assert {row["name"]: row["mean"]["value"] for row in summary["parts"] if row["mean"]["value"]} == {
        "Right brow": pytest.approx(5)
    }
    assert [row["name"] for row in summary["points"] if row["mean"]["value"]] == [
        "17",
        "18",
        "19",
        "20",
        "21",
    ]


def test_unplaced_points_and_empty_frames_are_left_out_and_counted():
    first, second = shifted(np.ones(6))
    first[:, 36] = second[0] = np.nan
    summary = summarise_landmarks(first, second, frames(6))
    assert (summary["n"], summary["points_left_out"]) == (5, 5)
    assert summary["mean"]["value"] == pytest.approx(1)
    assert (summary["points"][36]["n"], summary["points"][36]["mean"]["value"]) == (0, None)
    json.dumps(summary, allow_nan=False)
    assert summarise_landmarks(first[:1], second[:1], frames(1)) is None
