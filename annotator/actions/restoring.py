"""Putting a backup, or another data folder, in the place of this installation's data.

Everything is first copied beside its place and checked. Only then is anything replaced.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection, transaction
from filelock import FileLock, Timeout

from annotator.actions.audit import record
from annotator.actions.backups import NAMED_BY_A_ROW, Step, set_database_aside
from annotator.actions.leftovers import remove
from annotator.actions.table_copies import attached, copy_tables, is_behind, migrate_scratch
from annotator.actions.withdrawals import apply_withdrawals_again
from annotator.core.errors import BadInput
from annotator.formats import backups, data_folders
from annotator.formats.backups import DATABASE_COPY, FILES, Backup, Entry
from annotator.formats.data_folders import DATABASE, LEDGER, MOVED, RESTORING, SERVER_LOCK
from annotator.formats.manifest import Finding
from annotator.models import User
from annotator.vision.atomic import UNFINISHED, flush, replacing, unfinished_name

JOURNALS = (f"{DATABASE}-wal", f"{DATABASE}-shm")
UNCHANGED = "Nothing was changed."


@dataclass
class Outcome:
    files: int = 0
    rows: dict[str, int] = field(default_factory=dict)
    """Of each table, where they were copied into PostgreSQL and compared."""
    skipped: list[Finding] = field(default_factory=list)
    withdrawn: int = 0


def _is_open_elsewhere(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database, timeout=1)) as probe:
            probe.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname == "SQLITE_BUSY"  # A damaged one is what a restore is for.
    return False


@contextmanager
def _unserved(folder: Path) -> Iterator[None]:
    busy = BadInput(f"facegold is running on {folder}. Stop it first. {UNCHANGED}")
    try:
        lock = FileLock(folder / SERVER_LOCK).acquire(blocking=False)
    except Timeout:
        raise busy from None
    with lock:
        if (folder / DATABASE).exists() and _is_open_elsewhere(folder / DATABASE):
            raise busy
        yield


def _check_postgresql_is_idle() -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            " AND pid <> pg_backend_pid() AND usesysid IS NOT NULL"
        )
        if others := cursor.fetchone()[0]:
            raise BadInput(
                f"The database has other connections ({others}). Stop the web server, the workers and the "
                f"scheduler first. {UNCHANGED}"
            )


def _study_folders() -> list[Path]:
    return [path for path in Path(settings.MEDIA_ROOT).glob("*") if NAMED_BY_A_ROW.fullmatch(path.name)]


def _has_rows() -> bool:
    if connection.vendor == "sqlite":
        return (settings.DATA_DIR / DATABASE).exists()
    return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()


@contextmanager
def _taking_over(*, replace: bool, with_files: bool) -> Iterator[Path]:
    """A scratch folder, once it is sure that nobody is using this installation and its data may go."""
    folder = settings.DATA_DIR
    with _unserved(folder):
        if connection.vendor == "postgresql":
            _check_postgresql_is_idle()
        if not replace and (_has_rows() or (with_files and _study_folders())):
            where = folder if connection.vendor == "sqlite" else f"The database or {folder}"
            raise BadInput(f"{where} already holds data. To lose that, add --replace. {UNCHANGED}")
        for leftover in data_folders.unfinished_files(folder):
            remove(leftover)
        with TemporaryDirectory(UNFINISHED, "restore.", folder) as scratch:
            yield Path(scratch)


def _bring_up_to_date(scratch: Path, what: str) -> None:
    if damage := backups.database_damage(scratch / DATABASE):
        raise BadInput(f"{what} is damaged: {damage}. {UNCHANGED}")
    with attached(scratch / DATABASE) as alias:
        behind = is_behind(alias, what)
    if behind:
        migrate_scratch(scratch)


class _Arrivals:
    """Checked copies that wait beside the files which they will replace."""

    def __init__(self, source: Path, files: dict[str, Entry]) -> None:
        self.source, self.files = source, files
        self.waiting: dict[str, Path] = {}

    def _fetch(self, name: str) -> Finding | None:
        entry, place = self.files[name], settings.DATA_DIR / name
        if entry.is_at(place) or (name.startswith(f"{LEDGER}/") and place.exists()):
            return None
        # A short name, since the file's own may be as long as a name can be.
        copy = self.waiting[name] = unfinished_name(place.with_name("restore"))
        with suppress(FileNotFoundError):
            if backups.copy_file(self.source / name, copy).sha256 == entry.sha256:
                # So that the next backup knows it for the file that it already has.
                os.utime(copy, ns=(entry.modified_ns, entry.modified_ns))
                return None
        self.waiting.pop(name).unlink(missing_ok=True)
        return backups.damage_at(self.source / name, name)

    def fetch(self, step: Step) -> list[Finding]:
        try:
            with step("Copying files") as progress:
                return list(filter(None, backups.for_each_file(self._fetch, self.files, progress).values()))
        except OSError as error:
            place = error.filename or settings.DATA_DIR
            raise BadInput(f"{place}: {error.strerror}. {UNCHANGED}") from error

    def discard(self) -> None:
        for copy in self.waiting.values():
            copy.unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs(copy.parent)

    def take_their_places(self) -> None:
        folder = settings.DATA_DIR
        for name, copy in self.waiting.items():
            copy.replace(folder / name)
        for changed in {folder / inner for name in self.waiting for inner in Path(name).parents}:
            flush(changed)
        self.waiting.clear()
        wanted = {folder / name for name in self.files}
        wanted |= {parent for inner in {path.parent for path in wanted} for parent in (inner, *inner.parents)}
        for path in (*_study_folders(), *Path(settings.FILE_UPLOAD_TEMP_DIR).glob("*")):
            _remove_all_but(path, wanted)


def _remove_all_but(path: Path, wanted: set[Path]) -> None:
    if path not in wanted:
        remove(path)
    elif path.is_dir():
        for inner in list(path.iterdir()):
            _remove_all_but(inner, wanted)


def _mark_under_way() -> None:
    """Until the mark is gone, nothing starts on data that is half old and half new."""
    (settings.DATA_DIR / RESTORING).touch()
    flush(settings.DATA_DIR)


def _replace_database(scratch: Path, step: Step) -> dict[str, int]:
    folder = settings.DATA_DIR
    if connection.vendor == "sqlite":
        flush(scratch / DATABASE)
        _mark_under_way()
        connection.close()
        for stale in (*JOURNALS, MOVED):
            (folder / stale).unlink(missing_ok=True)
        (scratch / DATABASE).replace(folder / DATABASE)
        return {}
    _check_postgresql_is_idle()
    if is_behind("default"):
        call_command("migrate", verbosity=0, skip_checks=True)
    with attached(scratch / DATABASE) as alias, step("Copying tables") as progress, transaction.atomic():
        rows = copy_tables(alias, "default", progress)
        _mark_under_way()
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")  # Or the first pages would be planned for empty tables.
    return rows


def _install(scratch: Path, arrivals: _Arrivals | None, step: Step, *, skip_damaged: bool = False) -> Outcome:
    outcome = Outcome()
    try:
        if arrivals:
            outcome.skipped = arrivals.fetch(step)
            outcome.files = len(arrivals.files) - len(outcome.skipped)
        if outcome.skipped and not skip_damaged:
            problem, name, _ = outcome.skipped[0]
            more = f", and {len(outcome.skipped) - 1} more are damaged" * (len(outcome.skipped) > 1)
            raise BadInput(f"The file {name} to be copied is {problem}{more}. {UNCHANGED}")
        outcome.rows = _replace_database(scratch, step)
        if arrivals:
            arrivals.take_their_places()
    finally:
        if arrivals:
            arrivals.discard()
    return outcome


def _finish(outcome: Outcome, action: str, **details: object) -> Outcome:
    outcome.withdrawn = apply_withdrawals_again()
    record(None, action, User(), **details)
    (settings.DATA_DIR / RESTORING).unlink()
    return outcome


def _merge_later_withdrawals(backup: Backup) -> None:
    """If the data folder was lost, the backups beside this one still know who has withdrawn since."""
    for other in backups.sound_backups_in(backup.folder.resolve().parent, backup.lab):
        for name, entry in (other.files or {}).items():
            place, copy = settings.DATA_DIR / name, other.folder / FILES / name
            if name.startswith(f"{LEDGER}/") and not place.exists() and entry.is_at(copy):
                place.parent.mkdir(parents=True, exist_ok=True)
                with replacing(place) as partial:
                    shutil.copyfile(copy, partial)


def restore_backup(backup: Backup, step: Step, *, replace: bool, skip_damaged: bool) -> Outcome:
    with _taking_over(replace=replace, with_files=True) as scratch:
        source = backup.folder / DATABASE_COPY
        if (
            not source.is_file()
            or backups.copy_file(source, scratch / DATABASE).sha256 != backup.database.sha256
        ):
            raise BadInput(f"{source} is missing or altered. {UNCHANGED}")
        _bring_up_to_date(scratch, str(source))
        arrivals = None if backup.files is None else _Arrivals(backup.folder / FILES, backup.files)
        outcome = _install(scratch, arrivals, step, skip_damaged=skip_damaged)
        _merge_later_withdrawals(backup)
        # Someone who has signed out since must not find themselves signed in again.
        Session.objects.all().delete()
        return _finish(outcome, "backup.restored", made_at=backup.made_at.isoformat())


def move_in(source: Path, step: Step, *, replace: bool) -> Outcome:
    """Another data folder is copied and stays as it is."""
    with _unserved(source), _taking_over(replace=replace, with_files=True) as scratch:
        backups.copy_sqlite(source / DATABASE, scratch / DATABASE)
        _bring_up_to_date(scratch, str(source / DATABASE))
        with step("Reading files") as progress:
            listing = data_folders.stored_files(source)
            files = backups.for_each_file(lambda name: Entry.of(source / name), listing, progress)
        return _finish(_install(scratch, _Arrivals(source, files), step), "data.moved")


def move_database(step: Step, *, replace: bool) -> Outcome:
    """The files stay where they are. The embedded database goes, so that nobody works on in it."""
    folder = settings.DATA_DIR
    with _taking_over(replace=replace, with_files=False) as scratch:
        backups.copy_sqlite(folder / DATABASE, scratch / DATABASE)
        _bring_up_to_date(scratch, str(folder / DATABASE))
        set_database_aside()
        outcome = _finish(_install(scratch, None, step), "data.moved")
        (folder / MOVED).touch()
        for name in (DATABASE, *JOURNALS):
            (folder / name).unlink(missing_ok=True)
        return outcome
