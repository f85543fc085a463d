import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.clips import read_number
from tests.support.player import expect_frame, serious_axe_findings
from tests.support.server import wait_for_jobs
from tests.support.studies import (
    add_key_frame,
    add_recording,
    admin_of,
    assign,
    make_member,
    make_study,
    submit,
)


@pytest.fixture
def recording(server):
    return add_recording(make_study(), frames=30)


def open_picker(visit, recording, heading="No key frames"):
    page = visit(admin_of(recording.study), f"/recordings/{recording.pk}/")
    expect(page.get_by_role("heading", name=heading)).to_be_visible()
    expect(page.locator("#player")).to_have_attribute("data-frame", "0")
    return page


def cards(page):
    return page.get_by_role("list", name="Chosen frames").get_by_role("listitem")


def stored(recording):
    return [key_frame.frame_index for key_frame in recording.key_frames.all()]


def test_quick_presses_add_and_remove_in_order_and_the_stills_are_those_frames(visit, recording):
    page = open_picker(visit, recording)

    for key in ["End", "k", "Home", "k", "k", "Shift+ArrowRight", "k", "ArrowLeft", "k", "k", "k"]:
        page.keyboard.press(key)

    expect(page.locator("#save-state")).to_have_text("Saved")
    expect(cards(page)).to_have_text([re.compile(f"Frame {frame} ·.*No pre-label") for frame in (9, 10, 29)])
    assert stored(recording) == [9, 10, 29]
    assert [read_number(Image.open(recording.files.still(frame))) for frame in (9, 10, 29)] == [9, 10, 29]


def test_even_picks_are_marked_on_the_scrubber_where_a_click_finds_them(visit, recording):
    page = open_picker(visit, recording)

    page.keyboard.type("e4\n")

    expect(cards(page)).to_have_count(4)
    frames = stored(recording)
    mark = max(
        (mark.bounding_box() for mark in page.locator("#player-marks > *").all()), key=lambda box: box["x"]
    )
    page.mouse.click(mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2)
    expect_frame(page, frames[3])
    page.keyboard.press("ArrowUp")
    expect_frame(page, frames[2])
    page.get_by_role("button", name=f"Remove frame {frames[0]}", exact=True).click()
    expect(cards(page)).to_have_count(3)
    assert stored(recording) == frames[1:]


def test_a_pre_label_is_drawn_on_its_frame_only_and_names_its_engine(visit, recording):
    add_key_frame(recording, 5, points=[[79.5, 59.5]] * 67 + [[239.5, 179.5]])
    page = open_picker(visit, recording, "1 key frame")
    dots = page.locator("#player-picture path")
    expect(cards(page)).to_contain_text("Pre-label: mesh")
    assert not dots.get_attribute("d")

    page.get_by_role("button", name="Go to frame 5").click()

    expect(page.get_by_role("button", name="Remove this frame")).to_be_visible()
    picture, drawn = (
        page.locator("#player-picture").bounding_box(),
        dots.evaluate("path => path.getBoundingClientRect().toJSON()"),
    )
    assert drawn["x"] == pytest.approx(picture["x"] + picture["width"] / 4, abs=0.5)
    assert drawn["bottom"] == pytest.approx(picture["y"] + picture["height"] * 3 / 4, abs=0.5)
    assert serious_axe_findings(page) == []


def test_a_refusal_and_a_lost_connection_are_shown_in_place(visit, recording):
    submit(assign(make_member(recording.study, "annotator"), add_key_frame(recording, 0)))
    wait_for_jobs()
    page = open_picker(visit, recording, "1 key frame")
    problem = page.locator("#problem")

    page.keyboard.press("k")
    expect(problem).to_contain_text("someone has started work on it")

    page.route("**/key-frames/", lambda route: route.abort())
    page.keyboard.press("End")
    page.keyboard.press("k")
    expect(problem).to_contain_text("The server cannot be reached")
    assert stored(recording) == [0]

    page.unroute("**/key-frames/")
    page.keyboard.press("k")
    expect(cards(page)).to_have_count(2)
    expect(problem).to_be_hidden()


def test_going_to_the_next_recording_waits_for_the_last_pick(visit, recording):
    following = add_recording(recording.study)
    page = open_picker(visit, recording)
    held = []
    page.route(
        "**/key-frames/",
        lambda route: route.continue_() if route.request.method == "GET" else held.append(route),
    )

    page.keyboard.type("kn")
    expect(page.locator("#save-state")).to_have_text("Saving…")
    while not held:
        page.evaluate("1")
    held[0].continue_()

    expect(page).to_have_url(re.compile(str(following.pk)))
    assert stored(recording) == [0]


def test_while_it_plays_the_key_adds_the_frame_on_show(visit, recording):
    page = open_picker(visit, recording)
    page.keyboard.press("Space")

    named = page.wait_for_function("""() => {
      const { frame } = document.getElementById("player").dataset;
      if (frame < 5 || document.querySelector("video").seeking) return false;
      for (const key of "kk") dispatchEvent(new KeyboardEvent("keydown", { key }));
      return frame;
    }""").json_value()

    expect(page.locator("#save-state")).to_have_text("Saved")
    assert stored(recording) == [int(named)]
