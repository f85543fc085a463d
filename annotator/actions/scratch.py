"""Folders for patients' files on their way in, which a killed process leaves behind."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from filelock import FileLock, Timeout

IN_USE = ".in-use"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with (
        TemporaryDirectory(".scratch", dir=settings.FILE_UPLOAD_TEMP_DIR) as folder,
        FileLock(Path(folder) / IN_USE),
    ):
        yield Path(folder)


def remove_abandoned_scratch() -> None:
    for lock in Path(settings.FILE_UPLOAD_TEMP_DIR).glob(f"*.scratch/{IN_USE}"):
        with suppress(Timeout, FileNotFoundError):
            FileLock(lock).acquire(blocking=False).lock.release()
            shutil.rmtree(lock.parent)
