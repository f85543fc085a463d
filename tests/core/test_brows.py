"""The detector on simulated tracks whose events are known."""

import numpy as np
import pytest

from annotator.core.brows.detector import METHODS, suggest
from annotator.core.brows.refit import Labelled, refit
from annotator.core.errors import BadInput
from annotator.core.intervals import SURE_GRADES, Interval
from tests.support import tracks

RATES = [14, 30, 60, "variable"]


def found(times_s, points, method="fitted"):
    """(start_s, end_s, label, side) of classes A to C, once the segments are known to tile the recording."""
    segments = suggest([tracks.features(times_s, points)], method)[0].segments
    assert [one.start_frame for one in segments] + [len(points)] == [0] + [
        one.end_frame + 1 for one in segments
    ]
    return [(*one.seconds(times_s), one.label, one.side) for one in segments if one.grade in SURE_GRADES]


def assert_same(made, true, within_s=0.15):
    assert [one[2:] for one in made] == [one[2:] for one in true]
    assert np.allclose([one[:2] for one in made], [one[:2] for one in true], atol=within_s)


@pytest.mark.parametrize("flat", [False, True], ids=["3D", "2D"])
@pytest.mark.parametrize("fps", RATES)
def test_raises_frowns_and_their_sides_are_found_at_any_frame_rate(fps, flat):
    times_s = tracks.clock(14, fps)
    events = [
        (1, 2, "raise", "both"),
        (4, 5, "frown", "both"),
        (7, 8, "raise", "left"),
        (11, 12.5, "raise", "right"),
    ]
    points = tracks.moving_face(times_s, events)

    assert_same(found(times_s, tracks.projected(points) if flat else points), events)


@pytest.mark.parametrize(
    ("length_s", "starts_s"), [(2, [0.6]), (7.4, [0.4, 1.8, 3.2, 4.6, 6.0])], ids=["2 s", "BROW task"]
)
def test_a_clip_that_is_mostly_raises_still_has_a_resting_level(length_s, starts_s):
    times_s, events = tracks.clock(length_s, 30), [(start, start + 1, "raise", "both") for start in starts_s]

    assert_same(found(times_s, tracks.moving_face(times_s, events)), events)


@pytest.mark.parametrize("fps", RATES)
@pytest.mark.parametrize("what", ["still", "noise", "nod", "shake", "blinks"])
def test_a_face_whose_brows_do_not_move_has_no_event(what, fps):
    times_s = tracks.clock(10, fps)
    swing = sum(tracks.pulse(times_s, start, start + 0.8, 0.4) for start in (2, 5, 7))
    how = {
        "still": {"noise_mm": 0},
        "noise": {"noise_mm": 1.5},
        "nod": {"pitch": 0.35 * swing},
        "shake": {"yaw": 0.4 * swing},
        "blinks": {"shut": sum(tracks.pulse(times_s, start, start + 0.25, 0.1) for start in (2, 5, 7))},
    }[what]
    points = tracks.moving_face(times_s, **how)

    assert found(times_s, points) == found(times_s, tracks.projected(points)) == []


@pytest.mark.parametrize("method", METHODS)
def test_lost_frames_are_class_x_and_shift_nothing(method):
    times_s, events = tracks.clock(8, 25), [(5, 6, "raise", "both")]
    points = tracks.moving_face(times_s, events)
    points[20:45] = np.nan

    segments = suggest([tracks.features(times_s, points)], method)[0].segments

    assert [(one.start_frame, one.end_frame) for one in segments if one.grade == "X"] == [(20, 44)]
    strongest = max(segments, key=lambda one: one.score)
    assert_same([(*strongest.seconds(times_s), strongest.label, strongest.side)], events, 0.25)


def test_a_raise_that_fills_a_clip_is_found_from_the_participants_other_recordings():
    times_s = tracks.clock(3, 25)
    held = tracks.features(times_s, tracks.moving_face(times_s, [(-1, 4, "raise", "both")]))
    resting = [tracks.features(times_s, tracks.moving_face(times_s, seed=seed)) for seed in (1, 2)]

    alone, together = (suggest(group)[0].segments for group in ([held], [held, *resting]))

    assert not any(one.grade in SURE_GRADES for one in alone)
    assert [(one.label, one.frame_count) for one in together] == [("raise", 75)]


def test_a_refit_gains_on_people_left_out_when_their_raises_are_faint():
    times_s = tracks.clock(30, 25)
    events = [(start, start + 1, "raise", "both") for start in range(2, 29, 3)]
    gold = [Interval(25 * start, 25 * end - 1, "raise") for start, end, *_ in events]
    people = [
        [
            Labelled(
                tracks.features(times_s, tracks.moving_face(times_s, events, raise_mm=1.9, seed=seed)), gold
            )
        ]
        for seed in range(4)
    ]

    result = refit(people)

    assert result.after["f1"] > result.before["f1"] + 0.3
    with pytest.raises(BadInput, match="at least 3 participants"):
        refit(people[:2])
