"""Folders for patients' files on their way in, which a killed process leaves behind."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from filelock import FileLock, Timeout

IN_USE = ".in-use"
# No request that is still being received stays silent for so long.
SILENT_FOR_S = 600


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
    # Where Django holds a form's file until the view takes it.
    for upload in Path(settings.FILE_UPLOAD_TEMP_DIR).glob("tmp*.upload*"):
        with suppress(FileNotFoundError):
            if upload.stat().st_mtime < time.time() - SILENT_FOR_S:
                upload.unlink()
