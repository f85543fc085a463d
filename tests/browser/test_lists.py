"""Going through a list, in whichever tool: nothing is submitted unseen, and nothing holds the list up."""

import pytest
from playwright.sync_api import expect

from annotator.models import Assignment
from tests.support import studies as make
from tests.support.editor import EditorPage, make_work, stored
from tests.support.rating import make_list
from tests.support.review import Desk, events
from tests.support.timeline import assign_brows

pytestmark = pytest.mark.one_database

# The second press comes just as the next item does, however slow this machine is.
DOUBLE_PRESS = """(next) => new Promise((resolve) => {
  const press = () => dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  new MutationObserver((_, observer) => {
    if (document.body.dataset.assignment !== next) return;
    observer.disconnect();
    resolve(press());
  }).observe(document.body, { attributes: true });
  press();
})"""


def states(work):
    return [Assignment.objects.get(pk=one.pk).state for one in work]


def drafted(work, answer):
    for one in work:
        body = {"key": str(one.pk), "based_on": 0, "answer": answer}
        assert Desk(one.member).post(f"/api/assignments/{one.pk}/revisions/", **body).status_code == 201
    return work


def brow_drafts():
    study = make.make_study()
    member = make.make_member(study, "annotator")
    work = [assign_brows(member, make.add_recording(study), "second") for _ in range(2)]
    return drafted(work, events() | {"unusable": "Hair"})


@pytest.mark.parametrize(
    "ready_to_submit",
    [lambda: make_work(2), lambda: drafted(make_list(), make.rating_answer()), brow_drafts],
    ids=["landmarks", "rating", "eyebrows"],
)
def test_a_double_press_submits_once_and_enter_alone_leads_back_to_the_list(edit, ready_to_submit):
    work = ready_to_submit()
    tool = edit(work[0])

    tool.page.evaluate(DOUBLE_PRESS, str(work[1].pk))

    tool.saved()
    assert states(work) == ["submitted", "open"]
    tool.shows(work[1]).submit()
    expect(tool.page.get_by_role("link", name="Back to my work")).to_be_focused()
    assert states(work) == ["submitted", "submitted"]


def test_a_face_whose_picture_does_not_load_can_be_skipped(visit):
    broken, following = make_work(2)
    page = visit(broken.member)
    page.route(f"**/{broken.pk}/image*", lambda route: route.fulfill(status=500))
    page.goto(f"/work/{broken.pk}/")

    expect(page.get_by_text("This item cannot be loaded yet")).to_be_visible()
    page.locator("#waiting").get_by_role("button", name="Skip for now").click()

    EditorPage(page).shows(following)


def test_a_save_that_the_server_fails_on_holds_up_no_other(edit):
    first, second = make_work(2)
    editor = edit(first)
    editor.page.route(f"**/{first.pk}/revisions/", lambda route: route.fulfill(status=500))
    editor.submit()

    with editor.page.expect_response(f"**/{second.pk}/revisions/"):
        editor.shows(second).submit()

    assert states([first, second]) == ["open", "submitted"]
    editor.expect_state("offline")
    editor.page.unroute_all()
    editor.saved()
    assert states([first]) == ["submitted"]


def test_work_that_is_sent_back_meanwhile_returns_in_the_same_tab(edit):
    first, second = make_work(2)
    editor = edit(first)
    editor.submit()
    editor.shows(second).saved()
    desk = Desk(make.make_member(first.study, "reviewer"))
    review = desk.take(item=str(first.study.review_items.get().pk))
    assert desk.submit(review, remarks=[{"answer": 0, "text": "The chin", "point": 8}]).status_code == 201

    editor.submit()

    editor.shows(first)
    expect(editor.page.locator("#remarks")).to_contain_text("The chin")
    editor.submit()
    expect(editor.page.get_by_text("Everything is saved")).to_be_visible()
    assert states([first, second]) == ["submitted", "submitted"]


def test_a_reopened_calibration_face_can_be_submitted_after_a_colleague_has_answered(edit):
    (work,) = make_work(1, round="calibration")
    make.submit(work)
    editor = edit(work)
    editor.drag(8, 0, 20)
    editor.saved()
    make.submit(make.assign(make.make_member(work.study, "annotator"), work.key_frame, "calibration"))

    editor.open(work).submit()

    expect(editor.page.get_by_text("Everything is saved")).to_be_visible()
    assert (8 in stored(work)["moved"], work.state) == (True, "submitted")


def test_page_down_on_a_slider_moves_the_slider_and_skips_nothing(edit):
    first, _ = make_work(2)
    page = edit(first).page

    page.get_by_label("Brightness").press("PageDown")

    assert float(page.get_by_label("Brightness").input_value()) < 0
    assert page.get_attribute("body", "data-assignment") == str(first.pk)


def test_a_nearby_frame_that_does_not_load_says_so(edit):
    editor = edit(*make_work(1))
    editor.page.route("**/image?offset=*", lambda route: route.abort(), times=1)

    editor.press(".")
    editor.expect_situation("That picture could not be loaded. The server cannot be reached.")
    editor.press(".")
    editor.expect_situation("1 frame later")
