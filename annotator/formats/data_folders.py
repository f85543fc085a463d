"""What lies in a data folder, and which of it a backup takes. Light enough for every command's start."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from annotator.vision.atomic import UNFINISHED

DATABASE = "facegold.sqlite3"
SECRET_KEY = "secret-key"
SERVER_LOCK = "serve.lock"
LEDGER = "withdrawals"
EARLIER_DATABASES = "earlier-databases"
RESTORING = "restore-under-way"
MOVED = "moved-to-postgresql"
# Anything else is taken, so that a new kind of file is backed up without being listed anywhere.
LEFT_OUT = re.compile(
    rf"""
    (facegold|broker)\.sqlite3(-\w+)? | [^/]*\.lock | alive | cache | certificate\.pem | lost\+found
    | {EARLIER_DATABASES} | {RESTORING} | {MOVED}
    # Of what is on its way in, only the files of an import have been acknowledged.
    | incoming/(?![^/]+\.import(/files(/.*)?)?$).*
    """,
    re.VERBOSE | re.DOTALL,
)


class Stamp(NamedTuple):
    """Stored files are replaced and never edited, so this tells one version from the next."""

    size: int
    modified_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns)


def is_data_folder(folder: Path) -> bool:
    return any((folder / name).exists() for name in (DATABASE, SECRET_KEY, "incoming"))


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    # People go on working, so anything may vanish between being listed and being looked at.
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if LEFT_OUT.fullmatch(name := prefix + entry.name):
                continue
            if entry.is_dir() and not name.endswith(UNFINISHED):
                yield from _walk(entry.path, f"{name}/")
            else:
                yield name, entry


def stored_files(folder: Path) -> dict[str, Stamp]:
    """Every finished file but the database, by its name in the folder. Links are followed."""
    found = {}
    for name, entry in _walk(str(folder), ""):
        with suppress(FileNotFoundError):
            if entry.is_file() and not name.endswith(UNFINISHED):
                found[name] = Stamp.of(entry.stat())
    return found


def unfinished_files(folder: Path) -> list[Path]:
    """Files and folders that are being written, or whose writer was killed."""
    return [folder / name for name, _ in _walk(str(folder), "") if name.endswith(UNFINISHED)]
