from playwright.sync_api import expect

from tests.support import studies as make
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
