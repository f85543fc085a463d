"""Two-factor codes, and each way in that must not get around them."""

import re
import uuid

import pytest
from axes.models import AccessAttempt
from django.test import Client

from annotator.actions.credentials import create_token
from annotator.actions.links import invite, issue_reset, issue_sign_in
from annotator.models import Revision
from tests.support import studies as make
from tests.support.accounts import (
    code_for,
    is_in,
    logged,
    script_with,
    set_up_two_factor,
    signed_in,
    token_of,
    try_password,
)

CODE_PAGE = "/sign-in/code/"


@pytest.fixture
def rater(study):
    return make.make_member(study, "clinician")


def require(study):
    admin = signed_in(make.admin_of(study))
    set_up_two_factor(admin)
    admin.post(f"/studies/{study.pk}/two-factor/", {"require": ""})
    return admin


def gets_in_with(member, code):
    client = Client()
    assert (try_password(client, member).url, is_in(client)) == (CODE_PAGE, False)
    client.post(CODE_PAGE, {"code": code})
    return is_in(client)


def test_a_code_and_a_recovery_code_each_work_once(rater):
    client = signed_in(rater)
    key, recovery = set_up_two_factor(client)
    code = code_for(key)

    assert [gets_in_with(rater, one) for one in (code, code, recovery[0], recovery[0])] == [True, False] * 2
    assert recovery[1] not in client.get("/account/recovery-codes/").text

    renewed = re.findall(r"<code>(\d{8})<", client.post("/account/recovery-codes/renew/", follow=True).text)
    assert [gets_in_with(rater, one) for one in (recovery[1], renewed[0])] == [False, True]
    client.post("/account/two-factor/off/")
    assert is_in(signed_in(rater))
    assert [action for action in logged("user.") if "sign" not in action] == [
        "user.two_factor_on",
        "user.recovery_codes_renewed",
        "user.two_factor_off",
    ]


def test_wrong_codes_lock_the_account_though_the_password_is_right(rater):
    key, _ = set_up_two_factor(signed_in(rater))
    waiting = Client()
    try_password(waiting, rater)
    assert waiting.post(CODE_PAGE).url == CODE_PAGE

    assert not any(gets_in_with(rater, "1") for _ in range(5))

    assert waiting.post(CODE_PAGE, {"code": code_for(key)}).status_code == 429
    assert (is_in(waiting), logged("user.locked")) == (False, ["user.locked_out"])


def test_turning_codes_on_ends_other_sessions_and_earlier_tokens(rater):
    here, elsewhere = signed_in(rater), signed_in(rater)
    script = script_with(token_of(elsewhere))

    set_up_two_factor(here)

    assert [is_in(client) for client in (here, elsewhere, script)] == [True, False, False]
    assert is_in(script_with(token_of(here)))


def test_a_sign_in_link_still_needs_the_code(rater, client):
    key, _ = set_up_two_factor(signed_in(rater))

    assert (client.get(f"/link/{issue_sign_in(rater.user)}/").url, is_in(client)) == (CODE_PAGE, False)
    client.post(CODE_PAGE, {"code": code_for(key)})

    assert "Present password" not in client.get("/account/").text


def test_a_reset_link_still_needs_the_code(rater, client):
    key, _ = set_up_two_factor(signed_in(rater))
    token = issue_reset(rater.user, by=None)
    link, new = f"/reset/{token}/", {"new_password1": "zq" * 6, "new_password2": "zq" * 6}

    for code in ({}, {"code": "1"}):
        assert (client.post(link, new | code).status_code, is_in(client)) == (200, False)
    assert try_password(Client(), rater).url == CODE_PAGE
    stored = str(list(AccessAttempt.objects.values()))
    assert (token in stored, "zqzq" in stored) == (False, False)

    client.post(link, new | {"code": code_for(key)})
    assert is_in(client)


def test_a_required_code_stops_open_sessions_and_tokens_until_it_is_set_up(study, rater):
    work = make.assign(rater, make.add_recording(study))
    browser, script = signed_in(rater), script_with(create_token(rater.user, "Old", 30))
    edit = {"key": uuid.uuid4(), "based_on": 0, "answer": make.rating_answer()}

    def save(client):
        return client.post(f"/api/assignments/{work.pk}/revisions/", edit, "application/json").status_code

    require(study)

    assert (save(browser), save(script), Revision.objects.count()) == (403, 403, 0)
    assert browser.post("/account/", {"new_token": ""}).url == "/account/two-factor/"
    set_up_two_factor(browser)
    assert (save(browser), save(script)) == (201, 401)
    browser.post("/account/two-factor/off/")
    assert not is_in(browser)


def test_an_invitation_leads_to_setting_codes_up_and_no_further(study, client):
    require(study)
    link = f"/join/{invite(study, 'New', ['admin'], by=make.admin_of(study).user)}/"
    account = {"name": "New", "username": "new", "password1": make.PASSWORD, "password2": make.PASSWORD}

    assert "requires a code from your phone" in client.post(link, account, follow=True).text
    assert not is_in(client)


def test_an_admin_needs_codes_to_require_them_or_to_help_with_a_lost_phone(study, rater):
    lost = signed_in(rater)
    set_up_two_factor(lost)
    admin, lost_phone = signed_in(make.admin_of(study)), f"/members/{rater.pk}/two-factor/off/"
    for path in (lost_phone, f"/studies/{study.pk}/two-factor/"):
        assert "your own account first" in admin.post(path, {"require": ""}, follow=True).text
    set_up_two_factor(admin)

    admin.post(lost_phone)

    assert (is_in(lost), is_in(signed_in(rater))) == (False, True)


def test_the_shell_helps_anyone_who_lost_both_phone_and_password(facegold, client):
    owner = make.admin_of(make.make_study())
    set_up_two_factor(signed_in(owner))

    link = facegold("link", owner.user.username, "--reset", "--lost-phone").stdout.strip()

    client.post(link, {"new_password1": "zq" * 6, "new_password2": "zq" * 6})
    assert is_in(client)
