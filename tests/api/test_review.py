"""The queue, adjudication, consensus and sending back, as scripts and the tools meet them."""

from types import SimpleNamespace

import numpy as np
import pytest
from django.utils import timezone

from annotator.access.review import HOLD
from annotator.actions import reviews
from annotator.actions.imported_answers import ImportedAnswer, import_answers, outside_member
from annotator.actions.people import set_roles
from annotator.models import Review, Revision
from annotator.reports.agreement import compute_agreement
from tests.support import studies as make
from tests.support.review import Desk, answer_item, events, face, gold


@pytest.fixture
def lab(study):
    recording = make.add_recording(study)
    people = [make.make_member(study, "annotator", "clinician") for _ in range(2)]

    def pair(frame_index, *shifts_px):
        frame = make.add_key_frame(recording, frame_index)
        return answer_item(people, frame, [face(frame, shift, moved=[0]) for shift in shifts_px])

    desk = Desk(make.make_member(study, "reviewer"))
    return SimpleNamespace(study=study, recording=recording, people=people, pair=pair, desk=desk)


def place_of(work, answered):
    return [one["answer"].get("points") for one in work["review"]["answers"]].index(
        answered.submission.answer["points"]
    )


def test_the_queue_holds_finished_disputes_worst_first_by_the_studys_threshold(lab):
    lab.pair(1, 0, 10), lab.pair(2, 0, 30), lab.pair(3, 0, 1), lab.pair(4, 0)
    make.assign(lab.people[1], lab.pair(5, 0)[0].key_frame, "second")
    frame = make.add_key_frame(lab.recording, 6)
    answer_item(lab.people, frame, [face(frame), face(frame, unusable="Blurred")])
    diagonal = np.linalg.norm(np.ptp(make.face_points(lab.recording), axis=0))
    unusable = "Usable in one answer, but not in another"
    reasons = [unusable, *(f"{100 * shift / diagonal:.2f}% nRMSE apart" for shift in (30, 10, 1))]

    assert [item["reason"] for item in lab.desk.queue()] == reasons[:3]
    work, met = lab.desk.take(), []
    for _ in range(4):
        met.append(work["review"]["reason"])
        work = lab.desk.open(work["next"])
    assert met == [*reasons[:3], unusable]

    limits = {"save_disputes": "", "nrmse_pct": 0.1, "score_gap": 2, "unmatched_intervals": 1}
    make.client_for(make.admin_of(lab.study)).post(f"/studies/{lab.study.pk}/settings/", limits)
    assert [item["reason"] for item in lab.desk.queue()] == reasons


def test_adjudication_adds_a_revision_and_leaves_first_answers_and_reliability_alone(lab):
    first, _ = lab.pair(1, 0, 10)
    lab.pair(2, 0, 8)
    rated = answer_item(lab.people, lab.recording, [make.rating_answer([1] * 5), make.rating_answer()])[0]
    answer_item(lab.people, lab.recording, [events((1, 4)), events((1, 6), (8, 9))])
    admin = make.admin_of(lab.study)
    before = compute_agreement(admin), list(Revision.objects.order_by("pk").values())
    assert gold(lab.study, first).status == gold(lab.study, rated).status == "in_dispute"

    assert lab.desk.submit(lab.desk.take()).status_code == 201
    assert lab.desk.submit(lab.desk.take("intervals")).status_code == 201
    rating = lab.desk.take("rating")
    assert (
        lab.desk.submit(rating)
        .json()["detail"]
        .endswith("needs a score, or a reason why it cannot be rated.")
    )
    assert lab.desk.submit(rating, make.rating_answer([2] * 5)).status_code == 201

    assert (
        compute_agreement(admin),
        list(Revision.objects.order_by("pk").values()[: len(before[1])]),
    ) == before
    decided = gold(lab.study, first)
    assert (decided.status, [one.member_id for one in decided.gold]) == ("adjudicated", [lab.desk.member.pk])
    stored = Revision.objects.get(pk=decided.gold[0].revision_id).answer["points"]
    assert np.allclose(stored, face(first.key_frame, 5)["points"])
    assert len(gold(lab.study, rated).gold) == 1
    assert make.submit(first, face(first.key_frame, 3)).number is None
    assert (len(lab.desk.queue()), lab.desk.queue("rating"), lab.desk.queue("intervals")) == (1, [], [])


