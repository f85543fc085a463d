"""Moving, selecting and marking points."""

import numpy as np
import pytest
from playwright.sync_api import expect

from annotator.vision.mean_shape import default_box, mean_shape_in
from tests.support.editor import changed, make_work, stored

pytestmark = pytest.mark.one_database

FACE = mean_shape_in(default_box(320, 240)).round(3)
RIGHT_BROW = [17, 18, 19, 20, 21]


def test_a_point_tracks_the_cursor_through_zoom_pan_resize_and_reload(edit):
    (work,) = make_work(1)
    editor = edit(work)
    page, start = editor.page, editor.place(30).round()
    page.mouse.move(*start)
    before_zoom = editor.place(30) - start
    factor = 4 / editor.zoom
    page.mouse.wheel(0, -300 * np.log2(factor))
    page.wait_for_function("() => Math.abs(facegold.zoom() - 4) < 0.02")
    assert editor.place(30) - start == pytest.approx(before_zoom * factor, abs=0.05)

    start = editor.place(30)
    editor.drag(30, 40, -20, release=False)
    assert editor.place(30) - start == pytest.approx([40, -20], abs=0.01)
    page.mouse.up()
    points = editor.points
    assert points[30] - FACE[30] == pytest.approx(np.array([40, -20]) / editor.zoom, abs=0.01)

    editor.stroke((60, 300), (110, 330))
    assert editor.place(30) - start == pytest.approx([90, 10], abs=0.01)
    page.set_viewport_size({"width": 1000, "height": 640})
    editor.saved()
    assert editor.points.tolist() == points.tolist() == stored(work)["points"]
    assert editor.open(work).points.tolist() == points.tolist()


def test_unpinned_points_follow_live_and_pinned_ones_never_move(edit):
    editor = edit(*make_work(1))
    editor.click(3)
    editor.press("c")
    editor.drag(5, -30, 20, release=False)
    followers = changed(FACE, editor.points)
    assert {4, 6} < set(followers)
    assert 3 not in followers
    editor.page.mouse.up()
    first = editor.points
    editor.drag(4, -25, 0)
    assert not {3, 5} & set(changed(first, editor.points))
    assert (editor.answer["pinned"], editor.answer["moved"]) == ([3, 4, 5], [4, 5])

    before = editor.points
    editor.page.keyboard.down("Shift")
    editor.drag(10, 30, 10)
    editor.page.keyboard.up("Shift")
    editor.press("r")
    editor.drag(13, 30, 0)
    assert changed(before, editor.points) == [10, 13]


def test_escape_cancels_a_drag_and_enter_waits_for_it(edit):
    work, _ = make_work(2)
    editor = edit(work)
    editor.drag(8, 0, 30, release=False)
    editor.press("Enter", "Escape")
    editor.page.mouse.up()
    assert changed(FACE, editor.shows(work).points) == []


def test_the_right_brow_is_on_the_left_and_moves_as_one_undo_step(edit):
    editor = edit(*make_work(1))
    editor.page.get_by_role("button", name="Right brow").click()
    assert editor.selection == RIGHT_BROW
    assert editor.place(21)[0] < editor.place(27)[0] < editor.place(22)[0]
    expect(editor.page.locator("#guide-side")).to_have_text("Points 17–21 · participant's right")

    editor.drag(19, 12, 24)
    moved = editor.points
    assert changed(FACE, moved) == RIGHT_BROW
    assert (moved - FACE)[RIGHT_BROW] == pytest.approx(np.tile([12, 24], (5, 1)) / editor.zoom, abs=0.002)
    editor.press("Control+z")
    assert changed(FACE, editor.points) == editor.answer["pinned"] == editor.answer["moved"] == []
    editor.press("Control+Shift+z")
    assert changed(moved, editor.points) == []


