"""backup, restore, verify and move, on installations of the tests' own."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime

import psycopg2
import pytest
from django.conf import settings
from django.db import connections, transaction

from annotator.actions.backups import make_backup
from annotator.actions.table_copies import attached, copy_tables, migrate_scratch
from annotator.core.errors import BadInput
from annotator.formats.backups import backups_in
from annotator.formats.data_folders import stored_files
from annotator.models import Study
from annotator.vision.atomic import replacing
from tests.support import studies as make
from tests.support.labs import Lab, acknowledged, at_work, eventually, held

WITHDRAW = """
from annotator.actions.withdrawals import withdraw_participant
from annotator.models import Member, Participant
withdraw_participant(Participant.objects.get(code="P02"), by=Member.objects.get(number=1))
"""


@pytest.fixture(scope="module")
def released(seed, tmp_path_factory):
    """The release's zip, before any backup or move."""
    return Lab(tmp_path_factory.mktemp("released") / "data", seed).filled().release_bytes()


@pytest.fixture(scope="module")
def first_backup(seed, tmp_path_factory):
    place = tmp_path_factory.mktemp("first")
    Lab(place / "data", seed).filled().run("backup", place / "backups")
    return place / "backups"


@pytest.fixture
def lab(seed, tmp_path):
    return Lab(tmp_path / "data", seed).filled()


@pytest.fixture
def place(first_backup, tmp_path):
    """A folder with one backup of `lab`."""
    place = shutil.copytree(first_backup, tmp_path / "backups")
    (backups_in(place)[0] / "backup.json").touch()
    return place


def contents(lab):
    files = {name: (lab.files / name).read_bytes() for name in stored_files(lab.files)}
    return files, lab.sql("SELECT id, name FROM annotator_study"), lab.comments()


