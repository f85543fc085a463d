"""Making a backup while people work.

A file is written before the row that names it and removed after that row has gone. So the files are
copied, then one moment of the database, then the files that came meanwhile. If that moment still names a
file that the copy lacks or that has been replaced, the last two steps are repeated.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from filelock import FileLock, Timeout

from annotator.actions.audit import record
from annotator.actions.leftovers import remove
from annotator.actions.table_copies import attached, copy_tables, is_behind, migrate_scratch
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.formats import backups
from annotator.formats.backups import DATABASE_COPY, FILES, LISTING, Backup, Entry
from annotator.formats.data_folders import DATABASE, EARLIER_DATABASES, Stamp, stored_files
from annotator.formats.manifest import Finding
from annotator.models import User
from annotator.reports.holdings import Holdings, whose
from annotator.vision.atomic import UNFINISHED, flush

Step = Callable[[str], AbstractContextManager[Progress]]

MAX_ROUNDS = 10
NAMED_BY_A_ROW = re.compile(r"[0-9a-f-]{36,64}(\.zip)?")


def lab_mark() -> str:
    return salted_hmac(__name__, "lab", algorithm="sha256").hexdigest()[:16]


@contextmanager
def _new_backup(place: Path) -> Iterator[tuple[Path, Path]]:
    """A folder to fill, and the name that it gets if the block succeeds."""
    place.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        only_one = FileLock(place / ".facegold.lock").acquire(blocking=False)
    except Timeout:
        raise BadInput(f"{place}: another backup is being written there.") from None
    with only_one:
        for leftover in place.glob(f"facegold-*{UNFINISHED}"):
            if backups.FOLDER_PATTERN.fullmatch(leftover.stem):
                remove(leftover)
        now = timezone.now()
        while (final := place / now.strftime(backups.FOLDER_NAME)).exists():
            now += timedelta(seconds=1)
        unfinished = final.with_suffix(UNFINISHED)
        unfinished.mkdir(mode=0o700)
        try:
            yield unfinished, final
            for folder, _, _ in os.walk(unfinished):
                flush(Path(folder))
            unfinished.rename(final)
            flush(place)
        finally:
            remove(unfinished)


class _Mirror:
    """The backup's files. One that an earlier backup holds unchanged becomes a second name for that copy."""

    def __init__(self, folder: Path, earlier: Backup | None) -> None:
        self.folder, self.earlier = folder / FILES, earlier
        self.earlier_ended_ns = (earlier.folder / LISTING).stat().st_mtime_ns if earlier else 0
        self.entries: dict[str, Entry] = {}
        self.copied: set[str] = set()

    def _link(self, name: str, stamp: Stamp) -> Entry | None:
        entry = self.earlier and (self.earlier.files or {}).get(name)
        if not self.earlier or not entry or entry.stamp != stamp:
            return None
        # The copy may be gone, and some disks have no hard links.
        with suppress(OSError):
            held = Stamp.of((copy := self.earlier.folder / FILES / name).stat())
            if held.size == entry.size and held.modified_ns <= self.earlier_ended_ns:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.link(copy, self.folder / name)
                return entry
        return None

    def _take(self, listing: dict[str, Stamp], name: str) -> None:
        if entry := self._link(name, listing[name]):
            self.entries[name] = entry
            return
        source = settings.DATA_DIR / name
        try:
            self.entries[name] = backups.copy_file(source, self.folder / name)
            self.copied.add(name)
        except FileNotFoundError as error:
            if error.filename != str(source):
                raise  # It is the backup's disk that has gone.

    def drop(self, names: set[str]) -> None:
        for name in names:
            del self.entries[name]
            self.copied.discard(name)
            (self.folder / name).unlink()
            with suppress(OSError):
                for folder in Path(name).parents[:-1]:
                    (self.folder / folder).rmdir()

    def catch_up(self, progress: Progress, *, dropping: bool) -> set[str]:
        """Take what is new or changed, and give the names of what had changed."""
        listing = stored_files(settings.DATA_DIR)
        changed = {
            name for name, entry in self.entries.items() if listing.get(name, entry.stamp) != entry.stamp
        }
        self.drop(changed | (self.entries.keys() - listing.keys() if dropping else set()))
        new = {name: stamp for name, stamp in listing.items() if name not in self.entries}
        backups.for_each_file(partial(self._take, new), new, progress)
        return changed


@contextmanager
def _database_copier(folder: Path, behind: bool) -> Iterator[Callable[[Progress], None]]:
    target = folder / DATABASE_COPY
    if connection.vendor == "sqlite":
        yield lambda _: backups.copy_sqlite(settings.DATA_DIR / DATABASE, target)
        return
    if behind:
        raise BadInput(
            "The database has not been upgraded yet. Back it up with the facegold that last ran on it."
        )

    def copy(progress: Progress) -> None:
        shutil.copyfile(blank, target)
        with attached(target) as alias, transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            copy_tables("default", alias, progress)
        flush(target)

    with TemporaryDirectory(dir=folder) as scratch:
        blank = migrate_scratch(Path(scratch))
        yield copy


