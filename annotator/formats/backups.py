"""A backup: a plain folder with an SQLite database, the data folder's files, and a checksum for each."""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.formats.data_folders import Stamp, stored_files
from annotator.formats.manifest import LITTER, Finding, Verdict
from annotator.vision.atomic import flush, replacing

Outcome = TypeVar("Outcome")

LISTING = "backup.json"
DATABASE_COPY = "database.sqlite3"
FILES = "files"
FORMAT = 1
FOLDER_NAME = "facegold-%Y-%m-%d-%H%M%S"
FOLDER_PATTERN = re.compile(r"facegold-\d{4}-\d\d-\d\d-\d{6}")
BLOCK_BYTES = 1024**2
THREADS = 8


class Entry(NamedTuple):
    """A file as it was in the data folder."""

    size: int
    modified_ns: int
    sha256: str

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.size, self.modified_ns)

    @classmethod
    def of(cls, path: Path) -> "Entry":
        return cls(*Stamp.of(path.stat()), sha256_of(path))

    def is_at(self, path: Path) -> bool:
        return path.is_file() and path.stat().st_size == self.size and sha256_of(path) == self.sha256


@dataclass
class Backup:
    folder: Path
    made_at: datetime
    lab: str
    """Tells the backups of one installation from another's."""
    database: Entry
    files: dict[str, Entry] | None
    """None in the copy that an upgrade makes, which is of the database alone."""
    faults: list[Finding] = field(default_factory=list)
    """What was already wrong in the data folder."""

    def __str__(self) -> str:
        return f"the backup of {self.made_at:%Y-%m-%d %H:%M} UTC"

    def write_listing(self) -> None:
        content = vars(self) | {"facegold_backup": FORMAT, "made_at": self.made_at.isoformat()}
        del content["folder"]
        with replacing(self.folder / LISTING) as partial:
            partial.write_text(json.dumps(content | {"sha256": _seal(content)}), encoding="ascii")


def _seal(content: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts and "\0" not in name


def read_backup(folder: Path) -> Backup:
    try:
        content = json.loads((folder / LISTING).read_bytes())
        if content["facegold_backup"] > FORMAT:
            raise BadInput(f"{folder}: made by a newer facegold. Install that version to use it.")
        files = content["files"]
        if content.pop("sha256") != _seal(content) or not all(map(_stays_inside, files or ())):
            raise ValueError
        return Backup(
            folder,
            datetime.fromisoformat(content["made_at"]),
            content["lab"],
            Entry(*content["database"]),
            None if files is None else {name: Entry(*entry) for name, entry in files.items()},
            [Finding(*fault) for fault in content["faults"]],
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise BadInput(f"{folder}: its {LISTING} is missing or damaged.") from None


def backups_in(place: Path) -> list[Path]:
    """Newest first. One gets its name only when it is complete."""
    return sorted((path for path in place.glob("*") if FOLDER_PATTERN.fullmatch(path.name)), reverse=True)


def sound_backups_in(place: Path, lab: str) -> Iterator[Backup]:
    for folder in backups_in(place):
        try:
            backup = read_backup(folder)
        except BadInput:
            continue
        if backup.lab == lab:
            yield backup


def find_backup(path: Path) -> Path | None:
    """The backup at this path, or the newest in it."""
    if (path / LISTING).exists() or (path / DATABASE_COPY).exists():
        return path
    return next(iter(backups_in(path)), None)


def copy_file(source: Path, target: Path) -> Entry:
    """Reads the source once, for both the copy and its checksum."""
    digest = hashlib.sha256()
    with source.open("rb", buffering=0) as reading:
        stamp = Stamp.of(os.fstat(reading.fileno()))
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as writing:
            while block := reading.read(BLOCK_BYTES):
                digest.update(block)
                writing.write(block)
            writing.flush()
            os.fsync(writing.fileno())
            return Entry(writing.tell(), stamp.modified_ns, digest.hexdigest())


def for_each_file(
    work: Callable[[str], Outcome], files: Mapping[str, Stamp | Entry], progress: Progress
) -> dict[str, Outcome]:
    """Several at once, since most of the time goes in waiting for the disk."""
    total, done, outcomes = sum(file.size + 1 for file in files.values()), 0, {}
    threads = ThreadPoolExecutor(THREADS)
    try:
        for name, outcome in zip(files, threads.map(work, files), strict=True):
            outcomes[name] = outcome
            done += files[name].size + 1
            progress(done / total)
    finally:
        threads.shutdown(cancel_futures=True)
    return outcomes


def copy_sqlite(source: Path, target: Path) -> None:
    """One moment of a database that others go on writing to, without the remains of deleted rows."""
    try:
        with closing(sqlite3.connect(source, timeout=60)) as database:
            database.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.DatabaseError as error:
        raise BadInput(f"{source} cannot be copied: {error}.") from error
    flush(target)


def damage_in(database: sqlite3.Connection) -> str | None:
    try:
        if (state := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            return " ".join(state.split())
        if dangling := database.execute("PRAGMA foreign_key_check").fetchone():
            return f"a row of {dangling[0]} refers to one that {dangling[2]} lacks"
    except sqlite3.DatabaseError as error:
        return str(error)
    return None


def database_damage(path: Path) -> str | None:
    """Of a copy that nobody writes to. It may lie on a read-only disk."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        return damage_in(database)


def damage_at(path: Path, name: str) -> Finding:
    return Finding("altered" if path.exists() else "missing", name)


def verify_backup(backup: Backup, progress: Progress) -> Verdict:
    files = backup.files or {}
    listed = {DATABASE_COPY: backup.database} | {f"{FILES}/{name}": entry for name, entry in files.items()}
    is_intact = for_each_file(lambda name: listed[name].is_at(backup.folder / name), listed, progress)
    findings = [damage_at(backup.folder / name, name) for name in listed if not is_intact[name]]
    if is_intact[DATABASE_COPY] and (damage := database_damage(backup.folder / DATABASE_COPY)):
        findings.append(Finding("altered", DATABASE_COPY, damage))
    added = stored_files(backup.folder / FILES).keys() - files.keys()
    findings += [
        Finding("orphaned", f"{FILES}/{name}") for name in sorted(added) if LITTER.isdisjoint(name.split("/"))
    ]
    findings += [fault._replace(note=f"{fault.note}; so before the backup") for fault in backup.faults]
    return Verdict(str(backup), len(listed), findings)
