"""Giving ratings."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from annotator.models import Assignment
from tests.support.clips import numbered_picture, read_number
from tests.support.player import on_screen, wait_for_video
from tests.support.rating import make_list
from tests.support.studies import add_recording, assign, make_member, make_study, rating_answer, submit

pytestmark = pytest.mark.one_database

NOTHING = [None] * 5
# A video that waits its turn is not in the document.
NOTE_VIDEO_EVENTS = """
  const create = document.createElement.bind(document);
  const note = ({ type, target }) => videoEvents.push(`${type} ${target.getAttribute("src")}`);
  window.videoEvents = [];
  const listeners = { onerror: note, oncanplay: note, onseeked: note };
  document.createElement = (tag) => Object.assign(create(tag), listeners);
"""


def wait_for_video_event(page, kind, work):
    page.wait_for_function(
        "(event) => videoEvents.includes(event)", arg=f"{kind} /api/assignments/{work.pk}/video"
    )


def test_a_list_is_rated_from_the_keyboard_alone(rate):
    rater = rate()
    page = rater.page
    assert rater.chosen() == NOTHING
    expect(page.get_by_text("Moderate asymmetry")).to_be_in_viewport()

    page.keyboard.type("2134")
    expect(page.locator("#total")).to_have_text("Total –")
    page.keyboard.type("5")
    expect(page.locator("#total")).to_have_text("Total 15 of 25")
    page.keyboard.type("s\n")

    rater.expect_shown(1)
    assert rater.chosen() == NOTHING
    wait_for_video(page, f"video.src.includes('{rater.assignments[1].pk}') && video.currentTime > 0")
    wait_for_video(page, "!video.paused && video.playbackRate === 0.5")
    page.keyboard.type("11111\n")
    expect(page.get_by_text("Everything is saved")).to_be_visible()
    wait_for_video(page, "video.paused")
    assert rater.saved(0).submission.answer == rating_answer([2, 1, 3, 4, 5])
    assert rater.saved(1).submission.answer == rating_answer([1, 1, 1, 1, 1])


def test_azerty_digits_rate_and_typing_a_comment_triggers_nothing(rate):
    rater = rate()
    page = rater.page
    keyboard = page.context.new_cdp_session(page)
    presses = [
        ("&", "Digit1", 0),
        ("é", "Digit2", 0),
        ('"', "Digit3", 0),
        ("4", "Digit4", 8),
        ("5", "Numpad5", 0),
    ]
    for key, code, shift in presses:
        for kind in ("keyDown", "keyUp"):
            keyboard.send(
                "Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code, "modifiers": shift}
            )
    comment = "1 cm droop, x2 <b>mouth</b>\nsnap?"

    page.keyboard.type(f"c{comment}")

    expect(page.get_by_role("button", name="Mirror")).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("Control+Enter")
    rater.expect_shown(1)
    expect(page.get_by_role("textbox", name="Comment")).to_be_empty()
    page.keyboard.type("3")
    assert rater.chosen()[0] == "3"
    assert rater.saved(0).submission.answer == rating_answer([1, 2, 3, 4, 5], comment=comment)


def test_submitting_asks_for_each_missing_score_or_reason(rate):
    rater = rate()
    page = rater.page
    problem = page.locator("#problem")

    page.keyboard.type("17")
    expect(problem).to_have_text("This scale has no score 7.")
    page.keyboard.type("\n")
    expect(problem).to_have_text("Range of motion has no score yet.")
    page.keyboard.type("234x")
    page.keyboard.press("Control+Enter")
    expect(problem).to_have_text("Say why Fatigue cannot be rated.")
    page.keyboard.type("Only 1 repetition\n")
    expect(page.locator("#total")).to_have_text("Total –")
    page.keyboard.type("\n")

    rater.expect_shown(1)
    page.keyboard.type("u")
    page.locator("#submit").click()
    expect(problem).to_have_text("Say why this recording cannot be rated.")
    page.keyboard.type("Face hidden\n\n")
    expect(page.locator("#finished")).to_be_visible()
    scores = {"symmetry": 1, "rom": 2, "speed": 3, "variability": 4}
    assert rater.saved(0).submission.answer == rating_answer(
        scores, cannot_rate={"fatigue": "Only 1 repetition"}
    )
    assert rater.saved(1).submission.answer == rating_answer({}, unusable="Face hidden")


def test_undo_takes_back_a_score_or_a_whole_reason_and_a_draft_survives_a_reload(rate):
    rater = rate()
    keyboard = rater.page.keyboard

    keyboard.type("15")
    keyboard.press("Backspace")
    keyboard.type("2xHidden\n")
    assert rater.chosen() == ["1", "2", "Cannot", None, None]
    keyboard.press("Control+z")
    assert rater.chosen() == ["1", "2", None, None, None]
    for key in ["Control+y", "ArrowUp", "ArrowUp", "ArrowUp", "Delete"]:
        keyboard.press(key)
    rater.saved(0)
    rater.page.reload()

    rater.expect_shown(0)
    assert rater.chosen() == [None, "2", "Cannot", None, None]
    expect(rater.page.get_by_role("textbox", name="Why Speed cannot be rated")).to_have_value("Hidden")


def test_an_earlier_rating_can_be_reopened_and_changed(rate):
    rater = rate()
    rater.page.keyboard.type("11111\n")
    rater.expect_shown(1)

    rater.page.keyboard.type("p")

    rater.expect_shown(0)
    assert rater.chosen() == ["1"] * 5
    wait_for_video(rater.page, f"video.src.includes('{rater.assignments[0].pk}') && !video.paused")
    rater.page.keyboard.type("4\n")
    rater.expect_shown(1)
    assert rater.saved(0).submission.answer == rating_answer([4, 1, 1, 1, 1])


def test_a_locked_rating_is_read_only_even_when_its_answer_is_withheld(rate):
    shown, withheld, last = make_list(3)
    for assignment in (shown, withheld):
        submit(assignment)
    Assignment.objects.filter(pk__in=[shown.pk, withheld.pk]).update(state="locked")
    rater = rate([shown, withheld, last])
    page = rater.page

    page.keyboard.type("5xu")

    expect(page.get_by_text("This rating is locked")).to_be_visible()
    assert rater.chosen() == ["1", "2", "3", "4", "5"]
    expect(page.get_by_role("radio", disabled=False)).to_have_count(0)
    expect(page.get_by_role("textbox", name="Comment")).not_to_be_editable()
    assert rater.saved(0).revisions.count() == 1

    assign(withheld.member, withheld.recording, "repeat", repeat_of=withheld, opened_at=withheld.created_at)
    page.goto(f"/work/{withheld.pk}/")
    rater.expect_shown(1)
    assert rater.chosen() == NOTHING
    rater.press_enter()
    rater.expect_shown(2)


def test_calibration_stays_to_show_colleagues_scores_without_names(rate):
    mine = make_list(round="calibration")
    study = mine[0].study
    for answer in [rating_answer([3, 2, 3, 4, 5]), rating_answer(), rating_answer(unusable="Too dark")]:
        submit(assign(make_member(study, "clinician"), mine[0].recording, "calibration"), answer)
    rater = rate(mine)
    page = rater.page
    symmetry = page.get_by_role("radiogroup", name="Symmetry")
    expect(symmetry).not_to_contain_text("Colleagues")

    page.keyboard.type("22222\n")

    expect(symmetry).to_contain_text("Colleagues gave 1, 3, no score")
    expect(page.locator("body")).not_to_contain_text("Clinician")
    page.keyboard.type("5")
    assert rater.chosen() == ["2"] * 5
    rater.press_enter()
    rater.expect_shown(1)
    expect(symmetry).not_to_contain_text("Colleagues")
    page.keyboard.type("11111\n")
    expect(page.get_by_text("no colleagues’ scores to show yet")).to_be_visible()
    rater.press_enter()
    expect(page.locator("#finished")).to_be_visible()


def test_the_next_video_is_fetched_ahead_and_rating_goes_on_without_a_connection(visit):
    first, second = make_list()
    page = visit(first.member)
    with page.expect_request_finished(lambda request: request.url.endswith(f"{second.pk}/video")):
        page.goto(f"/work/{first.pk}/")
    page.context.set_offline(True)

    page.keyboard.type("12345\n")

    wait_for_video(page, f"video.src.includes('{second.pk}') && video.currentTime > 0")
    expect(page.locator("#save-state")).to_have_attribute("data-state", "offline")
    page.context.set_offline(False)
    expect(page.locator("#save-state")).to_have_attribute("data-state", "saved")
    assert Assignment.objects.get(pk=first.pk).submission.answer == rating_answer()


def test_the_waiting_video_is_woken_once_the_rater_starts_to_answer(visit):
    first, second = make_list()
    page = visit(first.member)
    page.add_init_script(NOTE_VIDEO_EVENTS)
    page.goto(f"/work/{first.pk}/")
    wait_for_video_event(page, "canplay", second)

    page.keyboard.type("1")

    wait_for_video_event(page, "seeked", second)


def test_a_photo_is_rated_without_video_controls(rate, tmp_path):
    Image.fromarray(numbered_picture(77)).save(tmp_path / "photo.png")
    study = make_study()
    clinician = make_member(study, "clinician")
    recordings = [add_recording(study, tmp_path / "photo.png"), add_recording(study)]
    rater = rate([assign(clinician, recording) for recording in recordings])
    page = rater.page
    play = page.get_by_role("button", name=re.compile("^(Play|Pause)$"))

    expect(page.locator("#player")).to_have_attribute("data-frame", "0")
    assert read_number(on_screen(page)) == 77
    expect(play).to_be_hidden()
    page.keyboard.type("m 12345\n")
    rater.expect_shown(1)
    expect(play).to_have_text(re.compile("Pause"))


def test_a_video_that_failed_while_waiting_its_turn_is_fetched_again(visit):
    first, second = make_list()
    page = visit(first.member)
    page.route(f"**/{second.pk}/video", lambda route: route.fulfill(status=401), times=1)
    page.add_init_script(NOTE_VIDEO_EVENTS)
    page.goto(f"/work/{first.pk}/")
    wait_for_video_event(page, "error", second)

    page.keyboard.type("12345\n")

    wait_for_video(page, f"video.src.includes('{second.pk}') && video.currentTime > 0")