def test_work_that_is_sent_back_returns_with_its_comment_and_no_longer_counts_as_unaided(lab):
    first, second = lab.pair(1, 0, 10)
    unaided, author = second.submission_id, Desk(second.member)
    work = lab.desk.take()
    remark = {"text": "The <b>corner</b>", "point": 48, "frame_index": None}

    assert lab.desk.submit(work, remarks=[remark | {"answer": place_of(work, second)}]).status_code == 201
    assert (gold(lab.study, first).status, lab.desk.queue()) == ("unfinished", [])
    assert Desk(first.member).open(first.pk)["remarks"] == []
    returned = author.open(second.pk)
    assert (returned["state"], returned["remarks"]) == ("open", [remark])
    assert b"Sent back" in author.client.get(f"/studies/{lab.study.pk}/work/").content

    author.submit(returned, face(second.key_frame, 0.5))
    second.refresh_from_db()
    assert (second.unaided_id, author.open(second.pk)["remarks"]) == (unaided, [])
    again = lab.desk.take()
    assert again["review"]["answers"][place_of(again, second)]["remarks"] == [remark]


@pytest.mark.parametrize(
    ("remark", "cause"),
    [
        ({"answer": 2}, "no such answer"),
        ({"text": " "}, "may not be blank"),
        ({"frame_index": 12}, "no such frame"),
        ({"point": 3}, "pinned to a point on a face"),
        ({"answer": "of someone who left"}, "no longer does this work"),
    ],
)
def test_a_comment_that_cannot_be_delivered_is_refused_and_changes_nothing(lab, remark, cause):
    rated = answer_item(lab.people, lab.recording, [make.rating_answer([1] * 5), make.rating_answer()])
    work = lab.desk.take("rating")
    if remark.get("answer") == "of someone who left":
        set_roles(rated[0].member, [], by=None)
        remark = {"answer": int(rated[0].pk > rated[1].pk)}

    reply = lab.desk.submit(work, remarks=[{"answer": place, "text": "Look"} | remark for place in (0, 1)])

    assert (reply.status_code, cause in reply.json()["detail"]) == (400, True)
    assert (Revision.objects.count(), gold(lab.study, rated[0]).status) == (2, "in_dispute")


def test_nobody_reviews_their_own_work_alone_and_a_pair_records_a_consensus(lab):
    first, _ = lab.pair(1, 0, 10)
    single = lab.pair(2, 0)[0]
    for person in lab.people:
        set_roles(person, ["annotator", "reviewer"], by=None)
    one, other = map(Desk, lab.people)
    assert one.take() is None, "an independent reviewer comes first"
    set_roles(lab.desk.member, [], by=None)
    assert one.take(item=str(lab.study.review_items.get(key_frame=single.key_frame).pk)) is None

    proposed = one.take()
    one.submit(proposed, face(first.key_frame, 2))
    assert (gold(lab.study, first).status, one.take()) == ("in_dispute", None)
    countered = other.take()
    assert (proposed["review"]["part"], countered["review"]["part"]) == ("propose", "confirm")
    assert countered["review"]["start"]["points"] == face(first.key_frame, 2)["points"]
    other.submit(countered, face(first.key_frame, 3))
    assert gold(lab.study, first).status == "in_dispute"
    assert one.submit(one.open(proposed["id"])).json()["code"] == "locked"
    confirming = one.take()
    one.submit(confirming)

    settled = gold(lab.study, first)
    assert settled.status == "consensus"
    assert Revision.objects.get(pk=settled.gold[0].revision_id).answer == face(first.key_frame, 3)
    assert one.submit(one.open(confirming["id"]), face(first.key_frame)).json()["code"] == "locked"


def test_an_author_cannot_end_a_dispute_by_copying_what_the_review_showed(lab):
    first, _ = lab.pair(1, 0, 10)
    set_roles(lab.desk.member, [], by=None)
    for person in lab.people:
        set_roles(person, ["annotator", "reviewer"], by=None)
    Desk(lab.people[0]).take()

    make.submit(first, face(first.key_frame, 10))

    assert (first.unaided.number, len(Desk(lab.people[1]).queue())) == (1, 1)


