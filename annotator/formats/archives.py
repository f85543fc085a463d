"""Names from elsewhere that must stay inside a folder, and zips unpacked within limits."""

import shutil
import stat
import zipfile
import zlib
from lzma import LZMAError
from pathlib import Path, PureWindowsPath

from annotator.core.errors import BadInput
from annotator.core.room import GB, check_room
from annotator.vision.atomic import UNFINISHED, replacing

MAX_FILES = 100_000
MAX_UNPACKED_BYTES = 200 * GB
# Video does not pack at all, and annotation files to a thirtieth at best.
MAX_GROWTH = 100
ALWAYS_ALLOWED_BYTES = GB // 4
MAX_DEPTH = 30
MAX_NAME_BYTES = 255


def inner_name(name: str) -> str:
    """The name with forward slashes. Raises BadInput if it could lead out of the folder that it is put in."""
    # Windows reads the most into a name: both slashes, drives, and a dot or space after "..".
    path = PureWindowsPath(name)
    parts = path.parts
    if not parts or path.anchor or "\0" in name or any(not part.strip(". ") for part in parts):
        raise BadInput(f"the name {name[:80]!r} leads out of its folder.")
    if len(parts) > MAX_DEPTH or any(len(part.encode(errors="replace")) > MAX_NAME_BYTES for part in parts):
        raise BadInput(f"the name {name[:80]!r} is too long.")
    return "/".join(parts)


def _files(archive: zipfile.ZipFile, packed_bytes: int) -> dict[str, zipfile.ZipInfo]:
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    if len(entries) > MAX_FILES:
        raise BadInput(f"holds more than {MAX_FILES:,} files, the limit for a zip.")
    limit = min(MAX_UNPACKED_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_GROWTH * packed_bytes))
    if sum(entry.file_size for entry in entries) > limit:
        raise BadInput(f"unpacks to more than {limit // 1024**2:,} MB, the limit for a zip of its size.")
    files: dict[str, zipfile.ZipInfo] = {}
    for entry in entries:
        if entry.flag_bits & 1:
            raise BadInput("has a password. Unpack it, and import the folder.")
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise BadInput(f"{entry.filename[:80]!r} in it is a link, not a file.")
        if files.setdefault(inner_name(entry.filename), entry) is not entry:
            raise BadInput(f"holds two files named {entry.filename[:80]!r}.")
    return files


def unpack(source: Path, folder: Path) -> None:
    """Make the folder, whole or not at all. BadInput names the cause but not the zip."""
    partial = folder.with_name(f"{folder.name}{UNFINISHED}")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        with zipfile.ZipFile(source) as archive:
            files = _files(archive, source.stat().st_size)
            check_room(partial, sum(entry.file_size for entry in files.values()))
            for name, entry in files.items():
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                # zipfile gives no more than an entry's declared size, and fails on its checksum if that lied.
                with archive.open(entry) as packed, (partial / name).open("xb") as unpacked:
                    shutil.copyfileobj(packed, unpacked, 1024**2)
        partial.rename(folder)
    except NotImplementedError:
        raise BadInput("is packed in a way that cannot be read. Unpack it, and import the folder.") from None
    except (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, ValueError):
        raise BadInput("not a zip, or a damaged or cut-off one.") from None
    except OSError as error:
        raise BadInput(f"cannot be unpacked ({error.strerror or error}).") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def pack(folder: Path, files: list[Path], target: Path) -> None:
    """The same files always give the same bytes, by which a second import of them is recognised."""
    check_room(target.parent, sum(file.stat().st_size for file in files))
    with replacing(target) as partial, zipfile.ZipFile(partial, "w") as archive:
        for file in sorted(files):
            entry = zipfile.ZipInfo(file.relative_to(folder).as_posix())
            with file.open("rb") as content, archive.open(entry, "w", force_zip64=True) as packed:
                shutil.copyfileobj(content, packed, 1024**2)
