from functools import partial

import numpy as np
import pytest
from django.conf import settings
from PIL import Image

from annotator.actions.key_frames import choose_engine
from annotator.core.geometry import nrmse_pct
from annotator.models import Job, PreLabel
from annotator.vision.engines.catalog import load_engine
from annotator.vision.synthetic import write_demo_clip
from tests.support import studies as make
from tests.support.clips import write_numbered_clip
from tests.support.engines import portrait, using_models
from tests.support.uploads import upload_recording


@pytest.fixture
def admin(study):
    return make.client_for(make.admin_of(study))


@pytest.fixture
def upload(study, admin):
    return partial(upload_recording, admin, study)


@pytest.fixture
def clip(tmp_path):
    write_numbered_clip(tmp_path / "P07_02_KISS.mp4", frames=30)
    return tmp_path / "P07_02_KISS.mp4"


@pytest.fixture(scope="module")
def face_clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("face") / "P01_OPEN.mp4"
    return path, write_demo_clip(path, task="OPEN", weak_side=None, weakness=0, seed=1, repetitions=1)


def stored_files(study):
    return [path for folder in (study.folder, settings.FILE_UPLOAD_TEMP_DIR) for path in folder.rglob("*")]


def add_key_frames(admin, recording, **choice):
    return admin.post(f"/api/recordings/{recording.pk}/key-frames/", choice, content_type="application/json")


def test_an_upload_is_kept_untouched_and_filed_by_its_name(study, admin, upload, clip):
    job = upload(clip, group="als").json()["job"]
    make.run_jobs()

    ended = admin.get(f"/api/jobs/{job}/").json()
    shown = admin.get(f"/api/recordings/{ended['recording']}/").json()
    assert [shown[key] for key in ("participant", "group", "visit", "task", "frame_count")] == [
        "P07",
        "als",
        "02",
        "KISS",
        30,
    ]
    assert (ended["state"], study.recordings.get().files.original.read_bytes()) == ("done", clip.read_bytes())


def test_a_duplicate_is_recognised_before_and_after_the_first_copy_is_read(study, upload, clip):
    upload(clip)
    assert upload(clip, "copy.mp4").json() == {"duplicate_of": clip.name}
    make.run_jobs()
    assert upload(clip, "copy.mp4").json() == {"duplicate_of": clip.name}
    assert study.recordings.count() == 1


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda _: b"Notes on the visit"])
def test_a_broken_file_gets_its_cause_and_leaves_nothing(study, admin, upload, clip, damage):
    clip.write_bytes(damage(clip.read_bytes()))

    upload(clip)
    make.run_jobs()

    job = Job.objects.get(kind="ingest")
    assert (job.state, stored_files(study), study.participants.count()) == ("refused", [], 0)
    assert len(job.message) > 15
    assert str(settings.DATA_DIR) not in job.message
    assert f"{clip.name}</strong>" in admin.get(f"/studies/{study.pk}/recordings/").text


def test_a_group_that_contradicts_the_participants_is_refused(study, upload, clip):
    make.add_recording(study, participant="p07", group="HC")

    assert upload(clip, group="PS").json() == {"detail": "Participant p07 is in group HC, not PS."}
    assert upload(clip, task="DANCE").json() == {"detail": "The study has no task DANCE."}
    assert upload(clip).status_code == 202
    assert list(settings.FILE_UPLOAD_TEMP_DIR.iterdir()) == []


def test_a_photo_is_its_own_key_frame(study, upload, tmp_path):
    Image.new("RGB", (90, 120), "grey").save(tmp_path / "rest.jpg")

    upload(tmp_path / "rest.jpg")
    make.run_jobs()

    assert [(k.frame_index, k.prepared) for k in study.recordings.get(is_photo=True).key_frames.all()] == [
        (0, True)
    ]