def _name(path: Path) -> str:
    return path.as_posix().removeprefix(f"{settings.DATA_DIR.as_posix()}/")


def _strays(holdings: Holdings, names: set[str]) -> set[str]:
    """Files of studies, recordings and exports that came after the database's moment, or went before it."""
    places = {_name(folder): {path.name for path in known} for folder, known in holdings.places.items()}

    def is_stray(name: str) -> bool:
        parts = name.split("/")
        return any(
            (known := places.get("/".join(parts[:depth]))) is not None
            and parts[depth] not in known
            and NAMED_BY_A_ROW.fullmatch(parts[depth])
            for depth in range(1, len(parts))
        )

    return set(filter(is_stray, names))


def _faults(holdings: Holdings, needed: dict[str, str], entries: dict[str, Entry]) -> list[Finding]:
    faults = [Finding("missing", name, needed[name]) for name in sorted(needed.keys() - entries.keys())]
    for recording in holdings.recordings:
        entry = entries.get(name := _name(recording.files.original))
        if entry and entry.sha256 != recording.sha256:
            faults.append(Finding("altered", name, whose(recording)))
    return faults


def _copy_one_moment(folder: Path, mirror: _Mirror, step: Step) -> tuple[datetime, list[Finding]]:
    behind, lacked_before = is_behind("default"), set[str]()
    with _database_copier(folder, behind) as copy_database:
        with step("Copying files") as progress:
            mirror.catch_up(progress, dropping=True)
        for _ in range(MAX_ROUNDS):
            with step("Copying new files") as progress:
                mirror.catch_up(progress, dropping=True)
            with step("Copying the database") as progress:
                (folder / DATABASE_COPY).unlink(missing_ok=True)
                moment = timezone.now()
                copy_database(progress)
            with step("Copying new files") as progress:
                replaced = mirror.catch_up(progress, dropping=False)
            if behind:
                return moment, []  # This version cannot read its tables, nor can anyone be working in it.
            with attached(folder / DATABASE_COPY) as alias:
                holdings = Holdings(alias)
            needed = {_name(path): owner for path, owner in holdings.needed.items()}
            lacked = needed.keys() - mirror.entries.keys()
            # What is lacking twice running is no race: the data folder itself has lost it.
            if lacked <= lacked_before and replaced.isdisjoint(needed):
                mirror.drop(_strays(holdings, set(mirror.entries)))
                return moment, _faults(holdings, needed, mirror.entries)
            lacked_before = lacked
    raise BadInput(f"Files were replaced during each of {MAX_ROUNDS} tries. Back up when tracking is done.")


def make_backup(place: Path, step: Step, *, full: bool = False) -> tuple[Backup, int]:
    """A new backup in this folder, and the bytes copied. With `full` it shares no file with another."""
    place = place.resolve()
    if any(place.is_relative_to(own.resolve()) for own in (settings.DATA_DIR, settings.MEDIA_ROOT)):
        raise BadInput(f"{place} lies inside the data folder. Choose a place on another disk.")
    with _new_backup(place) as (folder, final):
        mirror = _Mirror(folder, None if full else next(backups.sound_backups_in(place, lab_mark()), None))
        moment, faults = _copy_one_moment(folder, mirror, step)
        if damage := backups.database_damage(folder / DATABASE_COPY):
            faults.append(Finding("altered", "the database", damage))
        database = Entry.of(folder / DATABASE_COPY)
        backup = Backup(folder, moment, lab_mark(), database, dict(sorted(mirror.entries.items())), faults)
        backup.write_listing()
    backup.folder = final
    # A backup is most wanted when the data's own disk is full, and the log then takes nothing.
    with suppress(DatabaseError):
        record(None, "backup.made", User(), faults=len(faults))
    return backup, database.size + sum(mirror.entries[name].size for name in mirror.copied)


def keep_newest(made: Backup, count: int) -> list[Path]:
    """Remove this installation's other backups beyond so many, and say which."""
    place = made.folder.parent
    others = [one.folder for one in backups.sound_backups_in(place, made.lab) if one.folder != made.folder]
    for folder in others[count - 1 :]:
        # Renamed first, so that half a backup never passes for a whole one.
        remove(folder.rename(folder.with_suffix(UNFINISHED)))
    return others[count - 1 :]


def set_database_aside() -> Backup:
    """A backup of the embedded database alone, inside the data folder. A withdrawal removes them all."""
    with _new_backup(settings.DATA_DIR / EARLIER_DATABASES) as (folder, final):
        backups.copy_sqlite(settings.DATA_DIR / DATABASE, folder / DATABASE_COPY)
        backup = Backup(folder, timezone.now(), lab_mark(), Entry.of(folder / DATABASE_COPY), files=None)
        backup.write_listing()
    backup.folder = final
    return backup
