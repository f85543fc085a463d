import shutil
from contextlib import closing
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from annotator.actions import erasure, exports, ledger
from annotator.actions.imports import add_files
from annotator.actions.jobs import claim_job, queue_job
from annotator.actions.recordings import delete_recording
from annotator.actions.tuning import note_download
from annotator.actions.withdrawals import apply_withdrawals_again, finish_erasures
from annotator.core.errors import BadInput
from annotator.models import (
    BiasReport,
    BrowMethod,
    Export,
    Job,
    Participant,
    PredictionSet,
    Tuning,
    Withdrawal,
)
from annotator.models.learned import feature_folder
from annotator.reports.release.integrity import verify_data_folder
from tests.support import studies as make
from tests.support.clips import write_numbered_clip
from tests.support.custody import add_answered, found_in_storage, two_people, withdraw
from tests.support.exports import download, freeze, request_zip, table, zip_bytes
from tests.support.review import Desk, answer_item, face
from tests.support.uploads import send_file, upload_recording
from workers.runner import run_job

PLANTED = "person group visit file metadata comment covariate feature prediction deleted broken waiting"
MARKERS = {what: f"wq{what}" for what in f"{PLANTED} upload import scratch report earlier".split()}


@pytest.fixture
def pair(study):
    """Two participants with answers; `gone` is the recording of the one who will withdraw."""
    people = two_people(study)
    gone, kept = (add_answered(people, code) for code in ("P01", "P02"))
    return SimpleNamespace(study=study, gone=gone, kept=kept, client=make.client_for(make.admin_of(study)))


def tuning_on(recording, number, **fields):
    about = {"base": "slim", "protocol": "loso", "epochs": 1}
    tuning = Tuning.objects.create(study=recording.study, number=number, **about, **fields)
    tuning.participants.add(recording.participant)
    return tuning


def plant_files(study, folder):
    admin = make.admin_of(study)
    client = make.client_for(admin)
    for name in ("broken", "upload", "import"):
        (folder / f"{name}.mp4").write_text(MARKERS[name])
    upload_recording(client, study, folder / "broken.mp4", "wqperson wqbroken.mp4")
    send_file(client, study, folder / "upload.mp4", "wqupload.mp4")
    add_files(admin, [admin.uploads.get(pk=send_file(client, study, folder / "import.mp4", "wqimport.mp4"))])
    make.run_jobs()
    write_numbered_clip(folder / "waiting.mp4", frames=3, metadata={"title": "wqwaiting"})
    upload_recording(client, study, folder / "waiting.mp4", participant="WQPERSON")
    for path in (
        "incoming/killed.scratch/.in-use",
        "incoming/killed.scratch/wqscratch",
        "earlier-databases/a",
    ):
        (settings.DATA_DIR / path).parent.mkdir(exist_ok=True)
        (settings.DATA_DIR / path).write_text("wqearlier" if "earlier" in path else "")


def plant_everywhere(study, folder):
    people, admin = two_people(study), make.admin_of(study)
    filing = {"group": "wqgroup", "visit": "wqvisit", "file_name": "wqfile.mp4"}
    gone = add_answered(people, "wqperson", comment="wqcomment", metadata={"title": "wqmetadata"}, **filing)
    frame = gone.key_frames.get()
    Desk(make.make_member(study, "reviewer")).take()
    answer_item(people, make.add_key_frame(gone, 5), [make.landmark_answer([[41.987, 50]] * 68)])
    deleted = make.add_recording(study, participant="wqperson", group="", file_name="wqdeleted.mp4")
    delete_recording(deleted, by=admin.user)
    study.covariates.create(name="Note", is_number=False).values.create(
        participant=gone.participant, value="wqcovariate"
    )
    feature_folder(gone).mkdir()
    (feature_folder(gone) / "cached").write_text("wqfeature")
    predictions = PredictionSet.objects.create(study=study, name="Theirs", origin="imported")
    predictions.predictions.create(key_frame=frame, points=["wqprediction"])
    kept = add_answered(people, "wqother")
    release = freeze(study)
    BiasReport.objects.create(study=study, release=release, figures={"mean": "wqreport"})
    for source in (release, None):
        request_zip(study, source, extras=["pictures", "videos"])
    study.jobs.create(
        kind="release", state="failed", message=f"A file of {gone.code} (wqfile.mp4) is missing."
    )
    plant_files(study, folder)
    return gone, kept, MARKERS | {"point": "41.987", "checksum": gone.sha256, "its checksum": deleted.sha256}