def test_selecting_by_line_lasso_shift_click_and_keys(edit):
    editor = edit(*make_work(1))
    editor.stroke((editor.place(2) + editor.place(3)) / 2)
    assert editor.selection == list(range(17))
    editor.press("l")
    (left, top), (right, bottom) = editor.place(42) - (15, 25), editor.place(45) + np.array([15, 25])
    editor.stroke((left, top), (right, top), (right, bottom), (left, bottom))
    assert editor.selection == list(range(42, 48))
    editor.page.keyboard.down("Shift")
    editor.click(8)
    editor.click(42)
    editor.page.keyboard.up("Shift")
    assert editor.selection == [8, *range(43, 48)]
    editor.press("7", "d")
    expect(editor.page.locator("#guide-name")).to_have_text("Mouth corner (cheilion)")
    expect(editor.page.locator("#guide-side")).to_have_text("Point 48 · participant's right")


def test_a_part_scales_by_its_corner_and_turns_by_its_knob(edit):
    editor = edit(*make_work(1))
    editor.press("2")

    def box():
        places = np.array([editor.place(point) for point in RIGHT_BROW])
        return places.min(axis=0) - 18, places.max(axis=0) + 18

    def span():
        return complex(*(editor.points[21] - editor.points[17]))

    before, (low, high) = span(), box()
    editor.stroke(low, low - (high - low) / 4)
    assert span() / before == pytest.approx(1.5, abs=0.01)
    low, high = box()
    middle = (low + high) / 2
    editor.stroke((middle[0], low[1] - 22), (middle[0] + 60, middle[1]))
    assert span() / before == pytest.approx(1.5j, abs=0.02)
    assert changed(FACE, editor.points) == RIGHT_BROW


def test_sliding_spacing_and_closing(edit):
    editor = edit(*make_work(1))
    editor.press("s")
    along = (editor.place(4) - editor.place(3)) / 2
    editor.drag(3, *(along + np.array([along[1], -along[0]])))
    assert changed(FACE, editor.points) == [3]
    assert editor.points[3] == pytest.approx((FACE[3] + FACE[4]) / 2, abs=0.7)

    editor.press("s", "1", "e")
    gaps = np.linalg.norm(np.diff(editor.points[:17], axis=0), axis=1)
    assert np.ptp(gaps) < 0.01 * gaps.mean()
    assert not {0, 8, 16} & set(changed(FACE, editor.points))

    editor.press("5", "k", "8", "k", "Escape")
    points = editor.points
    assert points[[37, 38]].tolist() == FACE[[41, 40]].tolist()
    assert points[[61, 62, 63]].tolist() == points[[67, 66, 65]].tolist()
    assert points[42:48].tolist() == FACE[42:48].tolist()
    editor.press("r")
    editor.drag(62, 0, 12)
    assert changed(points, editor.points) == [66]


def test_every_kind_of_edit_is_undone_and_redone(edit):
    (work,) = make_work(1)
    editor = edit(work)
    editor.press("5")
    answers = [editor.answer]
    for keys in (
        ["c"],
        ["o"],
        ["x"],
        ["ArrowUp"] * 3,
        ["t"],
        ["b"],
        ["w"],
        ["e"],
        ["k"],
        ["u", "a", "Enter"],
    ):
        editor.press(*keys)
        assert editor.answer != answers[-1], keys
        answers.append(editor.answer)
    editor.page.get_by_role("button", name="Start over").click()
    assert editor.answer == answers[0]
    for answer in reversed(answers):
        editor.press("Control+z")
        assert editor.answer == answer
    editor.press(*["Control+y"] * (len(answers) - 1))
    editor.saved()
    assert stored(work) == answers[-1]


def test_nudges_and_marks_persist_and_leave_other_frames_alone(edit):
    work, other = make_work(2)
    editor = edit(work)
    editor.click(30)
    editor.press("ArrowRight", "Shift+ArrowUp", "d", "x", "d", "o")
    editor.saved()
    answer = editor.open(work).answer
    assert np.array(answer["points"])[30] - FACE[30] == pytest.approx([0.25, -1])
    assert changed(FACE, answer["points"]) == [30]
    assert (answer["unplaceable"], answer["occluded"]) == ([31], [32])
    assert stored(other) is None


