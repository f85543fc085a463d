"""The admin's pages, where they depend on a browser."""

import base64

import pytest
from playwright.sync_api import expect

from tests.support import studies as make
from tests.support.clips import write_numbered_clip

DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture
def recordings_page(visit):
    study = make.make_study()
    return study, visit(make.admin_of(study), f"/studies/{study.pk}/recordings/")


def drop(page, path, name):
    page.evaluate(DROP, [name, base64.b64encode(path.read_bytes()).decode()])


def test_a_dropped_file_arrives_with_the_fields_and_its_copy_is_recognised(recordings_page, tmp_path):
    study, page = recordings_page
    write_numbered_clip(tmp_path / "clip.mp4", frames=10)
    page.get_by_label("Group", exact=True).fill("ALS")

    drop(page, tmp_path / "clip.mp4", "P03_BROW.mp4")
    drop(page, tmp_path / "clip.mp4", "copy.mp4")

    expect(page.get_by_label("Task in P03_BROW.mp4")).to_have_value("BROW")
    expect(page.get_by_text("is already in the study, as P03_BROW.mp4")).to_be_visible()
    assert list(study.participants.values_list("code", "group")) == [("P03", "ALS")]
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_label("Task in P03_BROW.mp4")).to_have_count(0)
    assert not study.recordings.exists()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Task in P03_BROW.mp4")).to_have_value("BROW")


def test_an_upload_that_did_not_get_through_can_be_sent_again(recordings_page, tmp_path):
    _, page = recordings_page
    write_numbered_clip(tmp_path / "clip.mp4", frames=10)
    page.context.set_offline(True)
    drop(page, tmp_path / "clip.mp4", "clip.mp4")
    expect(page.get_by_text("was not sent")).to_be_visible()

    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()

    expect(page.get_by_role("link", name="clip.mp4")).to_be_visible()


@pytest.mark.one_database
def test_a_file_that_went_away_after_it_was_chosen_is_not_blamed_on_the_server(recordings_page, tmp_path):
    _, page = recordings_page
    path = tmp_path / "clip.mp4"
    path.write_bytes(b"on a stick that is pulled out")
    page.route("**/uploads/", lambda route: (path.unlink(), route.continue_()))

    page.locator("[type=file]:not([webkitdirectory])").set_input_files(path)

    expect(page.get_by_text("clip.mp4 was moved or changed, or its drive is gone")).to_be_visible()


@pytest.mark.one_database
def test_a_folder_that_cannot_be_read_says_so(recordings_page):
    _, page = recordings_page
    page.evaluate("""() => {
      const createReader = () => ({ readEntries: (_, fail) => fail(new DOMException("", "NotFoundError")) });
      DataTransferItem.prototype.webkitGetAsEntry = () => ({ isDirectory: true, createReader });
    }""")

    page.evaluate(DROP, ["visit 1", ""])

    expect(page.get_by_text("Something in that folder cannot be read")).to_be_visible()


def test_an_edit_that_was_refused_or_did_not_get_through_says_so(recordings_page):
    study, page = recordings_page
    make.assign(make.make_member(study, "clinician"), make.add_recording(study))
    page.reload()

    for offline, typed, cause in [
        (False, "", "so it needs a participant"),
        (True, "P9", "cannot be reached"),
    ]:
        page.context.set_offline(offline)
        page.get_by_label("Participant in clip.mp4").fill(typed)
        page.keyboard.press("Tab")
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(page.get_by_text("Not saved")).to_be_visible()


@pytest.mark.one_database
def test_ticked_recordings_are_filed_and_deleted_together(recordings_page):
    study, page = recordings_page
    for name in "abc":
        make.add_recording(study, file_name=name, participant=f"P{name}", visit="1", frames=2)
    page.reload()
    bar = page.get_by_role("form", name="Ticked recordings")

    page.get_by_label("Tick all on this page").press("Space")
    page.get_by_label("Tick b").press("Space")
    expect(bar).to_contain_text("2 ticked")
    page.keyboard.press("Enter")
    expect(bar.get_by_label("Participant")).to_be_focused()
    bar.get_by_label("Task").select_option("OPEN")
    bar.get_by_label("Visit").press("Enter")

    expect(page.get_by_label("Task in a")).to_have_value("OPEN")
    filed = list(study.recordings.values_list("participant__code", "visit", "task__code"))
    assert filed == [("Pa", "1", "OPEN"), ("Pb", "1", "KISS"), ("Pc", "1", "OPEN")]
    expect(bar).to_be_hidden()
    page.get_by_label("Tick c").click()
    page.get_by_label("Tick a", exact=True).click(modifiers=["Shift"])
    bar.get_by_role("button", name="Delete them").click()
    expect(page.get_by_role("button", name="Undo")).to_have_count(3)
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_label("Task in c")).to_have_value("OPEN")
    assert study.recordings.get().file_name == "c"


@pytest.mark.one_database
def test_a_slow_form_says_so_and_a_second_press_sends_nothing(visit):
    admin = make.admin_of(make.make_study())
    page = visit(admin, f"/studies/{admin.study_id}/people/")
    sent = []

    def never_move_on(route):
        sent.append(route.request.post_data)
        route.fulfill(status=204)  # The page stays, as it does while it waits for the next.

    page.route("**/people/", never_move_on)
    page.get_by_label("Name", exact=True).fill("A colleague")
    page.locator("#id_roles input").first.check()
    expect(page.get_by_text("Working on it")).to_be_hidden()

    page.get_by_label("Name", exact=True).press("Enter")
    expect(page.get_by_text("Working on it")).to_be_visible()
    page.get_by_label("Name", exact=True).press("Enter")

    page.wait_for_timeout(200)
    assert len(sent) == 1
