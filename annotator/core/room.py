"""Whether a disk can take what is about to be written, with enough left for people to go on saving."""

import shutil
from pathlib import Path

from annotator.core.outages import NoRoom

GB = 1024**3
SPARE_BYTES = GB // 2


def shortfall(folder: Path, size_bytes: int = 0) -> str:
    """The end of a sentence, or nothing if there is room."""
    needed, free = size_bytes + SPARE_BYTES, shutil.disk_usage(folder).free
    return (
        f"it needs {needed / GB:.1f} GB, and the disk has {free / GB:.1f} GB free." if needed > free else ""
    )


def check_room(folder: Path, size_bytes: int) -> None:
    if size_bytes and (cause := shortfall(folder, size_bytes)):
        raise NoRoom(cause)
