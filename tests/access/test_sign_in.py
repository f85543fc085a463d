"""Lock-out, idle time, resets, and limits on requests."""

import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
from axes.models import AccessAttempt
from django.core.cache import caches
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotator.access import rates
from annotator.actions.links import issue_sign_in
from annotator.models import AuditEvent
from tests.support import studies as make
from tests.support.accounts import (
    age_sessions,
    is_in,
    logged,
    script_with,
    signed_in,
    token_of,
    try_password,
)

NEW = {"new_password1": "quite another one", "new_password2": "quite another one"}
PAGE = {"Accept": "text/html"}
MINUTE = 60


@pytest.fixture
def rater(study):
    return make.make_member(study, "clinician")


def reset_link(admin_client, member):
    return re.search(r"/reset/[\w-]{20,}/", admin_client.post(f"/members/{member.pk}/reset/").text)[0]


def test_five_wrong_passwords_lock_one_account_for_a_while_and_are_logged(study, rater, client):
    assert [try_password(client, rater, "wrong").status_code for _ in range(5)] == [200] * 4 + [429]

    refused = try_password(client, rater)
    assert (refused.status_code, "locked for 15 minutes" in refused.text, is_in(client)) == (429, True, False)
    assert logged("user.") == ["user.sign_in_failed"] * 5 + ["user.locked_out"]
    assert is_in(signed_in(make.admin_of(study)))

    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert is_in(signed_in(rater))


def test_behind_a_proxy_the_lock_goes_by_the_address_that_the_proxy_saw(rater, settings):
    settings.PROXY_COUNT = 1

    def status(address, password, claimed="192.0.2.200"):
        headers = {"X-Forwarded-For": f"{claimed}, 192.0.2.{address}"}
        return try_password(Client(), rater, password, headers=headers).status_code

    assert [status(1, "wrong", claimed=f"198.51.100.{n}") for n in range(5)][-1] == 429
    assert (status(1, make.PASSWORD), status(2, make.PASSWORD)) == (429, 302)
    assert AuditEvent.objects.get(action="user.signed_in").details["address"] == "192.0.2.2"

    assert [status(address, "wrong") for address in range(20)] == [200] * 19 + [429]
    assert status(99, make.PASSWORD) == 429


def test_without_a_proxy_a_forwarded_address_is_not_believed(rater, client):
    for number in range(5):
        try_password(client, rater, "wrong", headers={"X-Forwarded-For": f"192.0.2.{number}"})

    assert try_password(client, rater, headers={"X-Forwarded-For": "192.0.2.99"}).status_code == 429


def test_a_password_typed_as_a_name_stays_out_of_the_log(db, client):
    client.post("/sign-in/", {"username": "zqsecret", "password": "x"})

    assert logged("user.") == ["user.sign_in_failed"]
    assert "zqsecret" not in str(list(AuditEvent.objects.values()))


def test_guessing_the_present_password_on_the_account_page_counts_too(rater):
    client, guess = make.client_for(rater), {"name": "R", "present_password": "zqguess", "password": "zq" * 6}

    assert [client.post("/account/", guess).status_code for _ in range(5)][-1] == 429
    assert "zq" not in AccessAttempt.objects.get().post_data


def test_polls_do_not_keep_a_sign_in_alive(study):
    client = make.client_for(make.admin_of(study))
    age_sessions(29 * MINUTE)
    assert client.get(f"/studies/{study.pk}/status/", headers={"HX-Request": "true"}).status_code == 200
    assert 0 < client.get("/api/session/").json()["seconds_left"] <= MINUTE

    age_sessions(MINUTE)

    assert (is_in(client), logged("user.")) == (False, ["user.timed_out"])
    assert client.get("/", headers=PAGE).url.startswith("/sign-in/")


@pytest.mark.parametrize(
    ("method", "path", "headers"), [("GET", "/account/", PAGE), ("POST", "/api/session/", {})]
)
def test_a_page_load_or_a_write_does(rater, method, path, headers):
    client = make.client_for(rater)
    age_sessions(29 * MINUTE)
    assert "facegold_session" not in client.generic(method, path, headers=headers).cookies
    age_sessions(29 * MINUTE)

    assert is_in(client)


def test_neither_a_session_nor_a_token_costs_a_write_for_each_request(rater):
    browser = signed_in(rater)
    script = script_with(token_of(browser))
    assert is_in(script)

    with CaptureQueriesContext(connection) as queries:
        assert (browser.post("/api/session/").status_code, is_in(script)) == (200, True)

    assert [query["sql"].split()[0] for query in queries] == ["SELECT"] * 5


def test_an_old_sign_in_makes_no_token_or_reset_link_even_after_a_demo_role(db):
    study = make.make_study(synthetic=True)
    role = make.make_member(study, "annotator", user=make.make_user("Demo", is_demo=True))
    colleague, admin = make.make_member(study, "annotator"), make.admin_of(study)
    client = signed_in(admin)
    age_sessions(16 * MINUTE)
    client.post(f"/members/{role.pk}/try/")
    client.post("/leave-role/")

    replies = [
        client.post("/account/", {"new_token": "", "token-name": "x", "token-days": 30}),
        client.post(f"/members/{colleague.pk}/reset/"),
        client.get("/account/two-factor/"),
    ]

    assert [reply.url.partition("?")[0] for reply in replies] == ["/sign-in/"] * 3
    try_password(client, admin)
    assert token_of(client)


