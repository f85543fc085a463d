"""Proposals, checks, mirroring and kinematics in a study, on clips that the real tracker reads."""

import cv2
import numpy as np
import pytest

from annotator.actions.filing import file_recording
from annotator.actions.importing.report import Options
from annotator.actions.importing.run import run_import
from annotator.actions.planning import apply_plan
from annotator.core.file_names import Filing
from annotator.core.scheme import MIRROR
from annotator.models import Motion, Plan
from annotator.reports.planning import Design
from tests.support import studies as make
from tests.support.clips import beside_a_smaller_one, write_pictures
from tests.support.engines import portrait
from tests.support.exports import download, freeze, table, zip_bytes
from tests.support.performances import performed, write_clip
from tests.support.review import answer_item, events, face
from tests.support.uploads import post

SMILES = performed("BIGSMILE", 2, amplitude=1, count=5, weak_side="left", fps=12)


@pytest.fixture(scope="session")
def smiles(tmp_path_factory):
    return write_clip(SMILES, tmp_path_factory.mktemp("smiles") / "smiles.mp4")


@pytest.fixture
def admin(study):
    return make.client_for(make.admin_of(study))


def added(study, path, **filing):
    recording = make.add_recording(study, path, **{"task": "BIGSMILE"} | filing)
    make.run_jobs()
    recording.refresh_from_db()
    return recording


def correct(admin, recording, **wish):
    reply = post(admin, f"/api/recordings/{recording.pk}/motion/", wish)
    make.run_jobs()
    return (
        admin.get(f"/api/recordings/{recording.pk}/motion/").json()
        if reply.status_code == 200
        else reply.json()
    )


def plan_for_one(study):
    apply_plan(study, Design(Plan(), {"landmarks": [make.make_member(study, "annotator")]}), by=None)


def test_sure_proposals_are_pre_labelled_and_handed_out_without_a_click(models_folder, study, smiles):
    plan_for_one(study)

    recording = added(study, smiles)

    frames = list(recording.key_frames.all())
    assert [(one.repetition, one.phase) for one in frames] == [
        (number, phase) for number in range(1, 6) for phase in ("rest", "midpoint", "peak")
    ]
    for one, (first, last) in zip(frames[2::3], SMILES.peaks, strict=True):
        assert first - 2 <= one.frame_index <= last + 2
    assert all(one.pre_labels.exists() and one.assignments.exists() for one in frames)
    assert (recording.motion.checks, recording.motion.summary["weak_side"]) == ([], "left")


def test_unsure_proposals_wait_and_a_trim_settles_them(models_folder, study, admin, smiles):
    study.tasks.update(repetitions=3)
    plan_for_one(study)
    recording = added(study, smiles)
    assert (recording.key_frames.filter(proposed=True).count(), study.assignments.count()) == (15, 0)
    assert b"Check the proposed key frames" in admin.get(f"/studies/{study.pk}/").content
    assert "start before its end" in correct(admin, recording, trim=[9, 3])["detail"]

    found = correct(
        admin, recording, trim=[recording.motion.repetitions[2]["start"] - 3, recording.frame_count - 1]
    )

    assert (found["doubts"], len(found["repetitions"]), study.assignments.count()) == ([], 3, 9)


def test_a_corrected_task_replaces_the_frames_until_someone_has_worked_on_them(models_folder, study, smiles):
    recording, by = added(study, smiles), make.admin_of(study).user

    def refile(task):
        file_recording(recording, Filing("P01", task=task), by=by)
        make.run_jobs()
        return list(recording.key_frames.values_list("frame_index", "phase", "proposed"))

    assert {row[1:] for row in refile("")} == {("", True)}
    accepted = refile("BIGSMILE")
    make.mark_opened(make.assign(make.make_member(study, "annotator"), recording.key_frames.first()))
    assert (refile("BROW"), len(accepted)) == (accepted, 15)


def test_the_plan_takes_varied_frames_of_a_video_without_a_task(models_folder, study, smiles):
    recording = added(study, smiles, task="")

    plan_for_one(study)

    frames = list(recording.key_frames.values_list("frame_index", flat=True))
    assert (len(frames), study.assignments.count()) == (3, 3)
    assert np.ptp(SMILES.performance.amounts.max(axis=1)[frames]) > 0.6


