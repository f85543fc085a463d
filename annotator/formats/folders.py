"""The files under a folder that a person has named."""

import os
from collections.abc import Callable
from pathlib import Path

from annotator.core.errors import BadInput

MAX_FILES = 1_000_000
# macOS puts a hidden file beside each that it copies, and Office a lock beside each that is open.
HIDDEN = (".", "~$")
# At the top of a disk or a network share. The bins hold what someone has deleted.
SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "#recycle", "@eaDir", "lost+found"}


def files_under(folder: Path, passed_over: Callable[[str], None] = lambda _: None) -> list[Path]:
    """In order of name, without hidden ones. `passed_over` gets a line for each folder not entered."""

    def unreadable(error: OSError) -> None:
        passed_over(f"{error.filename}: cannot be read ({error.strerror}).")

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        here = Path(parent)
        folders[:] = sorted(name for name in set(folders) - SYSTEM_FOLDERS if not name.startswith(HIDDEN))
        for link in filter(Path.is_symlink, map(here.joinpath, folders)):
            passed_over(f"{link}: a link to a folder is not followed. Name that folder too.")
        files += (here / name for name in sorted(names) if not name.startswith(HIDDEN))
        if len(files) > MAX_FILES:
            raise BadInput(f"{folder}: has more than {MAX_FILES:,} files, the limit for a folder.")
    return files
