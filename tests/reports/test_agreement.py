import json

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.actions.answers import mark_informed
from annotator.core.scale import Aspect, Scale
from annotator.reports.agreement import compute_agreement
from annotator.reports.agreement.prose import methods
from benchmarks.simulated_study import simulated_study
from tests.support.studies import (
    add_key_frame,
    add_recording,
    admin_of,
    assign,
    landmark_answer,
    make_member,
    rating_answer,
    submit,
)

FACE = np.linspace((0, 0), (120, 160), 68)


def face(error_pct=0, **fields):
    return landmark_answer(np.add(FACE, (2 * error_pct, 0)), **fields)


def figures_of(study):
    return json.loads(json.dumps(compute_agreement(admin_of(study)), allow_nan=False))


def sets_of(study):
    sets = figures_of(study)["landmarks"]["sets"]
    return [(one["key"], one["n"], round(one["mean"]["value"], 6)) for one in sets]


@pytest.fixture
def recording(study):
    return add_recording(study)


@pytest.fixture
def pair(study):
    return [make_member(study, "annotator", "clinician") for _ in range(2)]


def annotate_twice(pair, key_frame, first, second, **fields):
    submit(assign(pair[0], key_frame), first)
    submit(assign(pair[1], key_frame, "second", **fields), second)


def test_an_empty_study_has_no_figures_and_no_methods(study):
    figures = figures_of(study)
    assert figures["landmarks"]["sets"] == []
    assert figures["ratings"]["aspects"][0]["why"] == "There are no scores yet."
    assert methods(figures) == []


def test_ways_of_starting_are_never_pooled_and_the_independent_one_leads(study, recording, pair):
    frames = [add_key_frame(recording, index) for index in range(5)]
    annotate_twice(pair, frames[0], face(), face(1))
    annotate_twice(pair, frames[1], face(), face(3, carried=True))
    for frame in frames[2:]:
        annotate_twice(pair, frame, face(), face(0), start="pre_label")
    original = pair[0].assignments.get(key_frame=frames[0])
    submit(assign(pair[0], frames[0], "repeat", repeat_of=original, start="mean_shape"), face(0.5))

    assert sets_of(study) == [
        ("meanshape-prelabel", 1, 1),
        ("meanshape-prelabel-carried", 1, 3),
        ("prelabel-prelabel", 3, 0),
        ("repeat-meanshape-prelabel", 1, 0.5),
    ]
    assert "not independent" in " ".join(methods(figures_of(study)))


def test_a_slip_can_be_put_right_until_another_answer_was_seen(study, recording, pair):
    key_frame = add_key_frame(recording)
    annotate_twice(pair, key_frame, face(), face(9))
    second = pair[1].assignments.get()
    submit(second, face(2))
    mark_informed(pair[1], key_frame=key_frame)
    submit(second, face(0))
    assert sets_of(study) == [("meanshape-prelabel", 1, 2)]


def test_calibration_unusable_frames_and_unplaceable_points_are_left_out(study, recording, pair):
    kept, practised, blurred = (add_key_frame(recording, index) for index in range(3))
    astray = face(1, unplaceable=[30], unusable=" ")
    astray["points"][30] = [900, 900]
    annotate_twice(pair, kept, face(), astray)
    annotate_twice(pair, practised, face(), face(7))
    submit(assign(pair[0], practised, "calibration"), face())
    annotate_twice(pair, blurred, face(), face(8, unusable="null"))

    landmarks = figures_of(study)["landmarks"]
    assert sets_of(study) == [("meanshape-prelabel", 1, 1)]
    assert (landmarks["calibration_items"], landmarks["unusable"]) == (1, 1)
    assert landmarks["sets"][0]["points_left_out"] == 1


def test_pre_labels_accepted_unseen_stand_out(study, recording, pair):
    for index, (moved, active_s) in enumerate([([], 1), ([], 2), ([1, 2, 3], 60)]):
        submit(assign(pair[0], add_key_frame(recording, index)), face(moved=moved), active_s=active_s)
    [row] = figures_of(study)["landmarks"]["effort"]
    assert (row["annotator"], row["n"], row["median_active_s"], row["median_moved"]) == ("M02", 3, 2, 0)
    assert row["untouched_pct"] == pytest.approx(200 / 3)


