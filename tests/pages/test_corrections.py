"""Learning from corrections, as an admin and an annotator meet it."""

from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse

from annotator.actions.filing import file_recording
from annotator.actions.jobs import claim_job, queue_job
from annotator.actions.key_frames import add_key_frames, prepare_key_frames
from annotator.actions.withdrawals import withdraw_participant
from annotator.core.file_names import Filing
from annotator.models import Job, KeyFrame, Learning, PreLabel, Tuning
from annotator.reports import corrections
from annotator.reports.tuning import examples_of
from annotator.vision import learning
from annotator.vision.engines.mesh import MeshEngine
from tests.support.corrections import JAW, Lab
from tests.support.studies import (
    add_recording,
    admin_of,
    assign,
    client_for,
    landmark_answer,
    make_member,
    run_jobs,
    submit,
)


@pytest.fixture
def lab(study):
    return Lab(study)


@pytest.fixture
def taught(lab):
    """With version 1 in use, which has learned half of the drop."""
    lab.correct_each(share=0.5)
    lab.learn()
    return lab


def page(study, **posted):
    client, url = client_for(admin_of(study)), reverse("engines", args=[study.pk])
    return (client.post(url, posted, follow=True, HTTP_REFERER=url) if posted else client.get(url)).text


def test_it_learns_by_itself_and_only_unopened_work_gains(lab):
    opened, unopened = lab.work(), lab.work()
    lab.start_of(opened)
    lab.correct_each(2)
    assert not corrections.learning_is_due(lab.study)
    lab.correct_each()
    lab.run_jobs()

    assert (lab.start_of(opened), lab.start_of(unopened)) == ((0, 0), (1, 1))
    assert not corrections.learning_is_due(lab.study)
    assert lab.study.corrections.get().participants.count() == 4
    shown = page(lab.study)
    assert "starts from <strong>version 1" in shown
    assert "12 faces of 4 participants" in shown
    curve = client_for(admin_of(lab.study)).get(reverse("learning-curve", args=[lab.study.pk]))
    assert curve.content.startswith(b"\x89PNG")


def test_nothing_is_adopted_when_participants_disagree_or_are_too_few(lab):
    for participant, share in enumerate((1, -1, 1, -1)):
        lab.correct(lab.work(participant), share)
        if participant == 1:
            lab.learn()
            assert "at least three participants" in page(lab.study)
    lab.learn()
    assert not lab.study.corrections.filter(corrects=True).exists()
    assert "No clear gain" in page(lab.study)
    assert lab.start_of(lab.work()) == (0, 0)


def test_a_rollback_stands_until_an_admin_ends_it(taught):
    taught.learn()
    assert taught.study.corrections.count() == 1
    taught.correct_each(2)
    taught.learn()
    assert taught.start_of(taught.work())[0] == 2

    page(taught.study, version=1)
    taught.correct_each(4, share=2)
    taught.learn()
    assert taught.start_of(taught.work()) == (1, 0.5)
    page(taught.study, version=0)
    assert taught.start_of(taught.work()) == (0, 0)
    page(taught.study, resume="")
    assert taught.start_of(taught.work())[0] == 3
    assert "Version 9 cannot be used" in page(taught.study, version=9)


def test_a_rollback_during_a_fit_stands(taught, monkeypatch):
    real = learning.learn

    def interrupted(*arguments):
        monkeypatch.undo()
        page(taught.study, version=0)
        return real(*arguments)

    taught.correct_each(2)
    monkeypatch.setattr(learning, "learn", interrupted)
    taught.learn()
    assert taught.study.corrections.count() == 2
    assert taught.start_of(taught.work()) == (0, 0)


def test_a_recording_that_is_refiled_during_a_fit_counts_for_its_new_participant(lab, monkeypatch):
    real = learning.learn

    def interrupted(*arguments):
        monkeypatch.undo()
        file_recording(lab.recordings[0], Filing("P9"), by=None)
        return real(*arguments)

    lab.correct_each(share=0.5)
    monkeypatch.setattr(learning, "learn", interrupted)
    lab.learn()

    assert {one.code for one in lab.study.corrections.get().participants.all()} == {"P1", "P2", "P3", "P9"}


@pytest.mark.parametrize(("rolled_back", "faces"), [(False, 9), (True, 3)])
def test_a_withdrawal_leads_to_a_version_without_that_person(taught, rolled_back, faces):
    taught.correct_each(2)
    if rolled_back:
        page(taught.study, version=1)
    taught.study.jobs.all().delete()
    withdraw_participant(taught.recordings[3].participant, by=admin_of(taught.study))
    assert taught.start_of(taught.work()) == (0, 0)
    taught.run_jobs()

    new, old = taught.study.corrections.all()
    assert (new.in_use, new.participants.count(), len(new.revisions)) == (True, 3, faces)
    assert not old.regressions
    shown = page(taught.study, version=1)
    assert "Version 1 cannot be used" in shown
    assert "Learned from someone who has withdrawn" in shown


