"""Depth in a study: recording, importing, the editor and exports."""

import json
import sys
import threading
import time

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from annotator.actions.jobs import retry_job
from annotator.vision.depth import capture
from annotator.vision.depth.store import DepthStore
from tests.support import studies as make
from tests.support.clips import numbered_picture
from tests.support.engines import portrait
from tests.support.exports import download, freeze, table
from tests.support.player import on_screen
from tests.support.realsense import SIZE, Camera
from tests.support.server import wait_until
from tests.support.uploads import upload_recording
from webapp.cli import main

FLAT = np.full(SIZE[::-1], 4000, np.uint16)


def write_depth_folder(folder):
    """The portrait, flat at half a metre, where a pixel is 1.25 mm. Its top left corner is a hole."""
    depth = np.full((256, 256), 500, np.uint16)
    depth[:60, :60] = 0
    for name, picture in (("color", portrait()[..., ::-1]), ("depth", depth)):
        (folder / name).mkdir(parents=True)
        for number in range(3):
            cv2.imwrite(folder / name / f"{number}.png", picture)
    lens = {"fx": 400, "fy": 400, "cx": 128, "cy": 128, "depth_scale": 0.001, "fps": 30}
    (folder / "intrinsics.json").write_text(json.dumps(lens))


def test_a_depth_folder_is_one_recording_in_millimetres_from_import_to_export(
    models_folder, facegold, tmp_path
):
    study = make.make_study()
    write_depth_folder(tmp_path / "lab/P01_KISS")

    facegold("import", "lab")

    recording = study.recordings.get()
    assert (recording.participant.code, recording.task.code, recording.frame_count) == ("P01", "KISS", 3)
    assert json.loads(facegold("import", "lab", "--json").stdout)["changes"] == 0
    assert 50 < recording.eye_distance_mm < 60
    make.run_jobs()
    points = np.array(make.face_points(recording))
    points[:2] = [[168, 108], [30, 30]]
    work = make.assign(make.make_member(study, "annotator"), make.add_key_frame(recording, 1))
    make.submit(work, make.landmark_answer(points, unplaceable=[2]))
    archive = download(study, freeze(study), extras=["depth"])
    [row] = table(archive, "landmarks_3d.csv")
    assert [row[f"{axis}{point}_mm"] for point in range(3) for axis in "xyz"] == [
        "50.0",
        "-25.0",
        "500.0",
        *[""] * 6,
    ]
    picture = cv2.imdecode(
        np.frombuffer(archive.read("depth/R0001_000001.png"), np.uint8), cv2.IMREAD_UNCHANGED
    )
    assert (picture[100, 100], picture[30, 30]) == (500, 0)
    recording.participant.consent = "annotations"
    recording.participant.save()
    names = download(study, use="sharing", extras=["depth"]).namelist()
    assert ("landmarks_3d.csv" in names, [name for name in names if name.endswith(".png")]) == (True, [])
    facegold("verify")


def test_the_editor_shows_the_depth_on_a_key(rs, edit, tmp_path):
    study = make.make_study()
    recording = make.add_recording(study, Camera(rs).record(tmp_path / "a.db3", 2, lambda _: FLAT))
    editor = edit(make.assign(make.make_member(study, "annotator"), make.add_key_frame(recording, 1)))

    def share_in_colour():
        pixels = np.array(on_screen(editor.page, "#frame")).astype(int)
        return (pixels[..., 1] - pixels[..., 0] > 60).mean()

    assert share_in_colour() < 0.05
    with editor.page.expect_response("**/depth"):
        editor.press("Shift+V")
    expect(editor.page.get_by_role("button", name="Depth")).to_have_attribute("aria-pressed", "true")
    wait_until(lambda: share_in_colour() > 0.4, 5)


def test_without_the_library_the_file_is_kept_and_the_message_says_what_to_install(
    rs, study, tmp_path, monkeypatch
):
    path = Camera(rs).record(tmp_path / "a.db3", 2, lambda _: FLAT)
    upload_recording(make.client_for(make.admin_of(study)), study, path)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pyrealsense2", None)
        make.run_jobs()
    job = study.jobs.get(kind="ingest")
    assert "pip install pyrealsense2" in job.message

    retry_job(job, by=make.admin_of(study).user)
    make.run_jobs()

    assert study.recordings.get().has_depth


def test_record_goes_task_by_task_with_a_retake_and_sound(rs, study, monkeypatch):
    camera, over = Camera(rs), threading.Event()
    monkeypatch.setattr(capture, "attached_camera", lambda: camera.device)
    # People take a moment to press a key.
    typed = iter(["s", "", "", "a", "", "", ""])
    monkeypatch.setattr("click.prompt", lambda *_, **__: time.sleep(0.3) or next(typed))

    def keep_filming():
        number = 0
        while not over.wait(1 / 30):
            number += 1
            camera.send("color", numbered_picture(number), number, number * 100 / 3)
            camera.send("depth", FLAT, number, number * 100 / 3)

    filming = threading.Thread(target=keep_filming)
    filming.start()
    try:
        options = ["--visit", "2", "--task", "pa", "--task", "kiss", "--microphone", "lavfi:sine,arealtime"]
        result = CliRunner().invoke(main, ["record", "P07", *options], catch_exceptions=False)
    finally:
        over.set()
        filming.join()
    make.run_jobs()

    assert result.exit_code == 0, result.output
    recording = study.recordings.get()
    assert (recording.participant.code, recording.visit, recording.task.code) == ("P07", "2", "KISS")
    assert (recording.has_sound, recording.frame_count > 3) == (True, True)
    assert np.array_equal(DepthStore(recording.files.depth).picture(2), FLAT)


@pytest.mark.parametrize(
    ("options", "cause"), [([], "No RealSense camera"), (["--task", "wink"], "no task wink")]
)
def test_record_names_what_is_missing(rs, study, monkeypatch, options, cause):
    monkeypatch.setattr(rs, "context", lambda: type("Nothing", (), {"query_devices": list}))

    result = CliRunner().invoke(main, ["record", "P07", *options])

    assert (result.exit_code, cause in result.stderr) == (1, True)
