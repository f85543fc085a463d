"""What the files, folders and zips of an import hold, sorted by kind."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from annotator.core.errors import BadInput
from annotator.formats import registry
from annotator.formats.archives import pack, unpack
from annotator.formats.filing_sheets import SheetRow, read_filing_sheet
from annotator.formats.folders import files_under
from annotator.formats.interval_files import READERS, read_marks
from annotator.formats.manifest import BESIDE_THE_GOLD, LITTER, MANIFEST, MARK
from annotator.formats.marks import MarkFile
from annotator.formats.neuroface_folder import FRAMES, Folder, neuroface_recordings
from annotator.formats.records import Filed
from annotator.formats.tables import UNREAD_WORKBOOK_SUFFIXES, WORKBOOK_SUFFIXES, NoSuchTable
from annotator.vision.suffixes import DEPTH_SUFFIXES, INTRINSICS, PHOTO_SUFFIXES, VIDEO_SUFFIXES

# A file of these kinds was probably meant to be read, so it is told why it cannot be.
SHEET_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES, *UNREAD_WORKBOOK_SUFFIXES)
ANNOTATION_SUFFIXES = (".json", ".xml", ".npy", ".npz")
SET_UP_FILES = ("label_studio_config.xml", "cvat_labels.json", "labels.json")
SHEETS_OF_AN_EXPORT = ("about/recordings.csv", "about/participants.csv")


class Source(NamedTuple):
    key: str
    path: Path
    export: Path | None  # The folder of the facegold export that it is part of.
    folder: Path  # What the names in it are relative to.

    @property
    def is_peoples_work(self) -> bool:
        """A .pts file, say, may as well come from an engine."""
        return bool(self.export) or self.key == "neuroface"


@dataclass
class Contents:
    videos: list[Path] = field(default_factory=list)
    pictures: list[Path] = field(default_factory=list)
    # Pictures that are cut from videos. One becomes a recording only if it has a face and no video.
    frames: set[Path] = field(default_factory=set)
    sources: list[Source] = field(default_factory=list)
    neuroface: dict[Path, Filed] = field(default_factory=dict)
    rows: list[SheetRow] = field(default_factory=list)
    marks: list[tuple[MarkFile, Path | None]] = field(default_factory=list)
    refused: list[BadInput] = field(default_factory=list)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    _bases: list[str] = field(default_factory=list)

    def shown(self, text: object) -> str:
        """With paths as the person knows them: from the folder or zip that they gave."""
        shown = str(text)
        for base in self._bases:
            shown = shown.replace(base, "").replace(base.rstrip(os.sep), "The folder")
        return shown.encode(errors="replace").decode().replace("\0", "")

    def name(self, path: Path) -> str:
        return self.shown(path).replace(os.sep, "/")

    def _show_from(self, base: Path) -> None:
        if base != base.parent and f"{base}{os.sep}" not in self._bases:
            self._bases = sorted({*self._bases, f"{base}{os.sep}"}, key=len, reverse=True)

    def _without_depth_folders(self, files: list[Path], scratch: Path) -> list[Path]:
        """Each becomes one file, which is a recording like any other."""
        folders = {file.parent: list[Path]() for file in files if file.name == INTRINSICS}
        if not folders:
            return files
        rest: list[Path] = []
        for file in files:
            next((folders[parent] for parent in file.parents if parent in folders), rest).append(file)
        for folder, own in folders.items():
            base = _place_for(scratch, [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in own])
            target = base / f"{self.name(folder / '_')[:-2] or 'recording'}.zip".lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            if not target.exists():
                pack(folder, own, target)
            self._show_from(base)
            self.videos.append(target)
        return rest

    def add(self, path: Path, base: Path, scratch: Path, *, open_zips: bool = True) -> None:
        self._show_from(base)
        files = (
            files_under(path, lambda line: self.refused.append(BadInput(line))) if path.is_dir() else [path]
        )
        files = self._without_depth_folders([file for file in files if file.name not in LITTER], scratch)
        exports = [file.parent for file in files if file.name == MANIFEST and _is_ours(file)]

        def export_of(file: Path) -> Path | None:
            return next((export for export in exports if file.is_relative_to(export)), None)

        def is_beside_the_gold(file: Path) -> bool:
            parts = file.relative_to(export).parts if (export := export_of(file)) else ()
            return bool(parts) and parts[0] in (*BESIDE_THE_GOLD, MANIFEST, "README.txt")

        earlier = len(self.sources)
        read = self._add_sources(path, files, exports)
        self.sources[earlier:] = [one for one in self.sources[earlier:] if not is_beside_the_gold(one.path)]
        for file in files:
            suffix, export = file.suffix.lower(), export_of(file)
            if export and is_beside_the_gold(file):
                if file.relative_to(export).as_posix() not in SHEETS_OF_AN_EXPORT:
                    continue
            elif file in read or suffix in registry.FILE_PER_FACE:
                continue
            try:
                self._add_file(file, suffix, export, scratch if open_zips else None)
            except BadInput as refusal:
                self.refused.append(refusal)
            except OSError as error:
                self.refused.append(BadInput(f"{file}: cannot be read ({error.strerror})."))

    def _add_sources(self, path: Path, files: list[Path], exports: list[Path]) -> set[Path]:
        """Returns the files that they take care of."""
        read = set()
        for key, source in registry.sources(path):
            inside = (
                one
                for one in exports
                if source.is_relative_to(one) or (source == path and _all_in(files, one))
            )
            self.sources.append(
                Source(key, source, next(inside, None), source if source.is_dir() else source.parent)
            )
            read.add(source)
            if key == "neuroface":
                read |= Folder(path, files).tables
                self.frames |= {file for file in files if file.parent.name.casefold() == FRAMES.casefold()}
                self.neuroface |= {path / filed.video: filed for filed in neuroface_recordings(path)}
        return read

    def _add_file(self, file: Path, suffix: str, export: Path | None, scratch: Path | None) -> None:
        if suffix in VIDEO_SUFFIXES | DEPTH_SUFFIXES:
            self.videos.append(file)
        elif suffix in PHOTO_SUFFIXES:
            self.pictures.append(file)
            self.frames.update([file] if export else [])
        elif suffix == ".zip" and scratch:
            self._add_zip(file, scratch)
        elif suffix in READERS or suffix in SHEET_SUFFIXES:
            self._add_table(file, suffix, export)
        elif export and file.name in SET_UP_FILES:
            pass
        elif suffix in ANNOTATION_SUFFIXES:
            next(registry.read_annotations(file), None)  # It is in no known format, and this says why.
        elif suffix == ".zip":
            self.skipped.append((file, "A zip inside a zip is not opened."))
        else:
            self.skipped.append((file, "Not a video, photo, sheet or annotation file."))

    def _add_zip(self, file: Path, scratch: Path) -> None:
        stat = file.stat()
        base = _place_for(scratch, (file, stat.st_size, stat.st_mtime_ns))
        folder = base / (file.stem.strip(". ") or "zip")
        try:
            if not folder.exists():
                unpack(file, folder)
        except BadInput as cause:
            raise BadInput(f"{file}: {cause}") from None
        self.add(folder, base, scratch, open_zips=False)

    def _add_table(self, file: Path, suffix: str, export: Path | None) -> None:
        try:
            try:
                if suffix not in READERS:
                    raise NoSuchTable
                self.marks.append((read_marks(file), export))
            except NoSuchTable:
                self.rows += list(read_filing_sheet(file))
        except BadInput:
            if suffix != ".txt":
                raise
            self.skipped.append((file, "Not a sheet or annotation file."))


def _place_for(scratch: Path, facts: object) -> Path:
    """The same for as long as the files are, so that a second dry run need not copy them again."""
    return scratch / hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _all_in(files: list[Path], folder: Path) -> bool:
    return all(file.is_relative_to(folder) for file in files)


def _is_ours(manifest: Path) -> bool:
    with manifest.open("rb") as file:
        return MARK.encode() in file.read(100)


def gather(paths: Sequence[Path], scratch: Path, base: Path | None = None) -> Contents:
    """Names are shown from `base`, or else from each path's own name."""
    contents = Contents()
    for path in _existing(paths):
        contents.add(path, base or path.parent, scratch)
    return contents


def _existing(paths: Sequence[Path]) -> Iterator[Path]:
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100 (links keep their names)
        if not path.exists():
            raise BadInput(f"{path}: no such file or folder.")
        yield path