def test_no_trace_stays_in_the_data_folder_or_the_raw_database(committed_study, tmp_path):
    study = committed_study
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA secure_delete = OFF")  # As most builds of SQLite have it.
    gone, kept, markers = plant_everywhere(study, tmp_path)
    assert found_in_storage(markers).keys() == markers.keys()
    client = make.client_for(make.admin_of(study))

    withdrawal = withdraw(gone.participant)
    assert "clearing the last traces" in client.get(f"/withdrawals/{withdrawal.pk}/").text
    make.run_jobs()
    finish_erasures()

    assert found_in_storage(markers) == {}
    assert "The participant is erased." in client.get(f"/withdrawals/{withdrawal.pk}/").text
    assert found_in_storage({"other": "wqother"})
    assert kept.assignments.count() == 5
    assert [one for one in verify_data_folder(lambda _: None).findings if str(study.pk) in one.name] == []
    assert [row["participant"] for row in table(download(study), "about/participants.csv")] == ["wqother"]


def test_what_will_go_is_shown_first_and_only_the_code_confirms_it(pair):
    study, page = pair.study, f"/participants/{pair.gone.participant_id}/withdraw/"
    colleague = make.make_member(study, "admin")
    release = freeze(study)
    for _ in range(2):
        zip_bytes(study, release, by=colleague)
    zip_bytes(study)
    theirs, others = tuning_on(pair.gone, 1), tuning_on(pair.kept, 2)
    for tuning in (theirs, others):
        note_download(tuning, by=colleague.user)
    proposal = {"recordings": [str(pair.gone.pk)]}
    BrowMethod.objects.create(study=study, weights={"a": 1}, fitted_on=[str(pair.gone.pk)], proposal=proposal)

    shown = pair.client.post(page, {"typed": "P02"})

    assert "Nothing was changed" in shown.text
    assert study.participants.count() == 2
    assert [count for _, count in shown.context["counts"]] == [1, 1, 5, 5, 2]
    assert (shown.context["releases"], len(shown.context["models"])) == ([release], 2)

    record = pair.client.post(page, {"typed": " p01"}, follow=True)

    assert (record.context["counts"], "P01" in record.text) == (shown.context["counts"], False)
    assert [(one["who"], one["source"], one["times"]) for one in record.context["downloads"]] == [
        (str(colleague), "Release v1", 2),
        ("Admin (M01)", "The study as it stood", 1),
        (str(colleague), "The study as it stood", 1),
    ]
    assert [Tuning.objects.get(pk=one.pk).saw_withdrawn for one in (theirs, others)] == [True, False]
    assert (BrowMethod.of(study).saw_withdrawn, BrowMethod.of(study).proposal) == (True, None)
    assert "who has since withdrawn" in pair.client.get(f"/studies/{study.pk}/eyebrows/").text
    assert not Export.objects.exists()
    assert pair.client.post(page, {"typed": "P01"}).status_code == 404


