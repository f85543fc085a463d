"""An export's manifest.json: written as its files go by, and checked against a zip or a folder."""

import hashlib
import io
import json
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, cast

from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.formats.sinks import Sink, ZipSink

MANIFEST = "manifest.json"
MARK = "facegold_export"
ABOUT, NOT_GOLD, ENGINE_OUTPUT = BESIDE_THE_GOLD = ("about", "not_gold", "engine_output")
MAX_MANIFEST_BYTES = 256 * 1024**2
# What file managers leave in any folder that they have shown or packed.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX"}
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)


class Finding(NamedTuple):
    problem: Literal["missing", "altered", "orphaned"]
    name: str
    note: str = ""


class Verdict(NamedTuple):
    subject: str
    checked: int
    findings: list[Finding]


class _Hashed(io.BufferedIOBase):
    def __init__(self, stream: IO[bytes], done: Callable[[int, str], None]) -> None:
        self.stream, self.done, self.digest, self.size = stream, done, hashlib.sha256(), 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.digest.update(data)
        self.size += (written := self.stream.write(data))
        return written

    def close(self) -> None:
        if not self.closed:
            super().close()
            self.stream.close()
            self.done(self.size, self.digest.hexdigest())


class ManifestSink(Sink):
    """A zip that notes the size and checksum of each file in `listing`, an empty temporary file."""

    def __init__(self, archive: zipfile.ZipFile, listing: IO[bytes]) -> None:
        self.archive, self.listing, self.last_sha256 = archive, listing, ""
        self.separator = ""

    def __contains__(self, name: str) -> bool:
        return name in self.archive.NameToInfo

    def _note(self, name: str, size: int, sha256: str) -> None:
        line = f'{self.separator}\n  {json.dumps(name)}: {{"bytes": {size}, "sha256": "{sha256}"}}'
        self.listing.write(line.encode())
        self.separator, self.last_sha256 = ",", sha256

    def open(self, name: str) -> IO[bytes]:
        stream = ZipSink(self.archive).open(name)
        return cast(IO[bytes], _Hashed(stream, lambda size, sha256: self._note(name, size, sha256)))

    def put(self, name: str, content: str) -> None:
        data = content.encode()
        self.put_bytes(name, data, hashlib.sha256(data).hexdigest())

    def put_bytes(self, name: str, data: bytes, sha256: str) -> None:
        with ZipSink(self.archive, large_files=False).open(name) as stream:
            stream.write(data)
        self._note(name, len(data), sha256)

    def copy(self, name: str, source: Path) -> str:
        """Returns the file's checksum."""
        with source.open("rb", buffering=0) as file, self.open(name) as stream:
            shutil.copyfileobj(file, stream, 1024**2)
        return self.last_sha256

    def finish(self, about: Mapping[str, Any]) -> str:
        """Write the manifest and return its checksum, which stands for the whole export."""
        head = json.dumps({MARK: 1, **about}, indent=1).removesuffix("\n}")
        self.listing.seek(0)
        with self.open(MANIFEST) as stream:
            stream.write(f'{head},\n "files": {{'.encode())
            shutil.copyfileobj(self.listing, stream)
            stream.write(b"\n }\n}\n")
        return self.last_sha256


class _Stored(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]


@contextmanager
def _files_of(path: Path) -> Iterator[list[tuple[str, _Stored]]]:
    def opener(open_one: Callable[..., IO[bytes]], *arguments: Any) -> Callable[[], IO[bytes]]:
        return lambda: open_one(*arguments)

    if path.is_dir():
        yield [
            (file.relative_to(path).as_posix(), _Stored(file.stat().st_size, opener(file.open, "rb")))
            for file in sorted(path.rglob("*"))
            if file.is_file()
        ]
        return
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise BadInput(f"{path}: not a zip, or cut off before its end.") from None
    with archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        yield [(entry.filename, _Stored(entry.file_size, opener(archive.open, entry))) for entry in entries]


def _read_manifest(path: Path, stored: _Stored) -> tuple[dict[str, tuple[int, str]], str]:
    """The size and checksum of each file, and a line that says which export this is."""
    if stored.size > MAX_MANIFEST_BYTES:
        raise BadInput(f"{path}: its {MANIFEST} is over {MAX_MANIFEST_BYTES // 1024**2} MB.")
    try:
        with stored.open() as stream:
            text = stream.read()
        manifest = json.loads(text)
        listed = {name: (file["bytes"], file["sha256"]) for name, file in manifest["files"].items()}
        release = f"release “{manifest['release']}”" if manifest["release"] else "an export"
        fingerprint = hashlib.sha256(text).hexdigest()
        return listed, f"{release} of “{manifest['study']}”, fingerprint {fingerprint}"
    except (ValueError, KeyError, TypeError, AttributeError, *UNREADABLE):
        raise BadInput(f"{path}: its {MANIFEST} is damaged, or was not written by facegold.") from None


def _is_intact(stored: _Stored, size: int, sha256: str) -> bool:
    if stored.size != size:
        return False
    try:
        with stored.open() as stream:
            return hashlib.file_digest(cast(Any, stream), "sha256").hexdigest() == sha256
    except UNREADABLE:
        return False


def verify_export(path: Path, progress: Progress) -> Verdict:
    """Check a zip or an unpacked one. It may lie one folder down, as it does once it is packed again."""
    with _files_of(path) as everything:
        files = [(name, stored) for name, stored in everything if LITTER.isdisjoint(name.split("/"))]
        manifests = [name for name, _ in files if name == MANIFEST] or [
            name for name, _ in files if name.partition("/")[2] == MANIFEST
        ]
        if len(manifests) != 1:
            cause = "holds several exports. Name one" if manifests else f"has no {MANIFEST}, so is no export"
            raise BadInput(f"{path}: {cause}.")
        listed, subject = _read_manifest(path, dict(files)[manifests[0]])
        root = manifests[0].removesuffix(MANIFEST)
        expected, findings = {root + name: facts for name, facts in listed.items()}, []
        for done, (name, stored) in enumerate(files, 1):
            if name in expected and not _is_intact(stored, *expected[name]):
                findings.append(Finding("altered", name))
            elif name not in expected and name != manifests[0]:
                findings.append(Finding("orphaned", name))
            progress(done / len(files))
        findings += [Finding("missing", name) for name in sorted(expected.keys() - dict(files))]
    return Verdict(subject, len(listed), findings)
