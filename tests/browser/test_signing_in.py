"""The idle timeout, two-factor codes and a provider's sign-in, as a person meets them."""

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from playwright.sync_api import expect

from annotator.actions.links import invite
from tests.support import studies as make
from tests.support.accounts import age_sessions, code_for, set_up_two_factor, signed_in
from tests.support.browser import new_page
from tests.support.editor import EditorPage, make_work, stored
from tests.support.server import wait_until

pytestmark = pytest.mark.one_database
MINUTE = 60


def with_real_password(member):
    """The server does not take the tests' quick hash."""
    member.user.password = PBKDF2PasswordHasher().encode(make.PASSWORD, "s" * 22)
    member.user.save()
    return member


def pass_time(page, seconds):
    age_sessions(seconds)
    page.clock.fast_forward(1000 * seconds)


def sign_in_from_the_cover(page, member):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in from a new tab").click()
    tab = opened.value
    tab.get_by_label("Username").fill(member.user.username)
    tab.get_by_label("Password").fill(make.PASSWORD)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("button", name="Sign out")).to_be_visible()
    tab.close()


def test_an_idle_editor_is_covered_and_its_last_edit_is_sent_after_signing_in(visit):
    (work,) = make_work(1)
    page = visit(with_real_password(work.member))
    page.clock.install()
    editor, cover = EditorPage(page).open(work), page.get_by_role("dialog", name="You are signed out")
    # Looking without editing is work too.
    for place in (300, 310):
        pass_time(page, 20 * MINUTE)
        with page.expect_response("**/api/session/") as report:
            page.mouse.move(place, place)
        assert report.value.ok

    age_sessions(31 * MINUTE)
    editor.drag(8, 0, 20)
    answer = editor.answer
    editor.expect_state("signed-out")
    page.clock.fast_forward(1000 * 31 * MINUTE)
    expect(cover).to_be_visible()
    for _ in range(2):
        page.keyboard.press("Escape")
    expect(cover).to_be_visible()
    assert not work.revisions.exists()

    sign_in_from_the_cover(page, work.member)

    expect(cover).to_be_hidden()
    editor.saved()
    assert stored(work) == answer


def test_a_half_filled_form_outlasts_the_timeout(visit):
    admin = make.admin_of(make.make_study())
    page = visit(with_real_password(admin))
    page.clock.install()
    page.goto(f"/studies/{admin.study_id}/people/")
    page.get_by_label("Name").fill("A new rater")
    page.locator("#id_roles").get_by_label("Clinician").check()

    pass_time(page, 31 * MINUTE)
    sign_in_from_the_cover(page, admin)
    page.get_by_role("button", name="Make an invitation link").click()

    expect(page.get_by_role("heading", name="Give this link to A new rater")).to_be_visible()


def test_joining_through_the_provider_a_study_that_requires_codes(browser, live_server, provider):
    admin = make.admin_of(make.make_study())
    admins_browser = signed_in(admin)
    set_up_two_factor(admins_browser)
    admins_browser.post(f"/studies/{admin.study_id}/two-factor/", {"require": ""})
    page = new_page(browser, live_server)
    with page.context:
        page.goto(f"/join/{invite(admin.study, 'Rater', ['clinician'], by=admin.user)}/")
        page.get_by_role("button", name="Join with Hospital").click()
        page.get_by_role("link", name="Approve").click()
        key = page.locator("#key").inner_text()
        wait_until(lambda: page.get_by_alt_text("QR code").evaluate("image => image.naturalWidth"))
        page.get_by_label("Enter the six digits").fill(code_for(key))
        page.keyboard.press("Enter")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download them").click()
        recovery = download.value.path().read_text().split()
        page.get_by_role("button", name="Sign out").click()

        page.get_by_role("button", name="Continue with Hospital").click()
        page.get_by_role("link", name="Approve").click()
        page.get_by_label("Two-factor code").fill(recovery[9])
        page.keyboard.press("Enter")

        expect(page.get_by_role("heading", name="My work")).to_be_visible()