def test_someone_who_came_by_link_is_asked_to_choose_a_password(study, client):
    user = make.admin_of(study).user
    user.set_unusable_password()
    user.save()
    assert "Choose a password" in client.get(f"/link/{issue_sign_in(user)}/", follow=True).text
    age_sessions(20 * MINUTE)

    assert (
        "Choose a password"
        not in client.post("/account/", {"name": "A", "password": "zq" * 6}, follow=True).text
    )


def test_a_reset_link_unlocks_survives_a_preview_works_once_and_ends_every_other_way_in(study, rater, client):
    old_session = signed_in(rater)
    old_script = script_with(token_of(old_session))
    for _ in range(5):
        try_password(Client(), rater, "wrong")
    link = reset_link(signed_in(make.admin_of(study)), rater)
    assert Client().get(link).status_code == 200
    assert Client().get(link.replace("reset", "link")).status_code == 410
    assert is_in(old_session)

    assert "Your new password is saved" in client.post(link, NEW, follow=True).text

    assert [is_in(one) for one in (client, old_session, old_script)] == [True, False, False]
    assert Client().post(link, NEW).status_code == 410
    assert [
        try_password(Client(), rater, one).status_code for one in (make.PASSWORD, NEW["new_password1"])
    ] == [200, 302]


def test_an_admin_cannot_take_over_an_account_with_rights_elsewhere(study, rater):
    admin = make.make_member(study, "admin")
    client, other_study = signed_in(admin), make.make_study("Other")
    link = reset_link(client, rater)

    make.make_member(other_study, "annotator", user=rater.user)

    assert Client().post(link, NEW).status_code == 410
    for member in (rater, make.admin_of(study), admin):
        for action in ("reset", "two-factor/off"):
            assert client.post(f"/members/{member.pk}/{action}/").status_code == 404
    assert "Reset password" not in client.get(f"/studies/{study.pk}/people/").text
    make.make_member(other_study, "admin", user=admin.user)
    assert reset_link(client, rater)


def test_a_removed_member_is_out_at_once_and_their_work_stays_but_not_their_links(study, rater):
    leaver = make.make_member(study, "admin", "clinician")
    work = make.assign(leaver, make.add_recording(study))
    make.submit(work)
    browser = signed_in(leaver)
    script, video = script_with(token_of(browser)), f"/api/assignments/{work.pk}/video"
    invited = browser.post(f"/studies/{study.pk}/people/", {"invitee": "Me again", "roles": ["admin"]})
    links = [re.search(r"/join/[\w-]+/", invited.text)[0], reset_link(browser, rater)]
    assert [one.head(video, headers={"Range": "bytes=0-9"}).status_code for one in (browser, script)] == [
        206
    ] * 2

    make.client_for(make.admin_of(study)).post(f"/members/{leaver.pk}/roles/", {"remove": ""})

    assert [one.get(video).status_code for one in (browser, script)] == [404, 404]
    assert [Client().get(link).status_code for link in links] == [410, 410]
    work.refresh_from_db()
    assert (work.submission.number, logged("member.")[-1]) == (1, "member.removed")


def test_links_for_other_people_use_the_servers_address(study, rater, settings):
    settings.SITE_ADDRESS = "https://lab.example:8443"
    client = signed_in(make.admin_of(study))

    invitation = client.post(f"/studies/{study.pk}/people/", {"invitee": "New", "roles": ["clinician"]})

    assert "https://lab.example:8443/join/" in invitation.text
    assert "https://lab.example:8443/reset/" in client.post(f"/members/{rater.pk}/reset/").text


@pytest.fixture
def clock(monkeypatch):
    """The rate counter's, which stands still."""
    now = SimpleNamespace(s=603.0, time=lambda: now.s)
    monkeypatch.setattr(rates, "time", now)
    yield now
    caches["rates"].clear()


def test_an_account_past_its_rate_waits_while_colleagues_at_that_address_go_on(study, rater, settings, clock):
    browser = signed_in(rater)
    script = script_with(token_of(browser))
    settings.REQUEST_RATES = settings.REQUEST_RATES | {"account": (3, 10), "signed out": (1, 10)}
    assert [is_in(browser), is_in(script)] == [True, True]

    refusals = [script.get("/api/studies/"), browser.get("/account/")]

    assert [(reply.status_code, reply["Retry-After"]) for reply in refusals] == [(429, "7")] * 2
    assert [script_with(f"guess{n}").get("/api/studies/").status_code for n in range(2)] == [401, 429]
    assert is_in(make.client_for(make.admin_of(study)))
    clock.s += 7
    assert is_in(script)


def test_fifty_people_behind_one_address_sign_in_within_a_minute_and_a_flood_does_not(db, client, clock):
    statuses = [client.post("/sign-in/code/").status_code for _ in range(201)]

    assert statuses == [302] * 200 + [429]


def test_a_large_body_is_refused_unread_unless_someone_is_signed_in(rater):
    huge = {"content_type": "multipart/form-data; boundary=x", "CONTENT_LENGTH": str(10**9)}
    stranger, browser = Client(enforce_csrf_checks=True), make.client_for(rater)

    assert stranger.post("/sign-in/", b"x", **huge).status_code == 413
    assert stranger.put("/api/studies/", b"x", **huge).status_code == 401
    assert browser.post("/account/", b"x", **huge | {"CONTENT_LENGTH": str(10**12)}).status_code == 413
    script, uploads = make.client_for(make.admin_of(rater.study)), f"/api/studies/{rater.study_id}/uploads/"
    assert "too large" in script.post(uploads, b"x", **huge | {"content_type": "application/json"}).text
