"""From a real video to an exported gold set, through the pages alone, on a server with real workers."""

import csv
import io
import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from annotator.actions.links import issue_sign_in
from annotator.actions.people import ensure_owner
from annotator.vision.decoding import open_media
from tests.support.server import wait_for_jobs
from tests.support.studies import PASSWORD

FRAME, MOUTH_CORNER = 40, 48
RATINGS = {"first": ["12345", "21234"], "second": ["12344", "31234"]}


def open_tab(page, name):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=name).click()


def invite(admin, visit, name, role):
    open_tab(admin, "People")
    admin.get_by_label("Name", exact=True).fill(name)
    admin.get_by_role("group", name="Roles").get_by_label(role).check()
    admin.get_by_role("button", name="Make an invitation link").click()
    page = visit(None, admin.get_by_label("Invitation link").input_value())
    page.get_by_label("Choose a user name").fill(name.replace(" ", "-"))
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Join the study").click()
    expect(page.get_by_text("Nothing has been handed to you yet")).to_be_visible()
    return page


def start_work(page):
    page.reload()
    page.get_by_role("link", name="Start").click()
    page.wait_for_selector("body[data-assignment]")


def finish(page):
    page.get_by_role("link", name="Back to my work").click()
    expect(page.get_by_text("All done")).to_be_visible()


def drag_mouth_corner(page):
    """Returns where it was dropped in the picture, worked out from two points that the drag leaves alone."""
    shown = [np.array(page.evaluate("n => facegold.screenPoint(n)", n)) for n in (0, 16, MOUTH_CORNER)]
    points = np.array(page.evaluate("facegold.answer().points"))
    zoom = (shown[1] - shown[0])[0] / (points[16] - points[0])[0]
    page.mouse.move(*shown[2])
    page.mouse.down()
    page.mouse.move(*(shown[2] + [-30, 20]), steps=4)
    page.mouse.up()
    return points[MOUTH_CORNER] + np.array([-30, 20]) / zoom


def test_an_upload_becomes_a_gold_set_with_the_dragged_point_at_the_right_pixel(visit, shared, tmp_path):
    videos = shared / "data" / "videos"
    admin = visit(None, f"/link/{issue_sign_in(ensure_owner())}/")
    admin.get_by_role("link", name="New study").click()
    admin.get_by_label("Name of the study").fill("Smiles")
    admin.get_by_role("button", name="Create study").click()

    (tmp_path / "notes.mp4").write_text("Not a video")
    admin.get_by_label("Choose files").set_input_files(
        [videos / "d0.mp4", videos / "bbaf2n.mpg", tmp_path / "notes.mp4"]
    )
    expect(admin.get_by_text(re.compile(r"notes\.mp4\s+was not added"))).to_be_visible()
    for name, code in (("d0.mp4", "P01"), ("bbaf2n.mpg", "P02")):
        admin.get_by_label(f"Participant in {name}").fill(code)
        admin.keyboard.press("Tab")
        expect(admin.get_by_role("row", name=name).get_by_text("Saved", exact=True)).to_be_visible()
    admin.get_by_role("link", name="d0.mp4").click()
    admin.wait_for_selector('#player[data-frame="0"]')
    admin.get_by_role("slider", name="Position").fill(str(FRAME))
    admin.wait_for_selector(f'#player[data-frame="{FRAME}"]')
    admin.get_by_role("button", name="Add this frame").click()
    expect(admin.get_by_text("Pre-label: slim")).to_be_visible()
    admin.get_by_role("link", name="← Recordings").click()

    annotators = [invite(admin, visit, f"annotator {name}", "Annotator") for name in "ab"]
    clinicians = [invite(admin, visit, f"clinician {name}", "Clinician") for name in "ab"]
    open_tab(admin, "Plan")
    admin.get_by_label("Key frames per recording").fill("0")
    admin.locator("[name=rating_repeat_pct]").fill("0")
    expect(admin.get_by_role("heading", name="Landmarks: 1 face")).to_be_visible()
    admin.get_by_role("button", name="Hand out the work").click()
    expect(admin.get_by_text("0 of 4 submitted")).to_be_visible()

    dropped = {}
    for page in annotators:
        start_work(page)
        source = page.evaluate(
            "JSON.parse(document.getElementById('assignment').textContent).landmarks.start.source"
        )
        dropped[source] = drag_mouth_corner(page)
        page.get_by_role("button", name=re.compile("^Submit")).first.click()
        finish(page)
    for page, ratings in zip(clinicians, RATINGS.values(), strict=True):
        start_work(page)
        for _ in ratings:
            shown = page.get_attribute("body", "data-assignment")
            is_wide = page.request.get(f"/api/assignments/{shown}/").json()["rating"]["width"] == 512
            page.keyboard.type(ratings[is_wide])
            page.keyboard.press("Enter")
            expect(page.locator("body")).not_to_have_attribute("data-assignment", shown)
        finish(page)

    wait_for_jobs()
    admin.reload()
    overview = admin.get_by_role("main").inner_text()
    open_tab(admin, "Export")
    admin.get_by_role("button", name="Make the zip").click()
    with admin.expect_download() as download:
        admin.get_by_role("link", name="Download").click()
    archive = zipfile.ZipFile(download.value.path())

    [picture] = [name for name in archive.namelist() if name.endswith(".png")]
    with open_media(videos / "d0.mp4") as media:
        original = next(frame.pixels for frame in media.frames() if frame.index == FRAME)
    assert np.array_equal(Image.open(archive.open(picture)), original)
    gold = np.loadtxt(archive.read(picture.replace(".png", ".pts")).splitlines()[3:-1]) - 1
    [other] = csv.DictReader(io.StringIO(archive.read("not_gold/landmarks.csv").decode("utf-8-sig")))
    second = np.array([[float(other[f"{axis}{point}"]) for axis in "xy"] for point in range(68)])
    assert gold[MOUTH_CORNER] == pytest.approx(dropped["pre_label"], abs=0.2)
    assert second[MOUTH_CORNER] == pytest.approx(dropped["mean_shape"], abs=0.2)
    diagonal = np.mean([np.hypot(*np.ptp(points, axis=0)) for points in (gold, second)])
    assert f"{100 * np.hypot(*(gold - second).T).mean() / diagonal:.2f}" in overview
    # Symmetry is 1, 2 against 1, 3: a mean difference of 0.5 where chance gives 1.
    assert re.search(r"Symmetry\s+0\.50", overview)
    ratings = csv.DictReader(io.StringIO(archive.read("ratings.csv").decode("utf-8-sig")))
    assert sorted(int(row["score"]) for row in ratings if row["aspect"] == "total") == [12, 13, 14, 15]
