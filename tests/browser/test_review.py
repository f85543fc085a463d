"""A reviewer goes through each kind of queue from the keyboard."""

import numpy as np
from playwright.sync_api import expect

from annotator.models import Revision
from tests.support import studies as make
from tests.support.editor import EditorPage
from tests.support.review import answer_item, events, face, gold


def start_lab(**clip):
    study = make.make_study()
    people = [make.make_member(study, "annotator", "clinician") for _ in range(2)]
    return study, people, make.add_recording(study, **clip)


def begin(visit, study):
    page = visit(make.make_member(study, "reviewer"), f"/studies/{study.pk}/")
    expect(page.get_by_role("button", name="worst first")).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_selector("body[data-assignment]:not([data-assignment=''])")
    return EditorPage(page)


def go_on(tool):
    """Presses Enter, and waits for the next item or the end."""
    shown = tool.page.get_attribute("body", "data-assignment")
    tool.submit()
    arrived = f"body:not([data-assignment=''], [data-assignment='{shown}']), #finished-saved:visible"
    expect(tool.page.locator(arrived)).to_have_count(1)


def letters(work):
    return ["Shift+B", "Shift+A"] if work[0].pk > work[1].pk else ["Shift+A", "Shift+B"]


def send_back(tool, answered, text):
    tool.press("Shift+R")
    tool.page.keyboard.type(text)
    tool.press("Tab", "Space" if letters(answered)[0] == "Shift+A" else "ArrowRight")
    go_on(tool)


def decided(study, work):
    return Revision.objects.get(pk=gold(study, work[0]).gold[0].revision_id).answer


def test_faces_are_taken_whole_or_in_part_averaged_edited_and_sent_back(visit, edit):
    study, people, recording = start_lab()
    frames = [make.add_key_frame(recording, index) for index in range(4)]
    work = [answer_item(people, one, [face(one), face(one, 20 - 4 * n)]) for n, one in enumerate(frames)]
    base = np.array(make.face_points(recording))
    tool = begin(visit, study)

    assert np.allclose(tool.points, np.add(base, [10, 0]))
    tool.press(letters(work[0])[1])
    go_on(tool)

    tool.press(letters(work[1])[0], "j")
    part = tool.selection
    tool.press(letters(work[1])[1])
    go_on(tool)

    tool.press(letters(work[2])[0], "Shift+M")
    tool.drag(8, 0, 30)
    go_on(tool)

    tool.click(54)
    send_back(tool, work[3], "A corner, 1 pixel in")
    expect(tool.page.get_by_text("Everything is saved")).to_be_visible()

    offsets = [(decided(study, one)["points"] - base).round(2) for one in work[:3]]
    assert (offsets[0] == [20, 0]).all()
    assert (np.flatnonzero(offsets[1][:, 0] == 16).tolist(), offsets[1].any(axis=1).sum()) == (
        part,
        len(part),
    )
    assert np.flatnonzero((offsets[2] != [6, 0]).any(axis=1)).tolist() == [8]
    author = edit(work[3][0])
    expect(author.page.locator("#remarks")).to_contain_text("A corner, 1 pixel in")
    assert author.selection == [54]


def test_ratings_are_decided_where_they_differ_and_a_comment_leads_to_its_frame(visit):
    study, people, recording = start_lab()
    scores = [(1, 2, 3, 1, 5), (5, 2, 3, 2, 5)], [(1, 1, 1, 1, 1), (3, 1, 1, 1, 1)]
    recordings = recording, make.add_recording(study)
    work = [
        answer_item(people, one, [*map(make.rating_answer, given)])
        for one, given in zip(recordings, scores, strict=True)
    ]
    tool = begin(visit, study)
    expect(tool.page.locator(".level:has(.letter)")).to_have_count(7)

    tool.press("Shift+M", "Enter")
    expect(tool.page.locator("#problem")).to_have_text("Variability has no score yet.")
    tool.press("2")
    go_on(tool)
    tool.press("Home", "ArrowRight", "ArrowRight")
    send_back(tool, work[1], "See the left side")
    tool.saved()

    assert decided(study, work[0])["scores"] == make.rating_answer([3, 2, 3, 2, 5])["scores"]
    author = visit(people[0], f"/studies/{study.pk}/work/")
    author.get_by_role("link", name="Open it").click()
    expect(author.locator("#remarks")).to_contain_text("See the left side")
    expect(author.locator("#player")).to_have_attribute("data-frame", "2")


def test_events_that_both_have_are_averaged_and_the_others_decided_one_by_one(visit):
    study, people, recording = start_lab(frames=60)
    answers = [events((2, 11), (20, 25), (50, 55)), events((4, 13), (32, 40, "frown", "left"), (52, 57))]
    work = answer_item(people, recording, answers)
    whole = answer_item(people, make.add_recording(study), [events((1, 3)), events()])
    tool = begin(visit, study)

    tool.press("g", "x", "a", "ArrowDown", "ArrowDown", letters(work)[0])
    go_on(tool)
    tool.press(letters(whole)[1])
    go_on(tool)
    tool.saved()

    assert (
        decided(study, work)["intervals"] == events((3, 12), (32, 40, "frown", "left"), (50, 55))["intervals"]
    )
    assert decided(study, whole)["no_events"]