def test_points_outside_the_picture_are_flagged_reachable_and_never_clamped(edit):
    points = FACE.copy()
    points[8, 1], points[19, 1] = 251, -6
    (work,) = make_work(1, points=points)
    editor = edit(work)
    expect(editor.page.get_by_role("button", name="Points lie outside the picture")).to_be_visible()
    editor.drag(8, 0, 10)
    editor.drag(19, 10, 0)
    zoom = editor.zoom
    editor.press("Enter")
    editor.saved()
    assert stored(work)["points"][8][1] > 251
    assert stored(work)["points"][19][1] < 0
    assert stored(work)["moved"] == [8, 19]
    assert zoom > 1


def test_crossed_lips_are_pointed_out_without_blocking(edit):
    work, following = make_work(2)
    editor = edit(work)
    expect(editor.page.locator("#hints button")).to_have_count(0)
    editor.press("r")
    editor.drag(62, 0, 40)
    editor.page.get_by_role("button", name="The lips cross").click()
    assert editor.selection == [62]
    editor.press("Enter")
    editor.shows(following).saved()
    work.refresh_from_db()
    assert work.state == "submitted"


def test_azerty_keys_act_as_labelled_and_typing_triggers_nothing(edit):
    (work,) = make_work(1)
    editor = edit(work)

    def press(key, code, **held):
        editor.page.dispatch_event("body", "keydown", {"key": key, "code": code, **held})

    press("é", "Digit2")
    assert editor.selection == RIGHT_BROW
    press("3", "Digit3", shiftKey=True)
    assert editor.selection == [22, 23, 24, 25, 26]
    press("o", "KeyO")
    press("z", "KeyW", ctrlKey=True)
    assert editor.answer["occluded"] == []
    press("?", "KeyM", shiftKey=True)
    expect(editor.page.get_by_role("dialog")).to_contain_text("Space evenly")
    editor.press("Escape", "u")
    editor.page.keyboard.type("1 <b>ox</b>?")
    editor.press("Enter")
    editor.expect_situation("Marked unusable: 1 <b>ox</b>?")
    assert editor.selection == [22, 23, 24, 25, 26]
    editor.saved()
    assert stored(work)["unusable"] == "1 <b>ox</b>?"
    assert stored(work)["occluded"] == stored(work)["unplaceable"] == []
    assert work.state == "open"


def test_a_finger_drags_two_fingers_zoom_and_a_pen_drags(edit):
    editor = edit(*make_work(1), has_touch=True)
    devtools = editor.page.context.new_cdp_session(editor.page)

    def touch(kind, *places):
        points = [{"x": float(x), "y": float(y), "id": index} for index, (x, y) in enumerate(places)]
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    beside, zoom = editor.place(8) + np.array([0, 18]), editor.zoom
    touch("Start", beside)
    touch("Move", beside + np.array([30, 0]))
    touch("End")
    points = editor.points
    assert points[8] - FACE[8] == pytest.approx([30 / zoom, 0], abs=0.01)

    # The first finger lands on a point and starts to move it.
    x, y = editor.place(30)
    touch("Start", (x, y))
    touch("Move", (x - 20, y))
    touch("Start", (x - 20, y), (x + 80, y))
    touch("Move", (x - 45, y), (x + 105, y))
    touch("End")
    assert editor.zoom == pytest.approx(1.5 * zoom, rel=0.01)
    assert changed(points, editor.points) == []

    x, y = editor.place(33).tolist()
    for kind, dx in (("Pressed", 0), ("Moved", 15), ("Released", 15)):
        pen = {"pointerType": "pen", "button": "left", "buttons": int(kind != "Released"), "clickCount": 1}
        devtools.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", "x": x + dx, "y": y, **pen})
    assert editor.points[33] - points[33] == pytest.approx([15 / editor.zoom, 0], abs=0.01)
