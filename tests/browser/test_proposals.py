from playwright.sync_api import expect

from tests.support import studies as make
from tests.support.clips import beside_a_smaller_one, write_pictures
from tests.support.engines import portrait
from tests.support.performances import performed, write_clip
from tests.support.player import serious_axe_findings
from tests.support.server import wait_for_jobs


def test_unsure_proposals_are_shifted_removed_and_accepted_from_the_keyboard(visit, tmp_path):
    study = make.make_study()
    clip = write_clip(performed("OPEN", 0, amplitude=1, count=2, fps=15), tmp_path / "a.mp4")
    recording = make.add_recording(study, clip, task="OPEN")
    wait_for_jobs()
    proposed = list(recording.key_frames.values_list("frame_index", flat=True))
    page = visit(make.admin_of(study), f"/studies/{study.pk}/recordings/")
    page.get_by_role("link", name="Check it").click()
    expect(page.get_by_role("list", name="To check")).to_contain_text(
        "Found 2 repetitions where 5 were asked for"
    )
    expect(page.locator("#player")).to_have_attribute("data-frame", "0")
    assert serious_axe_findings(page) == []

    for key in ("ArrowDown", "1", "1", "ArrowDown", "ArrowDown", "k"):
        page.keyboard.press(key)
        page.wait_for_selector('#save-state[data-state="saved"]')
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", name="5 key frames", exact=True)).to_be_visible()
    expect(page.get_by_text("Pre-label: mesh")).to_have_count(5)
    kept = list(recording.key_frames.values_list("frame_index", "phase"))
    assert kept[:3] == [(proposed[0] - 2, "rest"), (proposed[1], "midpoint"), (proposed[3], "rest")]
    expect(page.get_by_role("list", name="To check")).to_be_hidden()


def test_a_recording_is_trimmed_and_mirrored_on_its_page_and_accepted_unseen_from_the_list(visit, tmp_path):
    study = make.make_study()
    clip = write_clip(performed("OPEN", 0, amplitude=1, count=2, fps=15), tmp_path / "a.mp4")
    recording = make.add_recording(study, clip, task="OPEN")
    without_task = make.add_recording(study, write_pictures(tmp_path / "b.mp4", portrait()), task="")
    wait_for_jobs()
    second = recording.motion.repetitions[1]
    page = visit(make.admin_of(study), f"/recordings/{recording.pk}/")
    expect(page.locator("#player")).to_have_attribute("data-frame", "0")

    for _ in range(second["start"]):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#player")).to_have_attribute("data-frame", str(second["start"]))
    page.get_by_role("button", name="Start here").click()
    expect(page.get_by_role("list", name="To check")).to_contain_text("Found 1 repetition ")
    page.get_by_role("button", name="It is mirrored").click()
    expect(page.get_by_role("button", name="It is mirrored")).to_have_attribute("aria-pressed", "true")
    wait_for_jobs()
    recording.refresh_from_db()
    assert (recording.trim[0], recording.mirrored) == (second["start"], True)

    page.goto(f"/studies/{study.pk}/recordings/?needs=check")
    expect(page.get_by_role("table")).to_contain_text(recording.code)
    expect(page.get_by_role("table")).not_to_contain_text(without_task.code)
    page.get_by_role("button", name="Accept unseen").click()
    expect(page.get_by_role("button", name="Accept unseen")).to_be_hidden()
    assert [*recording.key_frames.values_list("proposed", flat=True)] == [False] * 3
    recording.motion.refresh_from_db()
    assert not recording.motion.confirmed


def test_a_click_on_another_face_follows_that_person(visit, tmp_path):
    study = make.make_study()
    recording = make.add_recording(
        study, write_pictures(tmp_path / "a.mp4", beside_a_smaller_one(portrait()))
    )
    wait_for_jobs()
    page = visit(make.admin_of(study), f"/recordings/{recording.pk}/")
    expect(page.locator("#player")).to_have_attribute("data-frame", "0")

    page.get_by_role("button", name="Follow someone else").click()
    box = page.locator("#player video").bounding_box()
    scale = min(box["width"] / 512, box["height"] / 256)
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        page.mouse.click(box["x"] + box["width"] / 2 + (380 - 256) * scale, box["y"] + box["height"] / 2)

    wait_for_jobs()
    recording.refresh_from_db()
    assert recording.face_box[0] > 256
