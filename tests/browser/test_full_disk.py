"""What people see of a full disk. tests/workers/test_faults.py fills a real one."""

import errno

from django.contrib.sessions.models import Session
from django.db import OperationalError
from playwright.sync_api import expect

from annotator.core.outages import DISK_FULL
from tests.support import studies as make
from tests.support.editor import make_work, stored


def test_an_edit_waits_for_room_and_the_editor_says_why(edit):
    [work] = make_work(1)
    editor = edit(work)
    editor.page.route("**/revisions/", lambda route: route.fulfill(status=507, json={"detail": DISK_FULL}))

    editor.drag(8, 0, 20)

    expect(editor.page.get_by_role("alert")).to_contain_text("disk is full")
    editor.page.unroute("**/revisions/")
    editor.saved()
    assert stored(work) == editor.answer


def test_a_session_that_cannot_be_saved_is_not_blamed_on_the_request(study, settings, monkeypatch):
    def refuse(*_, **__):
        raise OperationalError from OSError(errno.ENOSPC, "No space left on device")

    client, settings.SESSION_SAVE_EVERY_REQUEST = make.client_for(make.admin_of(study)), True
    monkeypatch.setattr(Session, "save", refuse)

    api, page = client.get("/api/studies/"), client.get(f"/studies/{study.pk}/")

    assert (api.status_code, api.json(), page.status_code) == (507, {"detail": DISK_FULL}, 507)
    assert DISK_FULL in page.text