def test_a_blocked_release_is_reissued_as_frozen_and_one_without_them_is_untouched(study):
    people, client = two_people(study), make.client_for(make.admin_of(study))
    kept = add_answered(people, "P02")
    earlier = freeze(study, "v0")
    earlier_zip = zip_bytes(study, earlier)
    gone = add_answered(people, "P01")
    release = freeze(study)
    before = download(study, release)
    make.submit(kept.assignments.get(kind="landmarks", round="first"), face(kept.key_frames.get(), 9))

    withdraw(gone.participant)

    with pytest.raises(BadInput, match="is blocked"):
        exports.request_export(make.admin_of(study), release=study.releases.get(name="v1"))
    assert client.get(f"/exports/{earlier.exports.get().pk}/").getvalue() == earlier_zip
    assert "already a release named" in client.post(f"/releases/{release.pk}/", {"name": "V1"}).text
    client.post(f"/releases/{release.pk}/", {"name": "v1.1"})
    make.run_jobs()
    after = download(study, study.releases.get(name="v1.1"))
    for name in ("landmarks.csv", "ratings.csv", "eyebrows.csv", "about/splits.csv"):
        assert table(after, name) == [row for row in table(before, name) if row["participant"] == "P02"] != []
    assert "replaces release v1" in " ".join(after.read("README.txt").decode().split())
    assert "was reissued as" in client.post(f"/releases/{release.pk}/", {"name": "v1.2"}).text
    assert make.add_recording(study, participant="P03").code == "R0003"


def test_an_erased_file_is_refused_until_an_admin_accepts_it_again(committed_study, tmp_path):
    study, client = committed_study, make.client_for(make.admin_of(committed_study))
    write_numbered_clip(clip := tmp_path / "clip.mp4", frames=3, metadata={"title": "wqagain"})
    withdrawal = withdraw(make.add_recording(study, clip).participant)

    assert withdrawal.reference in upload_recording(client, study, clip).json()["detail"]
    assert found_in_storage({"file": "wqagain"}) == {}

    client.post(f"/withdrawals/{withdrawal.pk}/", {"admit": ""})
    again = make.add_recording(study, clip)
    assert apply_withdrawals_again() == 0
    assert study.recordings.get() == again
    assert again.files.original.exists()


