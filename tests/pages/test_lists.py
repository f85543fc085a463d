"""Search, filters and bulk actions, and the next step on an admin's overview."""

import pytest

from annotator.actions.releases import freeze_release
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
