"""Seeing the face, and going through a list of faces."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from annotator.models import Assignment
from annotator.reports.frames import tracked_motion
from annotator.vision.synthetic.clip import write_demo_clip
from tests.support.clips import read_number
from tests.support.editor import changed, make_work, stored
from tests.support.server import wait_until
from tests.support.studies import (
    add_key_frame,
    add_recording,
    assign,
    face_points,
    landmark_answer,
    make_member,
    make_study,
    submit,
)


def with_corners(points):
    """Points 0 and 16 on the outer corners of a 320 × 240 picture."""
    return [(-0.5, -0.5), *points[1:16], (319.5, 239.5), *points[17:]]


def drawn_frame(editor):
    (left, top), (right, bottom) = editor.place(0), editor.place(16)
    stage = editor.page.locator("#frame").bounding_box()
    editor.pixel("frame", (left, top))
    png = bytes(editor.page.evaluate("[...atob(frame.toDataURL().split(',')[1])].map(c => c.charCodeAt(0))"))
    box = np.array([left, top, right, bottom]) - (stage["x"], stage["y"]) * 2
    return read_number(Image.open(io.BytesIO(png)).crop(tuple(box.round())))


def test_the_face_fills_the_view_and_is_sharp_on_a_dense_screen(edit):
    editor = edit(*make_work(1), device_scale_factor=2)
    stage = editor.page.locator("#overlay").bounding_box()
    assert 0.75 < (editor.place(8)[1] - editor.place(19)[1]) / stage["height"] < 1
    assert editor.page.evaluate("[frame.width, overlay.width]") == [round(2 * stage["width"])] * 2
    assert editor.pixel("overlay", editor.place(30)) == [0x56, 0xB4, 0xE9, 255]

    editor.page.keyboard.down("h")
    assert editor.pixel("overlay", editor.place(30))[3] == 0
    editor.page.keyboard.up("h")
    above = editor.place(8) - (30, 150)
    assert editor.pixel("overlay", above)[3] < 255
    editor.drag(8, 0, 5, release=False)
    assert editor.pixel("overlay", above)[3] == 255


def test_points_lie_on_the_pixels_that_they_name(edit, tmp_path):
    pixels = np.zeros((60, 60, 3), np.uint8)
    pixels[20, 30] = 255
    Image.fromarray(pixels).save(tmp_path / "dot.png")
    study = make_study()
    photo = add_recording(study, tmp_path / "dot.png")
    editor = edit(
        assign(
            make_member(study, "annotator"), add_key_frame(photo, points=[(30, 20), *face_points(photo)[1:]])
        )
    )
    half_pixel = editor.zoom / 2
    offsets = ((0, 0), (-half_pixel, 0), (half_pixel, 0), (0, -half_pixel), (0, half_pixel))
    centre, *edges = (editor.pixel("frame", editor.place(0) + offset)[0] for offset in offsets)
    assert centre > 230
    # Half a pixel off would give 0 or 255; reading whole screen pixels accounts for the rest.
    assert edges == pytest.approx([128] * 4, abs=40)
    expect(editor.page.get_by_label("Nearby frames")).to_be_hidden()


def test_tone_and_nearby_frames_change_only_what_is_seen(edit):
    (blank,) = make_work(1)
    work = assign(
        blank.member, add_key_frame(blank.recording, 6, points=with_corners(face_points(blank.recording)))
    )
    editor = edit(work)
    grey = editor.place(16) - (20, 20)
    levels = [editor.pixel("frame", grey)[0]]
    for slider, value in (("Gamma", "0.5"), ("Contrast", "0.5"), ("Brightness", "0.2")):
        editor.page.get_by_label(slider).fill(value)
        levels.append(editor.pixel("frame", grey)[0])
    assert levels == sorted(set(levels))
    editor.page.get_by_role("button", name="Reset").click()
    wait_until(lambda: editor.pixel("frame", grey)[0] == levels[0])

    assert drawn_frame(editor) == 6
    editor.press(",", ",")
    editor.expect_situation("2 frames earlier")
    assert drawn_frame(editor) == 4
    editor.press(*"." * 20)
    editor.expect_situation("5 frames later")
    assert drawn_frame(editor) == 11
    editor.drag(30, 20, 20)
    assert drawn_frame(editor) == 6
    assert editor.answer["moved"] == []


def test_the_guided_pass_zooms_to_each_part_and_pins_it(edit):
    editor = edit(*make_work(1))
    whole = editor.zoom
    editor.press("Space", "Space")
    editor.expect_situation("Right brow, 2 of 8")
    assert editor.zoom > 2 * whole
    assert editor.answer["pinned"] == list(range(17))
    editor.drag(18, 0, 60)
    editor.press(*["Space"] * 7)
    assert (editor.answer["pinned"], editor.answer["moved"]) == (list(range(68)), [18])
    assert editor.zoom == pytest.approx(whole, rel=0.1)


def test_the_least_certain_points_come_in_order_and_judged_ones_are_passed_over(edit):
    confidence = np.full(68, 0.95)
    confidence[[57, 3, 25]] = 0.1, 0.3, 0.5
    editor = edit(*make_work(1, confidence=confidence))
    editor.click(3)
    editor.press("c", "j")
    assert editor.selection == [57]
    editor.press("j")
    assert editor.selection == [25]


def test_going_through_the_list_and_back(edit):
    first, second, third = make_work()
    editor = edit(first)
    page = editor.page
    editor.drag(48, 0, 20)
    page.get_by_role("button", name="Submit and next").dblclick(delay=30)
    editor.shows(second)
    expect(page.locator(".tool-place")).to_have_text("2 of 3 1 done")
    assert page.url.endswith(f"/work/{second.pk}/")
    editor.press("p")
    assert editor.shows(first).answer["pinned"] == list(range(68))
    before = editor.points
    editor.drag(5, -30, 0)
    assert changed(before, editor.points) == [5]
    editor.press("Enter")
    editor.shows(second).press("n")
    editor.shows(third).submit()
    editor.shows(second).submit()
    expect(page.get_by_role("link", name="Back to my work")).to_be_visible()

    assert set(Assignment.objects.values_list("state", flat=True)) == {"submitted"}
    first.refresh_from_db()
    assert first.revisions.filter(submitted=True).count() == 2
    assert first.submission.points_moved == 2
    assert 0 < first.submission.active_s < 60


def test_a_break_does_not_count_as_active_time(visit, edit):
    (work,) = make_work(1)
    editor = edit(work)
    editor.page.clock.install()
    editor.open(work).click(30)
    editor.page.clock.fast_forward("10:00")
    editor.press("Enter")
    editor.saved()
    work.refresh_from_db()
    assert 20 <= work.submission.active_s < 60


def test_locked_work_is_shown_and_cannot_be_changed(edit):
    locked, following = make_work(2)
    submit(locked)
    Assignment.objects.filter(pk=locked.pk).update(state="locked")
    editor = edit(locked)
    before = editor.answer
    editor.drag(30, 20, 20)
    editor.press("9", "x", "ArrowUp", "Space", "Space")
    editor.expect_situation("locked")
    assert editor.answer == before
    editor.press("Enter")
    editor.shows(following)
    assert locked.revisions.count() == 1


def test_corrections_are_carried_by_the_tracked_motion_and_never_from_a_colleague(edit, tmp_path):
    write_demo_clip(tmp_path / "a.mp4", task="OPEN", weak_side=None, weakness=0, seed=0, repetitions=1, fps=6)
    study = make_study()
    recording, mine, theirs = (
        add_recording(study, tmp_path / "a.mp4"),
        *(make_member(study, "annotator") for _ in "ab"),
    )
    frames = [add_key_frame(recording, index) for index in (0, 6, 8)]
    first, second = assign(mine, frames[0]), assign(mine, frames[1])
    colleagues = assign(theirs, frames[2])
    editor = edit(first)
    editor.drag(8, 0, 30)
    corrected = editor.points
    editor.press("Enter")
    editor.shows(second).expect_situation("Carried")
    motion = np.array(tracked_motion(recording, 0, 6))
    assert abs(motion).max() > 2
    assert editor.points == pytest.approx(corrected + motion, abs=0.002)
    assert editor.answer["pinned"] == editor.answer["moved"] == []

    editor.press("y")
    assert editor.points.tolist() == face_points(recording)
    editor.press("Control+z", "Enter")
    editor.saved()
    assert stored(second)["carried"]
    other = edit(colleagues)
    assert other.points.tolist() == face_points(recording)
    expect(other.page.locator("#carry")).to_be_hidden()


def test_a_calibration_face_stays_and_shows_colleagues_answers_once_submitted(edit):
    work, following = make_work(2, round="calibration")
    shifted = np.array(face_points(work.recording)) + np.array([8, 0])
    submit(
        assign(make_member(work.study, "annotator"), work.key_frame, "calibration"), landmark_answer(shifted)
    )
    editor = edit(work)
    halfway = editor.place(16) + np.array([4 * editor.zoom, 0])
    assert editor.pixel("overlay", halfway)[3] == 0
    editor.press("Enter")
    editor.expect_situation("colleagues' answers are dashed")
    assert editor.pixel("overlay", halfway)[3] > 0
    editor.submit()
    editor.shows(following)


def test_work_that_was_handed_on_meanwhile_is_passed_over(edit):
    first, second, third = make_work()
    editor = edit(first)
    editor.page.route(f"**/{second.pk}/", lambda route: route.abort())
    editor.open(first)
    Assignment.objects.filter(pk=second.pk).update(state="handed_on")
    editor.page.unroute_all()
    editor.press("Enter")
    editor.shows(third)
