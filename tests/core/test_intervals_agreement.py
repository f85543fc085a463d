import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from annotator.core.intervals import Interval, Segment
from annotator.core.intervals_agreement import (
    compare_people,
    compare_suggestions,
    matches,
    summarise_classes,
    summarise_people,
)

TIMES_S = np.arange(101) / 10


def test_a_match_is_one_to_one_of_one_type_at_half_the_union():
    gold = [Interval(0, 9, "raise"), Interval(20, 29, "raise"), Interval(40, 49, "raise")]
    halves = [Interval(0, 4, "raise"), Interval(5, 9, "raise")]

    assert matches([*halves, Interval(20, 23, "raise"), Interval(40, 49, "frown")], gold) == [(0, 0)]


def test_the_figures_between_people():
    a = [Interval(10, 19, "raise"), Interval(50, 59, "frown"), Interval(80, 84, "raise")]
    b = [Interval(12, 18, "raise"), Interval(50, 62, "frown")]
    frames = np.zeros((2, 100), int)
    for row, own in zip(frames, (a, b), strict=True):
        for one in own:
            row[one.start_frame : one.end_frame + 1] = 1 + (one.label == "frown")

    summary = summarise_people([compare_people(a, b, TIMES_S)], ["P1"])

    figures = [summary[name]["value"] for name in ("f1", "onset_ms", "offset_ms", "offset_bias_ms", "kappa")]
    assert figures == pytest.approx([0.8, 100, 200, 100, cohen_kappa_score(*frames)])


def test_the_papers_table_counts_any_overlap_and_leaves_out_events_in_x():
    graded = [(0, 9, "raise", "A"), (10, 19, "", "N"), (20, 29, "frown", "C"), (30, 39, "raise", "C")]
    graded += [(40, 49, "raise", "E"), (50, 99, "", "X")]
    segments = [Segment(first, last, label, grade=grade) for first, last, label, grade in graded]
    gold = [Interval(first, first + 3, "raise") for first in (8, 14, 22, 42, 60)]

    table = summarise_classes([compare_suggestions(segments, gold, TIMES_S)])

    assert table["ABC"] == pytest.approx(
        {"predicted": 3, "observed": 2, "precision": 2 / 3, "recall": 0.5, "type_match": 0.5, "duration_s": 3}
    )
    assert (table["ABCDE"]["recall"], table["N"]["observed"], table["X"]["observed"]) == (0.75, 1, 1)
