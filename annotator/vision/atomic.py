"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

UNFINISHED = ".partial"


def flush(path: Path) -> None:
    """Make a file's content, or a folder's list of names, outlast a power cut."""
    is_folder = path.is_dir()
    if is_folder and os.name == "nt":
        return  # Windows cannot open a folder, and journals names itself.
    descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def unfinished_name(path: Path) -> Path:
    return path.with_name(f"{path.name}.{token_hex(4)}{UNFINISHED}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which replaces the given one if the block succeeds and is removed otherwise."""
    partial = unfinished_name(path)
    try:
        yield partial
        # The row that names the file is committed next, and must not outlast it.
        flush(partial)
        partial.replace(path)
        flush(path.parent)
    finally:
        partial.unlink(missing_ok=True)
