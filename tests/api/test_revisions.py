import uuid

import pytest

from annotator.models import Job, Revision
from tests.support import studies as make


@pytest.fixture
def face(study):
    return make.assign(make.make_member(study, "annotator"), make.add_key_frame(make.add_recording(study), 3))


@pytest.fixture
def rating(study):
    return make.assign(make.make_member(study, "clinician"), make.add_recording(study))


def points(x=1.0):
    return {"points": [[x, 2.0]] * 68}


def save(assignment, answer, *, client=None, **fields):
    body = {"key": str(uuid.uuid4()), "based_on": 0, "answer": answer} | fields
    client = client or make.client_for(assignment.member)
    return client.post(f"/api/assignments/{assignment.pk}/revisions/", body, content_type="application/json")


def fetch(assignment):
    return make.client_for(assignment.member).get(f"/api/assignments/{assignment.pk}/")


def test_a_save_comes_back_and_a_point_outside_the_picture_is_not_clamped(face):
    answer = points(-6.25) | {"unplaceable": [8], "moved": [2, 1, 2]}

    assert save(face, answer, active_s=4).json() == {"revision": 1, "state": "open"}

    shown = fetch(face).json()
    assert (shown["answer"]["points"][0], shown["answer"]["unplaceable"]) == ([-6.25, 2.0], [8])
    assert (shown["active_s"], Revision.objects.get().points_moved) == (4, 2)


def test_a_save_that_is_sent_again_is_stored_once(face):
    key = str(uuid.uuid4())

    replies = [save(face, points(), key=key, submit=True) for _ in range(2)]

    assert [(reply.status_code, reply.json()) for reply in replies] == [
        (201, {"revision": 1, "state": "submitted"})
    ] * 2
    assert Revision.objects.count() == 1


def test_a_stale_save_is_kept_but_not_applied(face):
    save(face, points(1))

    stale = save(face, points(9))

    assert (stale.status_code, stale.json()["code"], stale.json()["answer"]["points"][0][0]) == (
        409,
        "conflict",
        1,
    )
    assert Revision.objects.get(number=None).answer["points"][0][0] == 9
    assert save(face, points(9), based_on=1).json()["revision"] == 2


def test_an_edit_reopens_submitted_work_and_the_submission_stands_until_the_next(face):
    save(face, points(1), submit=True)
    save(face, points(2), based_on=1)
    face.refresh_from_db()
    assert (face.state, face.submission.number) == ("open", 1)

    save(face, points(3), based_on=2, submit=True)
    face.refresh_from_db()
    assert (face.state, face.submission.number, face.unaided.number) == ("submitted", 3, 3)
    assert Job.objects.filter(kind="agreement", state="queued").count() == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"points": [[1, 2]] * 67}, "points: Ensure this field has at least 68"),
        ({"points": [["NaN", 2]] * 68}, "points.0.0: A valid number"),
        ({"points": [[1e9, 2]] * 68}, "points.0.0: Ensure this value is less"),
        (points() | {"occluded": [68]}, "occluded.0"),
        (points() | {"unusable": "a\0b"}, "Null characters"),
        ({}, "points: This field is required"),
    ],
)
def test_a_bad_landmark_answer_names_its_cause(face, answer, cause):
    reply = save(face, answer)

    assert (reply.status_code, Revision.objects.count()) == (400, 0)
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"scores": {"symmetry": 6}}, "Symmetry takes a score from 1 to 5."),
        ({"scores": {"smell": 1}}, "The scale has no aspect 'smell'."),
        ({"scores": {"symmetry": 1}}, "Range of motion needs a score, or a reason why it cannot be rated."),
        (
            make.rating_answer(cannot_rate={"speed": "Too dark"}),
            "Speed has both a score and a reason why it cannot be rated.",
        ),
    ],
)
def test_a_bad_rating_names_its_cause(rating, answer, cause):
    assert save(rating, answer, submit=True).json() == {"detail": cause}


def test_a_part_of_a_rating_can_be_saved_and_an_unusable_recording_submitted(rating):
    assert save(rating, {"scores": {"speed": 2}}).status_code == 201
    assert save(rating, {"unusable": "No face"}, based_on=1, submit=True).json()["state"] == "submitted"


def test_a_colleague_an_admin_and_a_stranger_cannot_save_someones_answer(study, face, client):
    others = [make.make_member(study, "annotator"), make.admin_of(study)]

    assert [save(face, points(), client=make.client_for(other)).status_code for other in others] == [404, 404]
    assert save(face, points(), client=client).status_code == 401
    assert not Revision.objects.exists()


def test_a_tab_that_another_user_opened_is_treated_as_signed_out(face):
    client = make.client_for(face.member)

    assert client.get("/api/studies/", headers={"X-Facegold-User": str(uuid.uuid4())}).status_code == 401
    assert (
        client.get("/api/studies/", headers={"X-Facegold-User": str(face.member.user.key)}).status_code == 200
    )


def test_a_hidden_repeat_waits_for_its_original_and_then_locks_and_hides_it(rating):
    repeat = make.assign(rating.member, rating.recording, "repeat", repeat_of=rating)
    assert fetch(repeat).status_code == 404
    save(rating, make.rating_answer(), submit=True)
    assert fetch(rating).json()["state"] == "submitted"

    served = fetch(repeat)

    assert served.json()["answer"] is None
    assert b"repeat" not in served.content
    assert (fetch(rating).json()["state"], fetch(rating).json()["answer"]) == ("locked", None)
    late = save(rating, make.rating_answer(), based_on=1)
    assert (late.status_code, late.json()["code"], late.json()["answer"]) == (409, "locked", None)


def test_calibration_feedback_comes_only_after_ones_own_answer_and_ends_the_unaided_one(study):
    recording = make.add_recording(study)
    own, other = (
        make.assign(make.make_member(study, "clinician"), recording, "calibration") for _ in range(2)
    )
    make.submit(other, make.rating_answer([5] * 5))
    assert fetch(own).json()["feedback"] == []

    make.submit(own, make.rating_answer([1] * 5))
    assert [answer["scores"]["rom"] for answer in fetch(own).json()["feedback"]] == [5]

    make.submit(own, make.rating_answer([5] * 5))
    assert (own.unaided.number, own.submission.number) == (1, 2)


def test_a_second_round_gets_neither_the_pre_label_nor_a_colleagues_previous_frame(study):
    recording = make.add_recording(study)
    early, late = (make.add_key_frame(recording, frame, points=[[7, 7]] * 68) for frame in (2, 9))
    first, second = (make.make_member(study, "annotator") for _ in range(2))
    make.submit(make.assign(first, early), make.landmark_answer([[8, 8]] * 68))

    own, blind = (
        fetch(make.assign(*given)).json()["landmarks"] for given in [(first, late), (second, late, "second")]
    )

    assert (own["start"]["points"][0], own["carry"]["answer"]["points"][0]) == ([7, 7], [8, 8])
    assert (blind["start"]["source"], blind["carry"]) == ("mean_shape", None)
    assert blind["start"]["points"] == make.face_points(recording)


def test_a_body_that_is_too_deep_or_too_large_is_refused(face):
    client, url = make.client_for(face.member), f"/api/assignments/{face.pk}/revisions/"

    for body in ("[" * 100_000, '{"answer": "' + "x" * 3_000_000 + '"}'):
        reply = client.post(url, body, content_type="application/json")
        assert (reply.status_code, "too" in reply.json()["detail"]) == (400, True)
