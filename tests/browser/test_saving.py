"""No edit is lost, whatever happens to the connection, the sign-in, the tab or the server."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.models import Assignment, Revision
from tests.support.browser import sign_in
from tests.support.editor import EditorPage, make_work, stored
from tests.support.studies import add_key_frame, assign, make_member

SAVES = "**/revisions/"


def second_tab(editor, assignment):
    return EditorPage(editor.page.context.new_page()).open(assignment)


def edited(editor, point=8):
    editor.drag(point, 0, 20)
    return editor.answer


def closed_with_unsent_edit(editor):
    """Returns the edit, and a new tab of the same browser."""
    context = editor.page.context
    # Playwright's own blocking ends a moment before the tab does, which lets a last attempt through.
    editor.page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()) }")
    answer = edited(editor)
    editor.expect_state("offline")
    editor.page.close()
    return answer, context.new_page()


def test_offline_work_is_shown_as_unsaved_guards_the_tab_and_arrives_later(edit):
    first, second, third = make_work()
    editor = edit(first)
    page = editor.page
    page.wait_for_function(
        f"() => performance.getEntries().some((entry) => entry.name.includes('{third.pk}/image'))"
    )
    page.context.set_offline(True)
    submitted = edited(editor)
    editor.press("Enter")
    draft = edited(editor.shows(second), 30)
    editor.expect_state("offline")
    expect(page.get_by_role("alert")).to_contain_text("kept on this computer")
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    assert warning.value.type == "beforeunload"
    warning.value.dismiss()
    assert not Revision.objects.exists()

    page.context.set_offline(False)
    editor.saved()
    assert (stored(first), first.state, stored(second), second.state) == (
        submitted,
        "submitted",
        draft,
        "open",
    )


def test_the_end_of_the_list_leads_on_only_when_everything_is_saved(edit):
    editor = edit(*make_work(1))
    editor.page.context.set_offline(True)
    editor.press("Enter")
    expect(editor.page.get_by_text("Keep this tab open until your work is saved")).to_be_visible()
    onward = editor.page.get_by_role("link", name="Back to my work")
    expect(onward).to_be_hidden()
    editor.page.context.set_offline(False)
    expect(onward).to_be_visible()


def test_edits_wait_for_an_expired_sign_in_to_be_renewed(edit, server):
    (work,) = make_work(1)
    editor = edit(work)
    Session.objects.all().delete()
    answer = edited(editor)
    editor.expect_state("signed-out")
    expect(editor.page.get_by_role("link", name="Sign in again")).to_be_visible()
    sign_in(editor.page.context, server, work.member)
    editor.saved()
    assert stored(work) == answer


@pytest.mark.parametrize("returning_to", ["editor", "list"])
def test_what_a_closed_tab_left_unsent_is_sent_by_the_next(edit, returning_to):
    (work,) = make_work(1)
    editor = edit(work)
    list_url = editor.page.get_attribute("#back", "href")
    answer, page = closed_with_unsent_edit(editor)
    assert stored(work) is None
    if returning_to == "editor":
        reopened = EditorPage(page).open(work)
        page.wait_for_function("() => facegold.answer().moved.length")
        assert reopened.answer == answer
        reopened.saved()
    else:
        page.goto(list_url)
        expect(page.locator("#unsent")).to_contain_text("now saved")
    assert stored(work) == answer
    assert page.evaluate("localStorage.length") == 0


def test_an_edit_is_on_disk_before_any_request_and_leaving_sends_it(edit):
    (work,) = make_work(1)
    editor = edit(work)
    editor.click(8)
    kept = editor.page.evaluate(
        "() => { dispatchEvent(new KeyboardEvent('keydown', {key: 'x'}));return Object.values(localStorage) }"
    )
    assert '"unplaceable":[8]' in kept[0]
    with editor.page.expect_navigation():
        editor.page.get_by_role("link", name="← My work").click()
    assert stored(work)["unplaceable"] == [8]


def test_edits_outlast_a_killed_server(edit, server):
    (work,) = make_work(1)
    editor = edit(work)
    server.kill()
    answer = edited(editor)
    editor.expect_state("offline")
    server.start()
    editor.saved()
    assert stored(work) == answer


def test_a_dropped_reply_makes_one_record_and_no_conflict_with_later_edits(edit):
    (work,) = make_work(1)
    editor = edit(work)

    def deliver_and_drop(route):
        route.fetch()
        route.abort()

    editor.page.route(SAVES, deliver_and_drop)
    first = edited(editor)
    editor.expect_state("offline")
    assert stored(work) == first
    second = edited(editor, 30)
    editor.page.unroute_all(behavior="wait")
    editor.saved()
    assert list(work.revisions.order_by("pk").values_list("number", "answer")) == [(1, first), (2, second)]


@pytest.mark.parametrize("choice", ["Keep this version", "Use the other version"])
def test_two_tabs_get_a_conflict_and_neither_edit_vanishes(edit, choice):
    (work,) = make_work(1)
    one = edit(work)
    two = second_tab(one, work)
    # Its check for a newer answer is through before the other tab makes one.
    two.page.wait_for_function(
        f"() => performance.getEntries().some((entry) => entry.name.endsWith('assignments/{work.pk}/'))"
    )
    theirs = edited(one)
    one.saved()
    edited(two, 30)
    two.expect_state("conflict")
    mine = edited(two, 48)
    assert stored(work) == theirs

    two.page.get_by_role("button", name=choice).click()
    two.saved()
    winner = mine if choice == "Keep this version" else theirs
    assert two.shows(work).answer == stored(work) == winner
    on_record = [revision.answer for revision in work.revisions.all()]
    assert mine in on_record
    assert theirs in on_record
    later = edited(two, 19)
    two.saved()
    assert stored(work) == later


def test_a_conflict_from_a_closed_tab_is_put_to_its_owner(edit):
    (work,) = make_work(1)
    editor = edit(work)
    list_url = editor.page.get_attribute("#back", "href")
    mine, page = closed_with_unsent_edit(editor)
    elsewhere = edit(work)
    edited(elsewhere, 30)
    elsewhere.saved()

    page.goto(list_url)
    page.get_by_role("link", name="Choose which version counts").click()
    page.get_by_role("button", name="Keep this version").click()
    EditorPage(page).saved()
    assert stored(work) == mine


def test_unsent_edits_never_reach_the_next_user_of_the_computer(edit, server):
    (work,) = make_work(1)
    next_users = assign(make_member(work.study, "annotator"), work.key_frame, "second")
    answer, page = closed_with_unsent_edit(edit(work))
    sign_in(page.context, server, next_users.member)
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    editor = EditorPage(page).open(next_users)
    assert editor.answer["moved"] == []
    edited(editor, 30)
    editor.saved()
    assert [str(next_users.pk) in url for url in sent] == [True]

    sign_in(page.context, server, work.member)
    editor.open(work).saved()
    assert stored(work) == answer


def test_a_tab_left_open_does_not_save_as_the_next_user(edit, server):
    (work,) = make_work(1)
    editor = edit(work)
    sign_in(editor.page.context, server, make_member(work.study, "annotator"))
    answer = edited(editor)
    editor.expect_state("signed-out")
    assert not Revision.objects.exists()
    sign_in(editor.page.context, server, work.member)
    editor.saved()
    assert stored(work) == answer


@pytest.mark.parametrize(
    "breakage",
    [
        "for (let n = 2 ** 23; n >= 1; n /= 2) try { localStorage[n] = 'x'.repeat(n) } catch {}",
        "Object.defineProperty(window, 'localStorage', "
        "{ get() { throw new DOMException('', 'SecurityError') } })",
    ],
    ids=["full", "forbidden"],
)
def test_without_local_storage_the_tab_says_so_and_loses_nothing(visit, breakage):
    (work,) = make_work(1)
    page = visit(work.member)
    page.add_init_script(breakage)
    editor = EditorPage(page).open(work)
    page.context.set_offline(True)
    answer = edited(editor)
    editor.expect_state("offline")
    expect(page.get_by_role("alert")).to_contain_text("keep this tab open")
    page.context.set_offline(False)
    editor.saved()
    assert stored(work) == answer


def test_a_change_that_comes_after_the_lock_is_kept_and_explained(edit):
    (work,) = make_work(1)
    editor = edit(work)
    editor.page.route(SAVES, lambda route: route.abort())
    answer = edited(editor)
    Assignment.objects.update(state="locked")
    editor.page.unroute_all()
    editor.expect_state("locked")
    assert work.revisions.get().answer == answer
    editor.page.get_by_role("button", name="OK", exact=True).click()
    editor.expect_situation("locked")
    assert editor.answer["moved"] == []


def test_a_new_pre_label_leaves_a_correction_alone(edit):
    (work,) = make_work(1)
    editor = edit(work)
    answer = edited(editor)
    editor.saved()
    work.key_frame.pre_labels.update(weights_sha256="1" * 64)
    add_key_frame(work.recording, work.key_frame.frame_index, points=[(index, index) for index in range(68)])
    assert editor.open(work).answer == answer