@contextmanager
def files_coming_and_going(lab):
    """Recordings are uploaded and deleted, and each export replaces the one before."""
    done, rounds = threading.Event(), []

    def churn():
        while not done.is_set():
            job = lab.upload(lab.seed.short_clip)
            lab.request_export()
            eventually(lambda: lab.job(job)["state"] == "done")  # noqa: B023
            if not len(rounds) % 2:
                assert lab.admin.post(f"/recordings/{lab.job(job)['recording']}/delete/").status_code == 200
            rounds.append(job)

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        eventually(lambda: rounds)
        yield
        assert thread.is_alive()
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("mode", ["embedded", "deployed"])
def test_a_backup_under_load_restores_into_an_empty_place_and_exports_the_same_bytes(
    seed, released, postgres, private_redis, tmp_path, mode
):
    def new_lab(name):
        return Lab(tmp_path / name, seed, postgres.new_database() if mode == "deployed" else None)

    lab, restored, place = new_lab("data").filled(), new_lab("restored"), tmp_path / "backups"
    with lab.serving(private_redis), at_work(lab.raters()) as raters, files_coming_and_going(lab):
        before = acknowledged(raters)
        lab.run("backup", place)
        assert acknowledged(raters) > before
        assert "Stop " in lab.run("restore", place, "--replace", status=1)
    assert [rater.refusals for rater in raters] == [[]] * len(raters)

    assert "intact" in restored.run("verify", place)
    restored.run("restore", place)

    assert "intact" in restored.run("verify")
    assert before <= set(restored.comments())
    assert restored.release_bytes() == released
    assert restored.sql("SELECT count(*) FROM django_session") == [(0,)]
    for path in (place, *place.rglob("*"), *restored.files.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 or path.suffix == ".lock", path
    # Only a backup's restorer may rewrite the log.
    with pytest.raises((psycopg2.Error, subprocess.CalledProcessError)):
        restored.sql("DELETE FROM annotator_auditevent")


def test_what_changes_around_the_copy_of_the_database_leaves_the_backup_consistent(facegold, tmp_path):
    study = make.make_study()

    @transaction.atomic
    def add():
        """Without its jobs, which a server left from an earlier test would run."""
        recording = make.add_recording(study)
        study.jobs.all().delete()
        return recording

    kept, erased_later, made = add(), add(), {}

    def erase(recording):
        folder = recording.files.folder
        recording.delete()
        shutil.rmtree(folder)

    def replace_thumbnail():
        with replacing(kept.files.thumbnail) as partial:
            partial.write_bytes(b"new")

    # What happens just before and just after each copy of the database.
    rounds = [
        (lambda: made.update(brief=add()), lambda: erase(made["brief"])),
        (lambda: None, replace_thumbnail),
        (
            lambda: made.update(in_time=add()),
            lambda: (erase(erased_later), add()),
        ),
    ]

    @contextmanager
    def step(name):
        before, after = rounds.pop(0) if "database" in name else (lambda: None, lambda: None)
        before()
        yield lambda _: None
        after()

    backup, _ = make_backup(tmp_path / "backups", step)

    with closing(sqlite3.connect(backup.folder / "database.sqlite3")) as database:
        listed = {sha256 for (sha256,) in database.execute("SELECT sha256 FROM annotator_recording")}
    media = backup.folder / "files" / study.folder.relative_to(settings.DATA_DIR)
    assert (rounds, backup.faults) == ([], [])
    assert listed == {path.name for path in media.iterdir()}
    assert listed == {kept.sha256, erased_later.sha256, made["in_time"].sha256}
    assert (media / kept.sha256 / "thumbnail.jpg").read_bytes() == b"new"


def test_a_repeat_copies_only_what_is_new_and_a_killed_backup_never_counts(lab, seed, place):
    [first] = backups_in(place)
    same, spoilt = (f"files/{folder}/original" for folder in seed.facts["folders"][:2])
    (first / spoilt).write_bytes(bytes((first / spoilt).stat().st_size))
    for name in (
        "a new kind/of file",
        "incoming/1.import/files/sheet.csv",
        "incoming/2.part",
        "media/a.partial",
    ):
        (lab.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (lab.folder / name).write_text("new")
    with held(lab.folder / "a new kind/of file") as is_reached, lab.start("backup", place) as killed:
        eventually(is_reached)
        killed.kill()
    assert backups_in(place) == [first]
    inode = (first / same).stat().st_ino

    lab.run("backup", place, "--keep", 1)

    [second] = place.glob("facegold*")
    assert (second != first, (second / same).stat().st_ino) == (True, inode)
    assert "intact" in lab.run("verify", second)
    listed = json.loads((second / "backup.json").read_text())["files"]
    assert {name for name in listed if name not in stored_files(seed.folder)} == {
        "a new kind/of file",
        "incoming/1.import/files/sheet.csv",
    }


def test_a_backup_of_damaged_data_says_so_and_removes_no_earlier_one(lab, seed, place):
    lost, altered = (f"{folder}/original" for folder in seed.facts["folders"][:2])
    (lab.folder / lost).unlink()
    (lab.folder / altered).write_bytes(b"overwritten")

    said = lab.run("backup", place, "--keep", 1, status=1)

    assert (f"missing: {lost}" in said, f"altered: {altered}" in said) == (True, True)
    assert len(backups_in(place)) == 2
    assert "so before the backup" in lab.run("verify", place, status=1)


def test_a_full_disk_leaves_no_half_backup(lab, small_disk):
    small_disk.fill(leaving_bytes=300_000)
    lab.prefix = small_disk.prefix

    assert "disk is full" in lab.run("backup", small_disk.path / "backups", status=1)

    assert not list(small_disk.outside(small_disk.path / "backups").glob("facegold*"))


def test_a_damaged_backup_is_found_out_before_anything_is_replaced(lab, seed, place):
    [backup], name = backups_in(place), f"{seed.facts['folders'][0]}/proxy.mp4"
    (backup / "files" / name).write_bytes(b"rotten")
    (lab.folder / name).unlink()
    lab.sql("UPDATE annotator_study SET name = 'Later'")
    before = contents(lab)

    assert f"altered: files/{name}" in lab.run("verify", backup, status=1)
    assert "--replace" in lab.run("restore", backup, status=1)
    assert name in lab.run("restore", backup, "--replace", status=1)
    assert (contents(lab), list(lab.folder.rglob("*.partial"))) == (before, [])

    assert name in lab.run("restore", backup, "--replace", "--skip-damaged", status=1)
    assert lab.sql("SELECT name FROM annotator_study") == [("Étude “one”",)]


def test_a_ruined_database_is_named_and_restored_over(lab, seed, first_backup):
    (lab.folder / "facegold.sqlite3").write_bytes(b"ruined" * 1000)
    assert "The database cannot be opened" in lab.run("verify", status=1)

    lab.run("restore", first_backup, "--replace")

    assert contents(lab) == contents(seed)


def test_restore_keeps_out_of_a_folder_that_is_not_facegolds(seed, first_backup, tmp_path):
    (tmp_path / "media").mkdir()

    assert "neither empty nor" in Lab(tmp_path, seed).run("restore", first_backup, "--replace", status=1)
    assert os.listdir(tmp_path) == ["media"]  # noqa: PTH208


def test_an_older_backup_brings_no_withdrawn_participant_back(lab, seed, place, tmp_path):
    [older] = backups_in(place)
    lab.python(WITHDRAW)
    lab.run("backup", place)
    elsewhere, added = (
        Lab(tmp_path / "elsewhere", seed),
        lab.folder / seed.facts["folders"][0] / "added since",
    )
    added.touch()

    # The first has its own ledger alone to go by, and the second the newer backup beside the older.
    for target, backup in ((lab, shutil.copytree(older, tmp_path / "alone")), (elsewhere, older)):
        assert "Erased 1 withdrawn participant" in target.run("restore", backup, "--replace")

        assert target.sql("SELECT code FROM annotator_participant ORDER BY 1") == [("P01",), ("P03",)]
        assert [(target.folder / folder).exists() for folder in seed.facts["folders"]] == [True, False, True]
    assert "intact" in lab.run("verify")


def test_nothing_starts_on_a_restore_that_was_killed_until_it_is_run_again(lab, seed, place):
    lab.sql("UPDATE annotator_study SET name = 'Later'")
    other = shutil.copytree(backups_in(place)[0], place / "facegold-2000-01-01-000000")
    # Backups beside the chosen one are read once the database has been replaced.
    with held(other / "backup.json") as is_reached, lab.start("restore", place, "--replace") as killed:
        eventually(is_reached)
        killed.kill()

    assert "Run it again" in lab.run("serve", "--port", 0, status=1)
    lab.run("restore", place, "--replace")
    assert "intact" in lab.run("verify")


def test_an_upgrade_first_copies_the_database_and_that_copy_can_be_restored(lab, seed):
    lab.sql("DROP TABLE django_session")
    lab.sql("DELETE FROM django_migrations WHERE app = 'sessions'")

    lab.python("from annotator.management.database import migrate; migrate(); migrate()")

    [copy] = backups_in(lab.folder / "earlier-databases")
    with closing(sqlite3.connect(f"file:{copy}/database.sqlite3?immutable=1", uri=True)) as database:
        assert not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall()
    lab.sql("UPDATE annotator_study SET name = 'Spoilt'")
    lab.run("restore", copy, "--replace")
    assert contents(lab) == contents(seed)

    lab.sql("INSERT INTO django_migrations VALUES (9999, 'annotator', '9999_later', '2099-01-01')")
    assert "newer facegold" in lab.run("serve", "--port", 0, status=1)


def test_a_data_folder_moves_into_postgresql_whole_or_not_at_all(lab, seed, postgres):
    moved = Lab(lab.folder, seed, postgres.new_database())
    [(last_number,)] = lab.sql("SELECT seq FROM sqlite_sequence WHERE name = 'annotator_revision'")
    lab.sql("UPDATE annotator_revision SET created_at = '2026-03-29 01:30:00.000001' WHERE id = 1")
    lab.sql(f"UPDATE annotator_participant SET \"group\" = '{'x' * 41}' WHERE code = 'P03'")
    assert "annotator_participant" in moved.run("move", status=1)
    assert moved.sql("SELECT count(*) FROM annotator_user") == [(0,)]
    lab.sql("UPDATE annotator_participant SET \"group\" = 'HC'")

    (lab.folder / "facegold.sqlite3.mine").write_text("Someone's own copy")

    assert "all the same" in moved.run("move")

    assert [path.name for path in lab.folder.glob("facegold.sqlite3*")] == ["facegold.sqlite3.mine"]
    assert moved.sql("SELECT nextval('annotator_revision_id_seq')") == [(last_number + 1,)]
    first = "SELECT CAST(created_at AT TIME ZONE 'UTC' AS text) FROM annotator_revision WHERE id = 1"
    assert moved.sql(first) == [("2026-03-29 01:30:00.000001",)]
    assert sorted(moved.comments(), key=str) == sorted(seed.comments(), key=str)
    assert "intact" in moved.run("verify")
    assert "moved to PostgreSQL" in lab.run("serve", "--port", 0, status=1)
    assert "--replace" in moved.run("move", seed.folder, status=1)


def test_a_copy_that_differs_by_a_microsecond_is_noticed(study, tmp_path):
    with attached(migrate_scratch(tmp_path)) as alias, connections[alias].cursor() as cursor:
        cursor.execute(
            "CREATE TRIGGER nudge AFTER INSERT ON annotator_study"
            " BEGIN UPDATE annotator_study SET created_at = '2026-01-01 00:00:00.000001'; END"
        )
        Study.objects.update(created_at=datetime(2026, 1, 1, tzinfo=UTC))

        with pytest.raises(BadInput, match=r"created_at in row .* of annotator_study"):
            copy_tables("default", alias, lambda _: None)