def test_two_reviewers_never_decide_one_item_and_an_idle_hold_runs_out(lab):
    lab.pair(1, 0, 10)
    colleague = Desk(make.make_member(lab.study, "reviewer"))
    held = lab.desk.take()
    assert (colleague.take(), lab.desk.take()["id"]) == (None, held["id"])

    Review.objects.update(held_at=timezone.now() - HOLD)

    assert colleague.submit(colleague.take()).status_code == 201
    assert lab.desk.submit(held).json()["code"] == "locked"


def test_an_item_that_is_decided_while_the_next_is_picked_is_not_handed_out_again(lab, monkeypatch):
    lab.pair(1, 0, 30), lab.pair(2, 0, 10)
    first, take_item = lab.desk.take(), reviews.take_item

    def take_after_the_decision(*args, **options):
        monkeypatch.setattr(reviews, "take_item", take_item)
        assert lab.desk.submit(first).status_code == 201
        return take_item(*args, **options)

    monkeypatch.setattr(reviews, "take_item", take_after_the_decision)

    assert lab.desk.open(first["next"])["next"] is None
    assert sorted(Review.objects.values_list("state", flat=True)) == ["adjudicated", "held"]


def test_a_decision_never_rests_on_answers_that_have_changed(lab):
    rated = answer_item(lab.people, lab.recording, [make.rating_answer([1] * 5), make.rating_answer([3] * 5)])
    stale = lab.desk.take("rating")
    make.submit(rated[1], make.rating_answer([5] * 5))
    assert lab.desk.submit(stale, make.rating_answer([2] * 5)).json()["code"] == "locked"
    work = lab.desk.take("rating")
    lab.desk.submit(work, work["review"]["mean"])
    assert gold(lab.study, rated[0]).status == "adjudicated"

    answer_item([make.make_member(lab.study, "clinician")], lab.recording, [make.rating_answer([3] * 5)])

    assert (gold(lab.study, rated[0]).status, gold(lab.study, rated[0]).outdated) == ("in_dispute", True)
    work = lab.desk.take("rating")
    assert [one["letter"] for one in work["review"]["answers"]] == ["A", "B", "C"]
    lab.desk.submit(work, work["review"]["mean"])
    assert gold(lab.study, rated[0]).status == "adjudicated"


def test_a_reviewer_who_is_later_asked_to_rate_the_item_does_not_count_as_unaided(lab):
    answer_item(lab.people, lab.recording, [make.rating_answer([1] * 5), make.rating_answer([3] * 5)])
    work = lab.desk.take("rating")
    set_roles(lab.desk.member, ["reviewer", "clinician"], by=None)
    own = make.assign(lab.desk.member, lab.recording)

    assert lab.desk.client.get(f"/api/assignments/{work['id']}/").status_code == 404
    make.submit(own)
    assert own.unaided is None


def test_imported_answers_reach_the_queue_and_cannot_be_sent_back(lab):
    for label, score in (("SLP1", 1), ("SLP2", 4)):
        answers = [ImportedAnswer(lab.recording, make.rating_answer([score] * 5))]
        import_answers(outside_member(lab.study, label), "rating", answers, by=None)
    make.run_jobs()

    review = lab.desk.take("rating")["review"]

    assert review["reason"] == "Scores up to 3 apart"
    assert [one["can_be_sent_back"] for one in review["answers"]] == [False, False]


def test_a_sample_starts_with_untouched_and_unusual_faces_and_follows_the_disputes(lab):
    random, frames = np.random.default_rng(0), [make.add_key_frame(lab.recording, n) for n in range(11)]
    for number, frame in enumerate(frames):
        points = np.add(make.face_points(lab.recording), random.normal(0, 0.5, (68, 2)))
        points[30, 0] += 25 * (number in (7, 8))
        answer_item(lab.people, frame, [make.landmark_answer(points, moved=[] if number == 3 else [1])])
    make.assign(lab.people[1], frames[8], "second")
    lab.pair(11, 0, 10)

    assert lab.desk.post(lab.desk.root + "sample/", kind="landmarks", count=2).status_code == 202
    make.run_jobs()
    lab.study.jobs.filter(kind="review").update(state="queued")
    make.run_jobs()

    queued = [lab.study.review_items.get(pk=item["id"]) for item in lab.desk.queue()]
    assert [(item.key_frame.frame_index, item.sampled_as) for item in queued] == [
        (11, ""),
        (3, "untouched"),
        (7, "unusual"),
    ]
