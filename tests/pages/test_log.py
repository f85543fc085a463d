import ast
import csv
import io
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import pytest
from django.db import IntegrityError, connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator import actions
from annotator.actions.audit import record
from annotator.actions.people import set_roles
from annotator.models import AuditEvent
from annotator.reports import audit
from tests.support import studies as make
from tests.support.custody import add_answered, two_people
from tests.support.exports import zip_bytes


def page(member, **filters):
    return make.client_for(member).get(f"/studies/{member.study_id}/log/", filters)


def downloaded(member, **filters):
    text = make.client_for(member).get(f"/studies/{member.study_id}/log.csv", filters).getvalue()
    return list(csv.DictReader(io.StringIO(text.decode("utf-8-sig"), newline="")))


def test_the_database_refuses_to_change_the_log_and_it_outlives_an_account(study):
    user = make.make_user()
    record(user, "study.changed", study)
    user.delete()
    before = list(AuditEvent.objects.values())
    statements = ["UPDATE annotator_auditevent SET action = ''", "DELETE FROM annotator_auditevent"]

    for statement in statements + ["TRUNCATE annotator_auditevent"] * (connection.vendor == "postgresql"):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            connection.cursor().execute(statement)

    assert list(AuditEvent.objects.values()) == before
    assert "An account outside the study" in page(make.admin_of(study)).text


def test_a_sitting_is_one_view_however_many_ranges_and_frames_it_takes(study):
    admin, member = make.admin_of(study), make.make_member(study, "clinician", "annotator")
    recording, other = make.add_recording(study), make.add_recording(study)
    rating, client = make.assign(member, recording), make.client_for(member)
    for first in (0, 10, 20):
        client.get(f"/api/assignments/{rating.pk}/video", headers={"Range": f"bytes={first}-"})
    for frame in (2, 4):
        work = make.assign(member, make.add_key_frame(recording, frame))
        for offset in (0, 1):
            client.get(f"/api/assignments/{work.pk}/image?offset={offset}")
    for one in (recording, other):
        assert (
            make.client_for(admin).get(reverse("api-recording-thumbnail", args=[one.pk])).status_code == 200
        )
    assert client.get(f"/api/recordings/{other.pk}/video").status_code == 404
    with patch("annotator.actions.audit.ONE_VIEW_LASTS", timedelta(0)):
        client.get(f"/api/assignments/{rating.pk}/video")

    assert [(row["person"], row["about"], row["details"]) for row in downloaded(admin, kind="view")] == [
        (str(member), "R0001", "work: rating"),
        (str(admin), "The study", ""),
        (str(member), "R0001", "work: landmarks"),
        (str(member), "R0001", "work: rating"),
    ]


def test_it_has_each_kind_of_event_and_nothing_about_a_participant_or_another_study(study):
    admin, people = make.admin_of(study), two_people(study)
    filing = {"group": "lqgroup", "visit": "lqvisit", "file_name": "lqfile.mp4"}
    recording = add_answered(people, "lqperson", comment="lqcomment", **filing)
    client, stranger = make.client_for(admin), make.admin_of(make.make_study())
    client.post(
        f"/participants/{recording.participant_id}/change/", {"group": "lqnew", "consent": "pictures"}
    )
    client.get(f"/api/recordings/{recording.pk}/video")
    client.post(f"/recordings/{make.add_recording(study, file_name='lqgone.mp4').pk}/delete/")
    zip_bytes(study, extras=[])
    set_roles(people[1], [], by=admin.user)
    for member in (*people, stranger):
        Client().post("/sign-in/", {"username": member.user.username, "password": "wrong"})

    rows = downloaded(admin)

    assert {row["kind"] for row in rows} == set(AuditEvent.Kind.values)
    assert [row["about"] for row in rows if row["action"] == "user.sign_in_failed"] == [str(people[0])]
    assert "lq" not in str(list(AuditEvent.objects.values())) + str(rows)
    assert [row["details"] for row in rows if row["action"] == "participant.changed"] == [
        "changed: group, consent"
    ]
    assert str(stranger.study_id) not in str(rows)
    assert "log.downloaded" in str(rows)


def test_filters_pages_and_the_download_agree_and_queries_do_not_grow(study, monkeypatch):
    admin, member = make.admin_of(study), make.make_member(study, "clinician", user=make.make_user("=1+1"))
    start, about = datetime(2026, 3, 1, tzinfo=UTC), {"action": "a.b", "subject": str(study.pk)}
    # Several at one moment, and half of them outside the study, so that pages end inside a tie.
    AuditEvent.objects.bulk_create(
        AuditEvent(
            at=start + timedelta(hours=number // 7),
            user=(member, member, admin)[number % 3].user,
            kind="export" if number % 5 else "view",
            study_id=study.pk if number % 2 else None,
            details={"n": number},
            **about,
        )
        for number in range(700)
    )
    filters = {"person": member.pk, "kind": "export", "first_day": "2026-03-02", "last_day": "2026-03-03"}
    expected = [
        f"n: {number}" for number in range(7 * 72 - 1, 7 * 24 - 1, -1) if number % 3 < 2 and number % 5
    ]
    monkeypatch.setattr(audit, "READ_AT_ONCE", 40)

    paged, queries, place = [], set(), {}
    while place is not None:
        client = make.client_for(admin)
        with CaptureQueriesContext(connection) as asked:
            shown = client.get(f"/studies/{study.pk}/log/", filters | place).context
        paged += [entry.details for entry in shown["entries"]]
        queries.add(len(asked))
        place = shown["older"] and {"before": shown["older"]}

    rows = downloaded(admin, **filters)
    assert paged == [row["details"] for row in rows] == expected
    assert rows[0]["person"] == "'=1+1 (M02)"
    assert max(queries) < 20
    assert "lies before the first" in page(admin, first_day="2026-03-02", last_day="2026-03-01").text
    assert page(admin, first_day="0001-01-01", last_day="9999-12-31", before=2**62).context["entries"]


def test_an_admin_with_open_work_cannot_tell_which_recording_anyone_worked_on(study):
    head = make.make_member(study, "admin", "clinician")
    recording = add_answered(two_people(study), "P01")
    first = make.assign(head, recording)
    make.submit(first)
    repeat = make.assign(head, recording, "repeat", repeat_of=first)
    for work in (first, repeat):
        make.client_for(head).get(f"/api/assignments/{work.pk}/video")

    def told():
        rows = [row for kind in ("view", "work") for row in downloaded(head, kind=kind)]
        return len(rows), {(row["about"][:5], bool(row["identifier"]), bool(row["details"])) for row in rows}

    assert told() == (8, {("Withh", False, False)})
    assert "R0001" not in page(head, kind="view").text
    make.submit(repeat)
    assert told() == (9, {("R0001", True, True)})


def test_every_action_that_is_told_who_acts_makes_an_entry():
    functions = {
        (path.stem, node.name): node
        for path in Path(actions.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.FunctionDef)
    }

    def calls(node):
        callees = (call.func for call in ast.walk(node) if isinstance(call, ast.Call))
        return {callee.id for callee in callees if isinstance(callee, ast.Name)}

    recording = {"record"}
    while more := {name for (_, name), node in functions.items() if calls(node) & recording} - recording:
        recording |= more
    acting = [
        name for (_, name), node in functions.items() if "by" in {one.arg for one in node.args.kwonlyargs}
    ]

    assert len(acting) > 40
    assert [name for name in acting if name not in recording] == []