def test_key_frames_are_added_by_hand_or_evenly_and_stay_once_work_has_begun(study, admin):
    recording = make.add_recording(study, frames=30)
    add_key_frames(admin, recording, frames=[0, 29, 5])

    listed = add_key_frames(admin, recording, evenly=3).json()

    assert [frame["frame_index"] for frame in listed] == [0, 5, 15, 25, 29]
    assert "There is no frame 30" in add_key_frames(admin, recording, frames=[1, 30]).json()["detail"]
    make.submit(make.assign(make.make_member(study, "annotator"), recording.key_frames.get(frame_index=5)))
    removals = [admin.delete(f"/api/recordings/{recording.pk}/key-frames/{n}").status_code for n in (0, 5, 1)]
    assert removals == [204, 400, 404]
    assert "someone has started" in admin.post(f"/recordings/{recording.pk}/delete/", follow=True).text


def test_without_weights_work_starts_from_the_mean_shape_and_catches_up_when_they_come(
    study, admin, upload, face_clip, models_folder, tmp_path
):
    annotator = make.make_member(study, "annotator")
    with using_models(tmp_path / "empty"):
        upload(face_clip[0])
        make.run_jobs()
        recording = study.recordings.get()
        add_key_frames(admin, recording, frames=[2, 20])
        make.run_jobs()
        opened, unopened = (make.assign(annotator, frame) for frame in recording.key_frames.all())
        make.submit(opened)
        assert "facegold models" in admin.get(f"/studies/{study.pk}/").text

    assert "Pre-label them" in admin.get(f"/studies/{study.pk}/").text
    admin.post(f"/studies/{study.pk}/pre-label/")
    make.run_jobs()

    before, after = (
        make.client_for(annotator).get(f"/api/assignments/{a.pk}/").json() for a in (opened, unopened)
    )
    assert (before["landmarks"]["start"]["source"], before["revision"]) == ("mean_shape", 1)
    assert after["landmarks"]["start"]["engine"] == "mesh"
    assert abs(after["landmarks"]["start"]["points"] - face_clip[1].points[20]).mean() < 5
    assert "Pre-label them" not in admin.get(f"/studies/{study.pk}/").text


def test_a_slip_in_a_script_never_passes_for_a_change(study, admin):
    recording = make.add_recording(study)
    url, as_json = f"/api/recordings/{recording.pk}", {"content_type": "application/json"}

    admin.post(f"{url}/key-frames", {"frames": [3]}, follow=True, **as_json)
    assert recording.key_frames.filter(frame_index=3).exists()
    for route, body, cause in [
        (f"{url}/motion/", {"mirror": True}, "mirror: Not one of trim, mirrored"),
        (f"/api/studies/{study.pk}/recordings/", {"upload": study.pk, "subject": "P1"}, "subject: Not one"),
        (f"/api/recordings/{recording.code}/", {}, "no such route"),
    ]:
        reply = admin.post(route, body, **as_json)
        assert reply.status_code in (400, 404)
        assert cause in reply.json()["detail"]


def test_a_face_that_was_filmed_upside_down_is_pre_labelled_that_way_up(
    study, admin, models_folder, tmp_path
):
    Image.fromarray(portrait()).rotate(180).save(tmp_path / "inverted.png")
    choose_engine(study, "slim", by=None)
    recording = make.add_recording(study, tmp_path / "inverted.png")
    add_key_frames(admin, recording, frames=[0])
    make.run_jobs()

    (upright,) = load_engine("slim").locate([portrait()])
    assert nrmse_pct(255 - np.array(PreLabel.objects.get(engine="slim").points), upright.points) < 0.5


def test_a_change_of_engine_adds_pre_labels_and_touches_no_ones_work(
    study, admin, face_clip, fan_models_folder
):
    recording = make.add_recording(study, face_clip[0])
    add_key_frames(admin, recording, frames=[4])
    make.run_jobs()
    face = make.assign(make.make_member(study, "annotator"), recording.key_frames.get())
    answer = make.submit(face).answer

    for _ in range(2):
        admin.post(f"/studies/{study.pk}/engines/", {"choose": "", "engine": "fan"})
        admin.post(f"/studies/{study.pk}/pre-label/")
        make.run_jobs()

    face.refresh_from_db()
    assert list(PreLabel.objects.order_by("pk").values_list("engine", flat=True)) == ["mesh", "fan"]
    assert (face.pre_label.engine, face.latest.answer, face.state) == ("mesh", answer, "submitted")