def test_a_correction_is_neither_taught_nor_judged_by_its_own_points(taught):
    accepted, changed, carried, unusable = (taught.work() for _ in range(4))
    taught.start_of(accepted)
    submit(accepted, landmark_answer(accepted.start_points))
    revision = taught.correct(changed, moved=list(range(68)), pinned=[8])
    taught.correct(carried, moved=[], carried=True)
    taught.correct(unusable, unusable="Blurred")
    submit(taught.work(), landmark_answer([[5, 5]] * 68))
    page(taught.study, version=0)
    plain = taught.work()
    taught.start_of(plain)
    agreed = submit(plain, landmark_answer(plain.start_points))

    golds = corrections.settled_gold(taught.study)
    faces = {face.revision_id: face for face in corrections.gold_faces(taught.study, "0" * 64, golds)}
    assert faces.keys() == {*taught.study.corrections.get().revisions, revision.pk, agreed.pk}
    assert (faces[revision.pk].scored, len(faces[agreed.pk].scored)) == ({8}, 68)
    assert {face.pre_label.correction for face in faces.values()} == {0}


def test_points_on_one_spot_do_not_teach_a_fine_tuning_either(lab):
    heaped, sound = submit(lab.work(), landmark_answer([[5, 5]] * 68)), lab.correct(lab.work())

    assert [one.revision_id for one in examples_of(lab.study, [heaped.pk, sound.pk])] == [sound.pk]


def test_a_second_person_does_not_start_from_what_was_learned_on_that_frame(taught):
    frame = taught.recordings[0].key_frames.get()
    second = assign(make_member(taught.study, "annotator"), frame, "second", start="pre_label")
    assert taught.start_of(second) == (0, 0)


def test_a_version_is_not_applied_to_other_weights(taught):
    work = taught.work()
    work.key_frame.pre_labels.update(weights_sha256="1" * 64)
    assert taught.start_of(work) == (0, 0)
    assert "For another engine or other weights" in page(taught.study)


def test_a_fine_tuned_engine_can_be_chosen_and_is_not_corrected_on_its_own_people(lab):
    tuning = Tuning.objects.create(study=lab.study, number=1, base="fan", epochs=1, is_ready=True)
    tuning.participants.add(lab.recordings[0].participant)
    lab.correct_each()
    assert "no engine “tuned-2”" in page(lab.study, choose="", engine="tuned-2")
    assert "from FAN, fine-tuned (1)" in page(lab.study, choose="", engine="tuned-1")
    assert lab.study.jobs.filter(kind=Job.Kind.PRE_LABEL).count() == 4
    overview = client_for(admin_of(lab.study)).get(reverse("overview", args=[lab.study.pk]))
    assert "gone from the data folder" in overview.text

    PreLabel.objects.update(engine="tuned-1")
    lab.learn()
    assert Learning.of(lab.study).figures["participants"] == 3

    Tuning.objects.update(saw_withdrawn=True)
    page(lab.study, choose="", engine="mesh")
    assert "has withdrawn. Fine-tune a new one" in page(lab.study, choose="", engine="tuned-1")


def test_the_editor_refits_with_the_learned_prior_and_leaves_the_other_side(transactional_db, study, edit):
    lab = Lab(study)
    lab.correct_each()
    lab.learn()
    # Errors that are all alike in the two mouth corners, and in the tip of the nose.
    faces, together = np.tile(lab.face, (5000, 1, 1)), [48, 54, 30]
    golds = faces.copy()
    golds[:, together, 1] += lab.random.normal(0, lab.drop, (5000, 1))
    study.corrections.update(prior=learning.fit_prior(faces, golds))

    editor = edit(lab.work())
    before = editor.points
    assert (before - lab.face)[JAW, 1].mean() == pytest.approx(lab.drop, rel=0.1)
    editor.drag(48, 0, 80)
    corner, other, nose = (editor.points - before)[together, 1]
    assert abs(other) <= corner / 10 < nose


def test_the_frames_that_someone_is_about_to_open_go_first(study):
    annotator = make_member(study, "annotator")
    recordings = [add_recording(study) for _ in range(3)]
    study.jobs.all().delete()
    for recording in recordings:
        queue_job(Job.Kind.PRE_LABEL, study, recording)
    first, later = (
        assign(annotator, KeyFrame.objects.create(recording=recording, frame_index=0))
        for recording in recordings[:0:-1]
    )
    client, url = client_for(annotator), reverse("work", args=[later.pk])

    def order():
        return [recordings.index(job.recording) for job in study.jobs.all()]

    assert reverse("work", args=[first.pk]) in client.get(reverse("work-list", args=[study.pk])).text
    assert order() == [2, 1, 0]
    assert "being prepared" in client.get(url).text
    assert order() == [1, 2, 0]
    page(study, learn="")
    assert claim_job("engines").kind == Job.Kind.LEARN
    assert claim_job("engines").recording == later.recording
    assert client_for(make_member(study, "annotator")).get(url).status_code == 404

    study.jobs.update(state=Job.State.FAILED)
    assert "could not be prepared" in client.get(url).text
    study.jobs.update(state=Job.State.QUEUED)
    run_jobs()
    assert client.get(url, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_a_pre_label_records_how_it_was_made(study, shared, models_folder, monkeypatch):
    locate = MeshEngine.locate
    monkeypatch.setattr(
        MeshEngine, "locate", lambda *given: [replace(face, method="int8") for face in locate(*given)]
    )
    photo = add_recording(study, min((shared / "data" / "faces" / "fit").glob("*.jpg")))
    add_key_frames(photo, [0], by=None)
    prepare_key_frames(photo, lambda _: None)
    assert PreLabel.objects.values_list("engine", "method", "correction").get() == ("mesh", "int8", 0)
    assert "run as “int8”" in page(study)
