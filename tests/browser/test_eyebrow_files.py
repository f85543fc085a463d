"""An admin imports a recording's files, and refits the detector."""

from playwright.sync_api import expect

from annotator.actions.brow_imports import import_tracker_file
from annotator.models import BrowMethod
from tests.support import studies as make
from tests.support import tracks
from tests.support.player import serious_axe_findings
from tests.support.review import events
from tests.support.server import wait_for_jobs
from tests.support.timeline import assign_brows, submit_brows


def test_a_trackers_file_gives_suggestions_and_mapped_labels_an_answer(visit, tmp_path):
    study, times_s = make.make_study(), tracks.clock(4, 25)
    recording = make.add_recording(study, frames=100)
    (tmp_path / "track.csv").write_text(
        tracks.openface_text(times_s, tracks.moving_face(times_s, [(1, 2, "raise", "both")]))
    )
    (tmp_path / "marks.csv").write_text("start_s,end_s,label\n1,2,hoch\n3,3.4,<i>runter\n0,1,Blick\n")
    page = visit(make.admin_of(study), f"/recordings/{recording.pk}/eyebrows/")

    page.get_by_label("Tracker file").set_input_files(tmp_path / "track.csv")
    expect(page.get_by_role("row", name="Suggestions").get_by_role("cell").first).to_have_text("1")
    page.get_by_label("Interval file").set_input_files(tmp_path / "marks.csv")
    page.get_by_label("hoch on").select_option("raise-both")
    page.get_by_label("<i>runter on").select_option("frown-left")
    page.get_by_label("A person’s answer").check()
    page.get_by_label("Whose answer").fill("Ada")
    assert serious_axe_findings(page) == []
    page.get_by_role("button", name="Import the intervals").click()

    expect(page.get_by_text("is stored as Ada’s answer, with 2 events")).to_be_visible()
    stored = study.assignments.get().submission.answer["intervals"]
    assert stored == events((25, 49), (75, 84, "frown", "left"))["intervals"]
    wait_for_jobs()
    page.get_by_role("link", name="Agreement").click()
    expect(page.get_by_role("main")).to_contain_text("By class: facegold’s method")


def test_a_refit_shows_its_gain_and_changes_nothing_until_it_is_adopted(visit, tmp_path):
    study, times_s = make.make_study(), tracks.clock(24, 15)
    annotator, starts_s = make.make_member(study, "annotator"), range(1, 24, 3)
    for seed in range(3):
        recording = make.add_recording(study, participant=f"P{seed}", frames=360, fps=15, size=(64, 48))
        raises = [(start, start + 1, "raise", "both") for start in starts_s]
        points = tracks.moving_face(times_s, raises, raise_mm=1.9, seed=seed)
        (tmp_path / "track.csv").write_text(tracks.openface_text(times_s, points))
        import_tracker_file(recording, tmp_path / "track.csv", mapping={}, face=None, by=annotator.user)
        submit_brows(assign_brows(annotator, recording), *((15 * s, 15 * s + 14, "raise") for s in starts_s))
    wait_for_jobs()
    before = recording.brow_suggestions.last().sure_events
    page = visit(make.admin_of(study), f"/studies/{study.pk}/eyebrows/")

    page.get_by_role("button", name="Refit").click()
    expect(page.locator("#refit")).to_contain_text("From 24 events of 3 participants")
    assert BrowMethod.of(study).weights is None
    page.get_by_role("button", name="Adopt the new weights").click()
    expect(page.get_by_text("The new weights are in use")).to_be_visible()
    wait_for_jobs()

    assert before < recording.brow_suggestions.last().sure_events == 8
