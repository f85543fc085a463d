"""Removing what killed processes were in the middle of writing."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from annotator.actions.scratch import remove_abandoned_scratch
from annotator.formats.data_folders import unfinished_files

ABANDONED_AFTER_S = 24 * 3600


def remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def forget_leftovers() -> None:
    """A job that resumes removes its own. These are of jobs that never did, and of requests."""
    remove_abandoned_scratch()
    for path in unfinished_files(settings.DATA_DIR):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - ABANDONED_AFTER_S:
                remove(path)