def test_ratings_leave_out_and_count_what_could_not_be_rated(study, pair):
    whole, partial, unusable, practised = (add_recording(study) for _ in range(4))
    for recording in (whole, partial, unusable, practised):
        submit(assign(pair[0], recording))
    submit(assign(pair[1], whole))
    scores = {"symmetry": 1, "rom": 2, "speed": 3, "variability": 4}
    submit(assign(pair[1], partial), rating_answer(scores, cannot_rate={"fatigue": "Too short"}))
    submit(assign(pair[1], unusable), rating_answer(unusable="Too dark"))
    submit(assign(pair[1], practised))
    submit(assign(pair[1], practised, "calibration"))

    figures = figures_of(study)
    assert [aspect["n"] for aspect in figures["ratings"]["aspects"]] == [2, 2, 2, 2, 1, 1]
    left_out = (
        "Left out: 1 calibration recording, 1 rating marked as unusable and 1 score marked “cannot rate”."
    )
    assert left_out in methods(figures)[0]


def test_a_studys_own_scale_is_used_in_full(study, recording, pair):
    grades = Scale("House–Brackmann", (1, 2, 3, 4, 5, 6), (Aspect("grade", "Grade", tuple("abcdef")),))
    study.scale_definition = grades.to_json()
    study.save()
    for member, grade in zip(pair, (6, 4), strict=True):
        submit(assign(member, recording), rating_answer({"grade": grade}))
    [aspect] = figures_of(study)["ratings"]["aspects"]
    assert np.argwhere(aspect["table"]).tolist() == [[5, 3]]


def test_an_admin_sees_nothing_of_items_that_they_still_have_to_answer(study, recording, pair):
    admin, key_frame = admin_of(study), add_key_frame(recording)
    for member in pair:
        submit(assign(member, recording))
    submit(assign(pair[0], key_frame), face())
    own = [assign(admin, recording), assign(admin, key_frame, "second")]

    before = figures_of(study)
    assert (before["ratings"]["items"], before["landmarks"]["effort"]) == (0, [])
    assert (before["ratings"]["withheld"], before["landmarks"]["withheld"]) == (1, 1)
    assert before["ratings"]["aspects"][0]["comparison"]["groups"] == []

    for assignment in own:
        submit(assignment)
    after = figures_of(study)
    assert (after["ratings"]["raters"], after["ratings"]["withheld"]) == (["M01", "M02", "M03"], 0)
    assert "M01 also administered the study" in methods(after)[-1]


def test_methods_claim_only_what_was_done(study, recording, pair):
    submit(assign(pair[0], recording))
    assign(pair[1], recording)
    text = " ".join(methods(figures_of(study)))
    assert "1 rater scored 1 recording of 1 participant (1 HC) in the task KISS" in text
    assert "interim results, with 1 assignment still open" in text
    for claim in ("κ", "Kruskal", "repeat", "landmarks", "administered", "synthetic", "shuffled"):
        assert claim not in text


def test_queries_do_not_grow_with_the_study(db):
    counts = []
    for size in ((3, 6, 12), (9, 30, 90)):
        admin = admin_of(simulated_study(*size))
        with CaptureQueriesContext(connection) as queries:
            compute_agreement(admin)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_recording_and_raters_that_arrive_during_the_job_do_not_fail_it(study):
    waiting = [True]

    def arrive_before_the_answers_are_read(execute, sql, *rest):
        if "annotator_assignment" in sql and waiting and waiting.pop():
            late = add_recording(study)
            for _ in range(2):
                submit(assign(make_member(study, "clinician"), late))
        return execute(sql, *rest)

    with connection.execute_wrapper(arrive_before_the_answers_are_read):
        assert figures_of(study)["ratings"]["items"] == 1