@pytest.mark.parametrize("step", ["erase_rows", "erase_files", "erase_remains"])
def test_the_sweeper_finishes_a_withdrawal_that_was_cut_short(committed_study, step):
    gone = make.add_recording(committed_study, participant="wqcut", metadata={"title": "wqcutfilm"})

    def both_steps():
        withdraw(gone.participant)
        finish_erasures()

    with patch.object(erasure, step, side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        both_steps()
    Withdrawal.objects.update(due_at=timezone.now())

    finish_erasures()

    assert found_in_storage({"code or film": "wqcut"}) == {}
    assert (Withdrawal.objects.get().due_at, Withdrawal.objects.get().erased["recordings"]) == (None, 1)


def test_an_erasure_is_not_called_finished_while_an_older_reader_keeps_the_rows(committed_study, monkeypatch):
    gone = make.add_recording(committed_study, participant="wqread")
    with closing(connection.copy()) as reader, reader.cursor() as cursor, monkeypatch.context() as brief:
        brief.setattr(erasure, "OLDER_TRANSACTIONS_WAIT_S", 0.2)
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT count(*) FROM django_session")
        withdraw(gone.participant)
        finish_erasures()
        assert Withdrawal.objects.get().due_at
    Withdrawal.objects.update(due_at=timezone.now())

    finish_erasures()

    assert found_in_storage({"code": "wqread"}) == {}


@pytest.mark.parametrize("filed_then", ["wqold", "wqoldtypo", None])
def test_an_older_database_and_its_media_lose_the_participant_again(committed_study, tmp_path, filed_then):
    study = committed_study
    kept = make.add_recording(study, participant="P02")
    write_numbered_clip(clip := tmp_path / "clip.mp4", frames=3, metadata={"title": "wqoldfilm"})
    upload_recording(make.client_for(make.admin_of(study)), study, clip, participant=filed_then or "")
    if filed_then:
        make.run_jobs()
    shutil.copytree(study.folder, tmp_path / "backup")
    with transaction.atomic():
        make.run_jobs()
        participant, _ = Participant.objects.get_or_create(study=study, code="wqold")
        study.recordings.exclude(pk=kept.pk).update(participant=participant)
        withdrawal = withdraw(participant)
        transaction.set_rollback(True)
    shutil.copytree(tmp_path / "backup", study.folder, dirs_exist_ok=True)

    assert [apply_withdrawals_again() for _ in range(2)] == [1, 0]

    assert found_in_storage({"code or film": "wqold"}) == {}
    assert (study.recordings.get(), study.withdrawals.get().reference) == (kept, withdrawal.reference)
    assert kept.files.original.exists()


def test_a_damaged_ledger_entry_is_named(pair):
    with transaction.atomic():
        withdrawal = withdraw(pair.gone.participant)
        transaction.set_rollback(True)
    [entry] = (settings.DATA_DIR / "withdrawals").glob(f"*{withdrawal.pk}*")
    entry.write_text(entry.read_text()[:40])

    with pytest.raises(BadInput, match=f"{entry.name} is damaged"):
        list(ledger.missing_from_database())


def overtaken(kind, participant, after):
    """Run the queued job of this kind, and withdraw as soon as it has returned from `after`."""
    module, _, name = after.rpartition(".")
    real = getattr(import_module(module), name)

    def then_withdraw(*arguments, **named):
        result = real(*arguments, **named)
        withdraw(participant)
        return result

    Job.objects.exclude(kind=kind).delete()
    with patch(after, then_withdraw):
        run_job(claim_job("media" if kind == "ingest" else "quick"))
    make.run_jobs()


@pytest.mark.parametrize("kind", ["export", "release", "ingest"])
def test_a_job_that_is_overtaken_by_a_withdrawal_keeps_nothing_of_them(committed_study, tmp_path, kind):
    study, admin = committed_study, make.admin_of(committed_study)
    people, client = two_people(study), make.client_for(admin)
    gone, _ = add_answered(people, "wqbusy"), add_answered(people, "P02")
    if kind == "export":
        exports.request_export(admin)
        overtaken(kind, gone.participant, "annotator.reports.release.archive.write_archive")
        assert Export.objects.get().summary["total"]["participants"] == 1
    elif kind == "release":
        form = {"name": "v1", "validation_pct": 0, "test_pct": 0, "seed": 1}
        client.post(f"/studies/{study.pk}/releases/new/", form)
        overtaken(kind, gone.participant, "annotator.reports.release.card.compute_agreement")
        assert study.releases.get().tally["total"]["participants"] == 1
    else:
        write_numbered_clip(tmp_path / "clip.mp4", frames=3, metadata={"title": "wqbusyfilm"})
        upload_recording(client, study, tmp_path / "clip.mp4", participant="wqbusy")
        overtaken(kind, gone.participant, "annotator.vision.ingest.ingest")
    # As a worker might, just before it notices.
    feature_folder(gone).mkdir(parents=True)
    (feature_folder(gone) / "late").write_text("wqbusy")
    finish_erasures()
    assert Withdrawal.objects.get().due_at > timezone.now()

    Withdrawal.objects.update(due_at=timezone.now())
    finish_erasures()

    assert found_in_storage({"code or film": "wqbusy"}) == {}
    assert not study.jobs.filter(state__in=["failed", "refused"]).exists()


def test_training_on_them_is_stopped_and_an_import_is_waited_for(pair):
    study, page = pair.study, f"/participants/{pair.gone.participant_id}/withdraw/"
    for number, recording in enumerate((pair.gone, pair.kept)):
        tuning_on(recording, number, job=study.jobs.create(kind="fine_tune", state="running"))
    importing = queue_job(Job.Kind.IMPORT, study)
    assert "An import is under way" in pair.client.post(page, {"typed": "P01"}, follow=True).text
    assert not list(ledger.missing_from_database())

    importing.delete()
    withdraw(pair.gone.participant)

    assert list(study.jobs.filter(kind="fine_tune").values_list("tuning__number", "state")) == [
        (1, "running")
    ]
