"""Search, filters and bulk actions, and the next step on an admin's overview."""

import pytest

from annotator.actions.jobs import queue_job
from annotator.actions.links import invite
from annotator.actions.people import set_roles
from annotator.actions.releases import freeze_release
from annotator.models import Job
from tests.support import studies as make
from tests.support.review import Desk, answer_item, face


@pytest.fixture
def admin(study):
    return make.client_for(make.admin_of(study))


def listed(client, study, page, **query):
    return list(client.get(f"/studies/{study.pk}/{page}/", query).context["page"])


def test_filtered_work_keeps_its_numbers(study):
    clinician = make.make_member(study, "clinician")
    work = [make.assign(clinician, make.add_recording(study, task=task)) for task in ("KISS", "OPEN", "KISS")]
    make.submit(work[0])

    def numbers(**query):
        return [row["place"] for row in listed(make.client_for(clinician), study, "work", **query)]

    assert (numbers(), numbers(state="open"), numbers(state="submitted")) == ([1, 2, 3], [2, 3], [1])
    assert (numbers(q="kiss"), numbers(q="kiss", state="open")) == ([1, 3], [3])
    assert numbers(kind="landmarks") == numbers(state="sent_back") == numbers(state="unheard of") == []


def test_the_next_step_leads_from_the_last_answer_to_a_release(study, admin):
    key_frame = make.add_key_frame(make.add_recording(study))
    pair = [make.make_member(study, "annotator") for _ in range(2)]
    answer_item(pair, key_frame, [face(key_frame), face(key_frame, 20)])

    def step():
        return admin.get(f"/studies/{study.pk}/").context["step"].route

    assert step() == "people"
    desk = Desk(make.make_member(study, "reviewer"))
    assert step() == "review"
    desk.submit(desk.take())
    assert step() == "freeze-release"
    freeze_release(study, "v1", by=None)
    assert step() == "export"


def test_imported_answers_do_not_pass_for_work_that_was_handed_out(study, admin):
    key_frame, head = make.add_key_frame(make.add_recording(study)), make.admin_of(study)
    outsider = make.make_member(study, "annotator")
    make.submit(make.assign(outsider, key_frame), face(key_frame))
    study.assignments.update(start="imported")
    set_roles(outsider, [], by=None)

    def step():
        return admin.get(f"/studies/{study.pk}/").context["step"].title

    assert step() == "All work is submitted"
    unanswered = make.add_recording(study)
    assert step() == "Invite annotators and clinicians"
    invite(study, "Ada", ["clinician"], by=head.user)
    assert step() == "Waiting for people to join"
    set_roles(head, ["admin", "clinician"], by=None)
    assert step() == "Hand out the work"
    make.assign(head, unanswered)
    assert step() == "You have work of your own"


def test_people_are_found_and_given_a_role_or_removed_together(study, admin):
    ada, ben = (make.make_member(study, "clinician", user=make.make_user(name)) for name in ("Ada", "Ben"))

    def post(*members, **fields):
        admin.post(f"/studies/{study.pk}/people/change/", {"ticked": [one.pk for one in members], **fields})

    post(ada, ben, role="reviewer")
    assert [one.roles for one in listed(admin, study, "people", with_role="reviewer")] == [
        ["clinician", "reviewer"]
    ] * 2
    post(ada, make.admin_of(study), remove="")
    assert listed(admin, study, "people", q="ADA") == [ada]
    post(ada, ben, remove="")
    assert listed(admin, study, "people") == [make.admin_of(study)]


def test_failed_jobs_are_tried_again_or_dismissed_together(study, admin):
    for kind in (Job.Kind.AGREEMENT, Job.Kind.REVIEW, Job.Kind.LEARN):
        queue_job(kind, study)
    study.jobs.update(state=Job.State.FAILED)
    *shown, later = study.jobs.values_list("pk", flat=True)
    path = f"/studies/{study.pk}/jobs/change/"

    admin.post(path, {"ticked": shown, "retry": ""})
    assert study.jobs.filter(state=Job.State.QUEUED).count() == 2
    study.jobs.update(state=Job.State.FAILED)
    admin.post(path, {"ticked": shown})
    assert study.jobs.get().pk == later


def test_recordings_and_participants_are_found_by_words_and_filters(study, admin):
    for code, group, task in [
        ("P01", "ALS", "KISS"),
        ("P02", "HC", "KISS"),
        ("P02", "HC", ""),
        ("", "", "OPEN"),
    ]:
        make.add_recording(study, participant=code, group=group, task=task, frames=2)
    study.participants.filter(code="P02").update(consent="video")

    def numbers(**query):
        return [recording.number for recording in listed(admin, study, "recordings", **query)]

    def codes(**query):
        return [participant.code for participant in listed(admin, study, "participants", **query)]

    assert (numbers(of_group="HC"), numbers(of_task="KISS"), numbers(q="p02 kiss")) == ([3, 2], [2, 1], [2])
    assert (numbers(needs="participant"), numbers(needs="task", of_group="HC")) == ([4], [3])
    assert (codes(q="01"), codes(of_group="HC"), codes(consents_to="not_recorded")) == (
        ["P01"],
        ["P02"],
        ["P01"],
    )


def test_a_bulk_change_reaches_all_ticked_rows_or_none(study, admin):
    free, begun = (make.add_recording(study, participant=code, frames=2) for code in ("P01", "P02"))
    foreign = make.add_recording(make.make_study("Other"), frames=2)
    make.submit(make.assign(make.make_member(study, "clinician"), begun))

    def post(page, *rows, **fields):
        ticked = {"ticked": [row.pk for row in rows]}
        return admin.post(
            f"/studies/{study.pk}/{page}/change/", ticked | fields, headers={"HX-Request": "true"}
        )

    assert "someone has started work" in post("recordings", free, begun, delete="").text
    assert "no longer there" in post("recordings", free, foreign, visit="2").text
    assert "no longer there" in post("participants", foreign.participant, consent="video").text
    assert "has no task" in post("recordings", free, task="WINK").text
    assert list(study.recordings.values_list("visit", "task__code")) == [("", "KISS")] * 2

    post("participants", free.participant, begun.participant, consent="pictures")
    assert list(study.participants.values_list("group", "consent")) == [("HC", "pictures")] * 2


def test_the_list_does_not_ask_again_for_a_row_that_it_has_shown_and_deleted(study):
    shown = make.add_recording(study)
    shown.delete()

    news = make.client_for(make.admin_of(study)).get(
        f"/studies/{study.pk}/recordings/news/?after={shown.number}"
    )

    assert f"?after={shown.number}" in news.text
