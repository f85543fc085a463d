import re
from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import pytest

from annotator.models import Assignment, KeyFrame, Plan
from tests.support import studies as make


@pytest.fixture
def lab(study):
    for participant in range(3):
        for task in ("KISS", "OPEN"):
            make.add_recording(
                study, participant=f"P{participant}", group=["HC", "PS"][participant % 2], task=task
            )
    return SimpleNamespace(
        study=study,
        admin=make.client_for(make.admin_of(study)),
        annotators=[make.make_member(study, "annotator") for _ in range(3)],
        clinicians=[make.make_member(study, "clinician") for _ in range(2)],
    )


def send_plan(lab, path="plan/", **changes):
    fields = {
        "annotators": [member.pk for member in lab.annotators],
        "clinicians": [member.pk for member in lab.clinicians],
        "rated_tasks": [task.pk for task in lab.study.tasks.all()],
        "second_start": "mean_shape",
        "brow_tasks": [lab.study.tasks.get(code="KISS").pk],
        "brow_double_pct": 30,
        "brow_second_start": "blank",
        "even_key_frames": 3,
        "double_pct": 50,
        "landmark_repeat_pct": 0,
        "rating_repeat_pct": 0,
        "calibration_faces": 0,
        "calibration_recordings": 0,
    }
    return lab.admin.post(f"/studies/{lab.study.pk}/{path}", fields | changes)


def tally(**chosen):
    return Counter(
        Assignment.objects.exclude(state="handed_on").filter(**chosen).values_list("kind", "round")
    )


def queue(member):
    reply = make.client_for(member).get(f"/api/studies/{member.study_id}/assignments/")
    return [Assignment.objects.get(pk=row["id"]) for row in reply.json()["results"]]


def test_the_preview_creates_nothing_and_shows_what_the_plan_then_creates(lab):
    extras = {"rating_repeat_pct": 30, "landmark_repeat_pct": 10, "calibration_recordings": 1}

    preview = send_plan(lab, "plan/preview/", **extras).text

    assert [table.objects.count() for table in (Plan, Assignment, KeyFrame)] == [0, 0, 0]
    send_plan(lab, **extras)
    totals = [member.assignments.count() for member in (*lab.annotators, *lab.clinicians)]
    assert list(map(int, re.findall(r"<strong>(\d+)</strong>", preview))) == totals
    assert tally() == {
        ("landmarks", "first"): 18,
        ("landmarks", "second"): 9,
        ("landmarks", "repeat"): 3,
        ("rating", "calibration"): 2,
        ("rating", "first"): 12,
        ("rating", "repeat"): 4,
    }
    assert set(Assignment.objects.filter(round="second").values_list("start", flat=True)) == {"mean_shape"}


def test_each_rater_has_a_fixed_order_of_their_own_that_keeps_participants_apart(lab):
    lab.study.seed = 1
    lab.study.save()
    send_plan(lab)

    one, two = ([assignment.recording for assignment in queue(member)] for member in lab.clinicians)

    assert one != two
    assert one == [assignment.recording for assignment in queue(lab.clinicians[0])]
    assert all(a.participant != b.participant for order in (one, two) for a, b in pairwise(order))


def test_a_later_recording_joins_once_it_has_a_participant_and_opened_work_keeps_its_place(lab):
    send_plan(lab)
    begun = queue(lab.clinicians[0])[0]
    make.submit(begun)
    late = make.add_recording(lab.study, participant="")
    make.run_jobs()
    assert tally(recording=late) == {}

    lab.admin.post(f"/recordings/{late.pk}/file/", {"participant": "P9", "task": "KISS"})
    make.run_jobs()

    assert (tally(recording=late)["rating", "first"], tally(recording=late)["landmarks", "first"]) == (2, 3)
    assert tally()["landmarks", "second"] == 11
    listed = queue(lab.clinicians[0])
    assert listed[0] == begun
    assert len({assignment.position for assignment in listed}) == 7


def test_a_leavers_open_work_is_handed_on_and_their_submitted_work_stays(lab):
    send_plan(lab)
    make.run_jobs()
    leaver = lab.annotators[0]
    done = queue(leaver)[0]
    make.submit(done)
    doubled = set(Assignment.objects.filter(round="second").values_list("key_frame", flat=True))

    lab.admin.post(f"/members/{leaver.pk}/roles/", {"remove": ""})
    make.run_jobs()

    current = Assignment.objects.filter(kind="landmarks").exclude(state="handed_on")
    assert list(current.filter(member=leaver)) == [done]
    assert tally(kind="landmarks") == {("landmarks", "first"): 18, ("landmarks", "second"): 9}
    assert set(current.filter(round="second").values_list("key_frame", flat=True)) == doubled
    assert len(set(current.values_list("member", "key_frame"))) == 27


def test_a_changed_plan_deals_again_only_what_nobody_has_opened(lab):
    send_plan(lab, double_pct=100)
    make.run_jobs()
    opened = Assignment.objects.filter(round="second").first()
    make.client_for(opened.member).get(f"/api/assignments/{opened.pk}/")

    send_plan(lab, double_pct=0, rated_tasks=[lab.study.tasks.get(code="KISS").pk], raters_per_recording=1)

    assert tally() == {("landmarks", "first"): 18, ("landmarks", "second"): 1, ("rating", "first"): 3}
    assert Assignment.objects.get(round="second") == opened


def test_a_share_over_a_hundred_is_refused_in_the_preview_and_the_plan(lab):
    assert (
        "Annotated twice (%): Ensure this value is less"
        in send_plan(lab, "plan/preview/", double_pct=101).text
    )
    assert (send_plan(lab, double_pct=101).status_code, Plan.objects.count()) == (200, 0)


def test_the_overview_gives_progress_pace_and_time_left(lab):
    send_plan(lab)
    for assignment, active_s in zip(queue(lab.clinicians[0]), (50, 60, 400), strict=False):
        make.submit(assignment, active_s=active_s)

    rows = re.sub(r"<[^>]+>|\s+", " ", lab.admin.get(f"/studies/{lab.study.pk}/").text)

    assert re.search(rf"{lab.clinicians[0].code}\) +3 of 6 +60 s +3 min +3 ", rows)


def test_eyebrows_go_to_those_chosen_and_their_second_round_starts_blank(lab):
    send_plan(lab, brow_annotators=[member.pk for member in lab.annotators[:2]])

    given = Assignment.objects.filter(kind="intervals").values_list("round", "start", "recording__task__code")
    assert Counter(given) == {("first", "suggestions", "KISS"): 3, ("second", "blank", "KISS"): 1}
