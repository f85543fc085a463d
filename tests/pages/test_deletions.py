from datetime import timedelta
from unittest.mock import patch

import pytest
from django.core import serializers
from django.utils import timezone

from annotator.actions.deletions import purge_expired, set_aside
from annotator.actions.links import invite
from annotator.actions.people import set_roles
from annotator.actions.planning import apply_plan
from annotator.models import Deletion, Plan, PreLabel, Study
from annotator.reports.planning import Design
from annotator.reports.release.integrity import verify_data_folder
from tests.support import studies as make
from tests.support.clips import write_numbered_clip
from tests.support.custody import add_answered, two_people, withdraw
from tests.support.exports import freeze, zip_bytes


@pytest.fixture
def admin(study):
    return make.client_for(make.admin_of(study))


def days_later(days):
    return patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(days=days))


def test_a_deleted_recording_leaves_every_list_and_comes_back_as_it_was(study, admin):
    recording = make.add_recording(study, group="", file_name="first.mp4")
    make.add_key_frame(recording, 3)
    annotator = make.make_member(study, "annotator")
    apply_plan(study, Design(Plan(), {"landmarks": [annotator]}), by=None)
    make.run_jobs()

    def stored():
        tables = (study.recordings, recording.key_frames, PreLabel.objects)
        return serializers.serialize("python", [row for rows in tables for row in rows.all()])

    before = stored()
    notice = admin.post(f"/recordings/{recording.pk}/delete/").text

    deletion = Deletion.objects.get()
    assert f"/deletions/{deletion.pk}/undo/" in notice
    assert "first.mp4" in admin.get("/deleted/").text
    assert (stored(), annotator.assignments.count()) == ([], 0)
    assert admin.get(f"/api/recordings/{recording.pk}/video").status_code == 404
    assert [one for one in verify_data_folder(lambda _: None).findings if str(study.pk) in one.name] == []

    assert "is back" in admin.post(f"/deletions/{deletion.pk}/undo/", follow=True).text
    assert stored() == before
    make.run_jobs()
    work = annotator.assignments.get()
    assert make.client_for(annotator).get(f"/api/assignments/{work.pk}/image").status_code == 200
    assert admin.post(f"/deletions/{deletion.pk}/undo/").status_code == 404


def test_after_thirty_days_its_files_go_and_its_code_is_not_given_again(study, admin):
    recording = make.add_recording(study, group="")
    admin.post(f"/recordings/{recording.pk}/delete/")
    with days_later(29):
        purge_expired()
    assert recording.files.original.exists()

    with days_later(31):
        purge_expired()

    assert (list(study.folder.iterdir()), study.participants.count(), Deletion.objects.count()) == ([], 0, 0)
    assert make.add_recording(study).code == "R0002"


def test_the_same_file_added_again_outlasts_its_deleted_copy(study, admin, tmp_path):
    write_numbered_clip(tmp_path / "clip.mp4", frames=3)
    admin.post(f"/recordings/{make.add_recording(study, tmp_path / 'clip.mp4').pk}/delete/")

    again = make.add_recording(study, tmp_path / "clip.mp4")
    with days_later(31):
        purge_expired()

    assert again.files.original.exists()
    assert again.files.proxy.exists()


def test_a_withdrawal_reaches_into_what_was_deleted(study, admin):
    people = [make.add_recording(study, participant=code).participant for code in ("P01", "P02")]
    age = study.covariates.create(name="Age", is_number=True)
    for person, value in zip(people, ("61.5", "72.5"), strict=True):
        age.values.create(participant=person, value=value)
    deletion = set_aside(age, name="Age", by=make.admin_of(study).user)

    withdraw(people[0])

    assert "61.5" not in str(Deletion.objects.get().rows)
    admin.post(f"/deletions/{deletion.pk}/undo/")
    assert list(study.covariates.values_list("values__value", flat=True)) == ["72.5"]


def test_a_deleted_engine_is_marked_by_a_withdrawal_and_its_weights_go_when_it_expires(study, admin):
    people = [study.participants.create(code=code, group="HC") for code in ("P01", "P02")]
    job = study.jobs.create(kind="fine_tune", state="done")
    tuning = study.tunings.create(number=1, base="slim", protocol="loso", epochs=1, job=job)
    tuning.participants.set(people)
    (folder := tuning.folder).mkdir(parents=True)
    deletion = set_aside(tuning, name="Tuned", by=make.admin_of(study).user)
    job.delete()

    assert withdraw(people[0]).marked_models == ["Tuned, which is deleted"]

    admin.post(f"/deletions/{deletion.pk}/undo/")
    back = study.tunings.get()
    assert (back.saw_withdrawn, list(back.participants.all()), folder.exists()) == (True, people[1:], True)
    set_aside(back, name="Tuned", by=make.admin_of(study).user)
    with days_later(31):
        purge_expired()
    assert not folder.exists()


def test_deleted_predictions_do_not_come_back_beside_others_of_their_name(study, admin):
    old = study.prediction_sets.create(name="AAM", origin="imported")
    deletion = set_aside(old, name=old.name, by=make.admin_of(study).user)
    new = study.prediction_sets.create(name="aam", origin="imported")

    admin.post(f"/deletions/{deletion.pk}/undo/")

    assert list(study.prediction_sets.all()) == [new]
    assert Deletion.objects.filter(pk=deletion.pk).exists()


def test_a_deleted_study_is_closed_to_all_until_an_admin_brings_it_back(study, admin):
    people, former = two_people(study), make.make_member(study, "admin")
    recording = add_answered(people, "P01")
    set_roles(former, [], by=None)
    invite(study, "Late", ["admin"], by=make.admin_of(study).user)
    release = freeze(study)
    before = zip_bytes(study, release)
    video = f"/api/assignments/{people[0].assignments.get(kind='rating').pk}/video"
    rater, outsider = make.client_for(people[0]), make.client_for(former)

    home = admin.post(f"/studies/{study.pk}/delete/", {"typed": "a study"}, follow=True)

    undo = f"/deletions/{Deletion.objects.get().pk}/undo/"
    assert f'hx-post="{undo}"' in home.text
    assert f"/studies/{study.pk}/" not in home.text
    refused = [
        rater.get(video),
        admin.get(f"/recordings/{recording.pk}/"),
        rater.post(undo),
        outsider.post(undo),
    ]
    assert [reply.status_code for reply in refused] == [404] * 4
    assert not study.invitations.exists()

    admin.post(undo)

    assert (zip_bytes(study, release), rater.get(video).status_code) == (before, 200)
    assert outsider.get(f"/studies/{study.pk}/").status_code == 404


def test_a_study_that_is_deleted_for_good_goes_whole_even_if_the_purge_is_cut_short(study, admin):
    add_answered(two_people(study), "P01")
    freeze(study)
    other = make.add_recording(make.make_study())
    admin.post(f"/studies/{study.pk}/delete/", {"typed": "A study"})
    deletion = Deletion.objects.get()

    admin.post(f"/deletions/{deletion.pk}/final/")
    with patch.object(Study, "delete", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        purge_expired()
    assert admin.post(f"/deletions/{deletion.pk}/undo/").status_code == 404
    purge_expired()

    assert (list(Study.objects.all()), study.folder.exists()) == ([other.study], False)
    assert other.files.original.exists()
