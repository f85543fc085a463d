"""An admin imports from the page."""

from playwright.sync_api import expect

from tests.support import studies as make
from tests.support.clips import write_numbered_clip
from tests.support.neuroface import stored_numbers, write_neuroface_folder
from tests.support.player import serious_axe_findings


def open_import(visit):
    study = make.make_study()
    return study, visit(make.admin_of(study), f"/studies/{study.pk}/import/")


def test_a_folder_is_checked_first_and_imported_once_its_question_is_answered(visit, tmp_path, settings):
    numbers = write_neuroface_folder(tmp_path / "NeuroFace", first_frame=1, pictures=False)
    study, page = open_import(visit)

    page.set_input_files("#folder", tmp_path / "NeuroFace")
    page.get_by_label("Frame 1").check()
    expect(page.get_by_role("button", name="Import")).to_have_count(0)
    page.get_by_role("button", name="Check again").click()
    expect(page.get_by_role("row", name="Faces 12 0 0 0")).to_be_visible()
    assert (study.recordings.count(), serious_axe_findings(page)) == (0, [])
    page.get_by_role("button", name="Import").click()

    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    assert stored_numbers(study) == numbers
    expect(page.locator("#lines")).not_to_contain_text(str(settings.DATA_DIR))
    assert not list(settings.FILE_UPLOAD_TEMP_DIR.glob("*.import/*"))


def test_the_parts_of_a_name_are_marked_and_changed_options_are_checked_before_any_import(visit, tmp_path):
    study, page = open_import(visit)

    page.set_input_files("#files", write_numbered_clip(tmp_path / "open-<b>-take2.mp4", frames=5))
    page.get_by_label("open").select_option("task")
    page.get_by_label("<b>").select_option("participant")
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#lines")).to_contain_text("<b>, OPEN")
    expect(page.get_by_text("Look it over, then press Import")).to_be_visible()
    assert not study.recordings.exists()
    page.get_by_role("button", name="Import").click()

    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    assert study.recordings.values_list("participant__code", "task__code").get() == ("<b>", "OPEN")