@pytest.mark.parametrize(
    ("change", "options", "finding"),
    [
        (lambda picture: picture, {}, None),
        (lambda picture: picture[-60:], {}, "No face"),
        (lambda picture: picture // 6, {}, "Poor light"),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 3), {}, "Blurred"),
        (lambda picture: cv2.resize(picture, (128, 128), interpolation=cv2.INTER_AREA), {}, "Small face"),
        (beside_a_smaller_one, {}, "Second face"),
        (lambda picture: picture, {"times": [*range(15), *range(20, 40)]}, "Dropped frames"),
        (lambda picture: picture, {"task": "PA"}, "No sound"),
    ],
)
def test_what_would_spoil_the_work_is_flagged(
    models_folder, study, admin, tmp_path, change, options, finding
):
    path = write_pictures(tmp_path / "a.mp4", change(portrait()), options.get("times", range(40)))

    recording = added(study, path, task=options.get("task", "KISS"))

    assert [name for name, _ in recording.motion.checks] == [finding] * bool(finding)
    assert not finding or finding in admin.get(f"/studies/{study.pk}/recordings/").content.decode()


def test_another_person_is_followed_from_a_click_until_work_begins(models_folder, study, admin, tmp_path):
    recording = added(study, write_pictures(tmp_path / "a.mp4", beside_a_smaller_one(portrait())))
    post(admin, f"/api/recordings/{recording.pk}/key-frames/", {"frames": [20]})
    make.run_jobs()
    assert recording.face_box[2] < 256
    assert (
        "No face was found"
        in correct(admin, recording, follow={"frame_index": 0, "x": 500, "y": 5})["failure"]
    )

    correct(admin, recording, follow={"frame_index": 4, "x": 380, "y": 120})

    recording.refresh_from_db()
    key_frame = recording.key_frames.get(frame_index=20)
    assert (recording.face_box[0] > 256, recording.face_share) == (True, 0.9)
    assert min(x for x, _ in key_frame.pre_labels.get().points) > 256
    make.mark_opened(make.assign(make.make_member(study, "annotator"), key_frame))
    assert (
        "work on this recording has begun"
        in correct(admin, recording, follow={"frame_index": 0, "x": 9, "y": 9})["detail"]
    )


def test_mirroring_swaps_numbers_and_sides_but_no_pixel_and_survives_an_import(study, admin, tmp_path):
    recording, people = make.add_recording(study), [make.make_member(study, "annotator")]
    key_frame = make.add_key_frame(recording, 3)
    answer_item(people, key_frame, [face(key_frame, occluded=[36])])
    answer_item(people, recording, [events((1, 4, "raise", "left"))])
    plain = download(study)

    correct(admin, recording, mirrored=True)

    mirrored = download(study)
    [before], [after] = (table(one, "landmarks.csv") for one in (plain, mirrored))
    assert [after[f"x{point}"] for point in range(68)] == [before[f"x{point}"] for point in MIRROR]
    assert (after["occluded"], table(mirrored, "eyebrows.csv")[0]["side"]) == ("45", "right")
    assert mirrored.read("frames/R0001_000003.png") == plain.read("frames/R0001_000003.png")
    assert b"raise,right" in admin.get(f"/recordings/{recording.pk}/eyebrows/gold.csv").content
    (tmp_path / "set.zip").write_bytes(zip_bytes(study, extras=["videos"]))
    other = make.make_study("Other")
    changes = [
        run_import(one, [tmp_path / "set.zip"], tmp_path, Options(), write=True)["changes"]
        for one in (study, other)
    ]
    again = download(other)
    assert (changes[0], table(again, "eyebrows.csv")[0]["side"]) == (0, "right")
    assert table(again, "landmarks.csv")[0]["x36"] == after["x36"]


def test_kinematics_reach_the_pages_and_a_release_but_not_an_admin_who_has_yet_to_rate(
    models_folder, study, admin, smiles
):
    recording = added(study, smiles, visit="week 2")
    make.submit(make.assign(make.make_member(study, "clinician"), recording))
    value = recording.motion.summary["range_of_motion"]
    pages = [f"/participants/{recording.participant_id}/", f"/studies/{study.pk}/movement/"]
    assert f"{value:.1f}" in admin.get(pages[0]).content.decode()
    assert all(admin.get(page, {"as": "svg"}).content.count(b"Range of motion") for page in pages)
    release = freeze(study)
    [row], rows = (
        table(download(study, release), f"engine_output/{name}.csv") for name in ("kinematics", "repetitions")
    )
    assert (float(row["range_of_motion"]), row["weak_side"], len(rows)) == (round(value, 4), "left", 5)

    correct(admin, recording, mirrored=True)
    assert Motion.objects.get().summary["weak_side"] == "right"
    assert table(download(study, release), "engine_output/kinematics.csv") == [row]

    head = make.make_member(study, "admin", "clinician")
    make.assign(head, recording)
    client = make.client_for(head)
    assert [client.get(page).context["table"].rows for page in pages] == [[], []]
    assert client.get(f"/api/recordings/{recording.pk}/motion/").json()["kinematics"] == []


def test_the_correlation_with_the_scores_is_over_participants(study, admin):
    clinician = make.make_member(study, "clinician")
    for person, score, values in [(0, 1, [30, 34]), (1, 2, [28]), (2, 3, [15]), (3, 4, [20]), (4, 5, [5])]:
        for value in values:
            recording = make.add_recording(study, participant=f"P{person}", frames=2)
            make.submit(make.assign(clinician, recording), make.rating_answer([score] * 5))
            summary = dict.fromkeys(
                ("asymmetry_pct", "peak_speed", "variability_pct", "trend_pct", "syllable_rate_hz")
            )
            Motion.objects.update_or_create(
                recording=recording, defaults={"summary": summary | {"range_of_motion": value}}
            )

    [row] = admin.get(f"/studies/{study.pk}/movement/").context["table"].rows

    assert row[:4] == ["Range of motion", "Range of motion", 5, pytest.approx(-0.9)]
