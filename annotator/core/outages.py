"""Failures of the machine, which say nothing about the input and pass once their cause is put right."""

import errno
from collections.abc import Iterator

from annotator.core.errors import BadInput

DISK_FULL = "The server’s disk is full. Nothing that was saved is lost. Room must be made on it to go on."
DATABASE_AWAY = "The database cannot be reached just now. Nothing that was saved is lost. Try again shortly."
# SQLite gives the second when it cannot grow the index of its write-ahead log.
SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
POSTGRESQL_FULL = "53100"


class NoRoom(BadInput):
    """Refused beforehand, because it would fill the disk."""


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    """Libraries wrap errors, and tidying up after one often raises the next."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def is_disk_full(error: BaseException | None) -> bool:
    return any(
        isinstance(cause, NoRoom)
        or getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) in SQLITE_FULL
        or getattr(cause, "pgcode", None) == POSTGRESQL_FULL
        for cause in _with_causes(error)
    )


def is_database_away(error: BaseException | None) -> bool:
    """Down, restarting or locked for too long. Every Python database driver gives its errors these names."""
    return any(
        type(cause).__name__ in ("OperationalError", "InterfaceError")
        # SQLite's plain error is a faulty statement, which no waiting mends.
        and getattr(cause.__cause__ or cause, "sqlite_errorname", None) != "SQLITE_ERROR"
        for cause in _with_causes(error)
    ) or any(
        # psycopg2 raises its base class, with no code, when the server goes in the middle of a statement.
        type(cause).__name__ == "DatabaseError" and getattr(cause, "pgcode", "") is None
        for cause in _with_causes(error)
    )


def outage_behind(error: BaseException | None) -> str | None:
    """What to tell the person, if the machine is at fault."""
    return DISK_FULL if is_disk_full(error) else DATABASE_AWAY if is_database_away(error) else None
