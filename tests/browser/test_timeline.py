"""The timeline tool, on clips that have each frame's index drawn on them."""

import numpy as np
import pytest
from playwright.sync_api import expect

from annotator.core.intervals import Interval, Segment
from annotator.formats.interval_files import intervals_in, read_marks
from tests.support.clips import read_number
from tests.support.player import expect_frame, on_screen, serious_axe_findings
from tests.support.studies import add_recording, admin_of, client_for, make_member, make_study
from tests.support.timeline import assign_brows, suggest

pytestmark = pytest.mark.one_database

FALLING_RATE = 0.1 + np.cumsum([0, *[1 / 30] * 50, *[1 / 24] * 49])


def make_work(*clips, suggestions=(), start="blank"):
    study = make_study()
    member = make_member(study, "annotator")
    recordings = [add_recording(study, **{"frames": 100} | clip) for clip in clips or [{}]]
    for recording in recordings * bool(suggestions):
        suggest(recording, suggestions)
    return [assign_brows(member, recording, start=start) for recording in recordings]


def test_the_frame_shown_is_the_frame_stored_and_exported(mark, tmp_path):
    work = make_work({"fps": 10}, {"fps": 29.97}, {"times_s": FALLING_RATE})
    tool = mark(work[0])

    def mark_the_frame_shown(key, frame):
        expect_frame(tool.page, frame)
        tool.press(key)

    for assignment in work:
        tool.shows(assignment)
        tool.press("r", "ArrowRight", "ArrowRight")
        mark_the_frame_shown("o", 2)
        tool.go_to(49)
        mark_the_frame_shown("f", 49)
        tool.press("Shift+ArrowRight", "ArrowLeft")
        mark_the_frame_shown("o", 58)
        tool.press("End")
        mark_the_frame_shown("r", 99)
        tool.press("Enter")
        tool.page.get_by_role("button", name="Submit anyway").click()

        expected = [(0, 2, "raise", "both"), (49, 58, "frown", "both"), (99, 99, "raise", "both")]
        assert tool.stored_events() == expected
        recording, file = assignment.recording, tmp_path / "gold.eaf"
        reply = client_for(admin_of(recording.study)).get(f"/recordings/{recording.pk}/eyebrows/gold.eaf")
        file.write_bytes(reply.content)
        assert intervals_in(read_marks(file), recording.files.times_s()) == [Interval(*e) for e in expected]


def test_edges_move_by_frames_and_never_cross_leave_or_overlap(mark):
    [assignment] = make_work()
    tool = mark(assignment)
    tool.drag(tool.place(10.5), tool.place(20.5))
    assert tool.events == [(10, 20, "raise", "both")]

    tool.press("1", "4", "4", "3")
    assert tool.events == [(9, 21, "raise", "both")]
    expect_frame(tool.page, 21)
    tool.drag(tool.place(9), tool.place(60))
    assert tool.events == [(21, 21, "raise", "both")]
    tool.press("Control+z")
    right, y = tool.place(99.9)
    tool.drag(tool.place(22), (right + 9, y))
    assert tool.events == [(9, 99, "raise", "both")]
    tool.press("Control+z", "2")
    tool.go_to(40)
    tool.press("o", "Escape")

    tool.go_to(30)
    tool.press("f")
    tool.expect_text("message", "That would overlap the raise on frames 10 to 40.")
    tool.drag(tool.place(30.5), tool.place(55.5))
    assert tool.events == [(10, 40, "raise", "both")]
    tool.drag(tool.place(55.5), tool.place(30.5))
    tool.press("t")
    assert tool.events == [(10, 40, "raise", "both"), (41, 55, "frown", "both")]

    # With one brow set free, the other can do something else meanwhile.
    tool.page.mouse.click(*tool.place(25.5))
    tool.press("b", "f")
    assert tool.stored_events() == [
        (10, 40, "raise", "right"),
        (25, 35, "frown", "left"),
        (41, 55, "frown", "both"),
    ]
    tool.press("Delete")
    tool.stored()
    tool.page.reload()
    assert tool.shows(assignment).events == [(10, 40, "raise", "right"), (41, 55, "frown", "both")]


def test_suggestions_count_only_once_accepted_and_are_corrected_from_the_keyboard(mark):
    suggestions = [
        Segment(5, 14, "raise", "both", "A"),
        Segment(20, 29, "frown", "both", "C"),
        Segment(32, 36, "raise", "both", "E"),
        Segment(40, 59, "raise", "left", "B"),
        Segment(60, 69, "", grade="X"),
        Segment(80, 89, "raise", "both", "A"),
    ]
    [assignment] = make_work({"sound": True}, suggestions=suggestions, start="suggestions")
    tool = mark(assignment)
    page = tool.page
    tool.expect_text("counts", "0 events, 4 suggestions left")
    tool.press("9", "9")
    tool.expect_text("counts", "5 suggestions left")
    page.get_by_role("slider", name="Suggestions shown").fill("3")
    page.get_by_role("slider", name="Suggestions shown").blur()

    tool.press("g")
    page.wait_for_function("() => facegold.loop.repeated")
    assert serious_axe_findings(page) == []
    tool.press("a", "x")
    tool.expect_text("announcement", "Suggestion, class B: raise, left brow, frames 40 to 59")
    tool.go_to(50)
    tool.press("d", "t")
    assert tool.events[1:] == [(40, 49, "raise", "left"), (50, 59, "frown", "left")]
    expect_frame(page, 50)
    # Without a face to hold still, the close-up has the whole picture, between two black bars.
    close_up = on_screen(page, "#close-up")
    assert read_number(close_up.crop((close_up.width / 6, 0, close_up.width * 5 / 6, close_up.height))) == 50
    tool.press("k", "ArrowUp", "m")
    expect(page.locator("#resting")).to_have_attribute("data-frame", "50")
    tool.press("Enter")
    tool.expect_text("unfinished", "1 suggestion not accepted or rejected")
    page.get_by_role("button", name="Submit anyway").click()

    assert tool.stored_events() == [(5, 14, "raise", "both"), (40, 59, "raise", "left")]
    assert tool.stored()["rejected"] == [1]


def test_a_blind_round_gets_no_help_and_watched_with_no_events_is_an_answer(mark):
    [assignment] = make_work({"frames": 20}, suggestions=[Segment(5, 14, "raise", "both", "A")])
    tool = mark(assignment, viewport={"width": 768, "height": 1024})
    page = tool.page
    assert "start_frame" not in page.content()
    assert page.request.get(f"/api/assignments/{assignment.pk}/curves").status == 404
    expect(page.get_by_role("slider", name="Suggestions shown")).to_be_hidden()

    tool.press("Enter")
    tool.expect_text("message", "Mark an event, or choose “Watched, no events”.")
    tool.go_to(15)
    expect_frame(page, 15)
    tool.expect_text("unwatched", "0.8 s not watched")
    # A busy machine can drop so many frames that a stretch has to be played again.
    page.wait_for_function(
        "() => !facegold.watched.gaps.length || (facegold.player.playing || facegold.sweep.start(), false)",
        polling=100,
    )
    tool.expect_text("unwatched", "All watched")
    tool.press("e", "Enter")

    expect(page.get_by_text("Everything is saved.")).to_be_visible()
    answer = tool.stored()
    assert (answer["no_events"], answer["intervals"], answer["watched"]) == (True, [], [[0, 19]])
