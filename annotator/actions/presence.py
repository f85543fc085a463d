"""Workers and the scheduler show that they are alive by touching a file each in the data folder.

A file, since an idle server then writes nothing to its database, a container's health check needs no
Python, and a worker that lacks the shared storage does not count.
"""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from annotator.reports.system import presence_folder

NOTED_EVERY_S = 5
FORGOTTEN_AFTER_S = 3600


def _file(role: str, pid: int) -> Path:
    return presence_folder() / f"{role}@{socket.gethostname()}@{pid}"


def note_presence(role: str) -> None:
    presence_folder().mkdir(exist_ok=True)
    _file(role, os.getpid()).touch()


def note_absence(role: str, pid: int) -> None:
    _file(role, pid).unlink(missing_ok=True)


def note_address(address: str) -> None:
    presence_folder().mkdir(exist_ok=True)
    (presence_folder() / "address").write_text(address)


def served_address() -> str | None:
    """Where `facegold serve` last ran on this data folder, for a command that prints a link."""
    with suppress(FileNotFoundError):
        return (presence_folder() / "address").read_text()
    return None


def forget_the_absent(after_s: float = FORGOTTEN_AFTER_S) -> None:
    for file in presence_folder().glob("*@*"):
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime > after_s:
                file.unlink()
