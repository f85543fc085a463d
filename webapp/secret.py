"""Keys and passwords that are made once and kept in files that only their owner can read."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def private_draft(content: bytes, folder: Path) -> Iterator[Path]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=folder)
    try:
        with os.fdopen(handle, "wb") as draft:
            draft.write(content)
            draft.flush()
            os.fsync(handle)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def write_private(path: Path, content: bytes) -> None:
    with private_draft(content, path.parent) as draft:
        draft.replace(path)


def stored_secret(path: Path) -> str:
    if not path.exists():
        # Linking a finished file is atomic, so processes that start together agree on one key.
        secret = secrets.token_urlsafe(50).encode()
        with private_draft(secret, path.parent) as draft, suppress(FileExistsError):
            os.link(draft, path)
    return path.read_text()
