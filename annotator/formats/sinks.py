"""Where writers put their files. One file is open at a time."""

import io
import shutil
import tempfile
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from annotator.formats.archives import inner_name


class Sink(ABC):
    @abstractmethod
    def open(self, name: str) -> IO[bytes]:
        """A new file to write and close. Its name is relative, with forward slashes."""

    def text(self, name: str, encoding: str = "utf-8") -> IO[str]:
        return io.TextIOWrapper(self.open(name), encoding, newline="")

    def put(self, name: str, content: str) -> None:
        with self.open(name) as stream:
            stream.write(content.encode())


class ZipSink(Sink):
    """Entries carry no date and nothing of the system that wrote them."""

    PACKED_ALREADY = (".png", ".jpg", ".mp4", ".avi", ".mov", ".xlsx")

    def __init__(self, archive: zipfile.ZipFile, *, large_files: bool = True) -> None:
        self.archive, self.large_files = archive, large_files

    def open(self, name: str) -> IO[bytes]:
        entry = zipfile.ZipInfo(inner_name(name))
        entry.create_system, entry.external_attr = 3, 0o100644 << 16
        if not name.endswith(self.PACKED_ALREADY):
            entry.compress_type = self.archive.compression
            entry._compresslevel = self.archive.compresslevel  # type: ignore[attr-defined]
        return self.archive.open(entry, "w", force_zip64=self.large_files)


@contextmanager
def packed(sink: Sink, name: str, compression: int = zipfile.ZIP_DEFLATED) -> Iterator[Sink]:
    """One file that is itself a zip, as .xlsx and .npz are. Its bytes are the same in any sink."""
    with tempfile.TemporaryFile() as spool:
        with zipfile.ZipFile(spool, "w", compression, compresslevel=1) as archive:
            yield ZipSink(archive, large_files=False)  # Excel is strict about zip64.
        spool.seek(0)
        with sink.open(name) as stream:
            shutil.copyfileobj(spool, stream)
