"""The intervals of many recordings, from a folder or from one table, and whose recordings they are."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from annotator.core.errors import BadInput
from annotator.formats.folders import files_under
from annotator.formats.interval_csv import RECORDINGS
from annotator.formats.interval_files import READERS, read_marks
from annotator.formats.marks import Mark, MarkFile
from annotator.formats.tables import read_table
from annotator.vision.suffixes import VIDEO_SUFFIXES

PARTICIPANTS = ("participant", "subject", "signer")


def recording_key(name: str) -> str:
    """A recording's name without folder, case and suffix. Any other dot is part of the name."""
    path = Path(name.replace("\\", "/").casefold())
    return path.stem if path.suffix in {*READERS, *VIDEO_SUFFIXES} else path.name


def _folder_in(name: str) -> str:
    return name.replace("\\", "/").casefold().rpartition("/")[0]


@dataclass(frozen=True)
class IntervalSet:
    path: Path
    recordings: dict[str, MarkFile]
    """By recording_key."""
    is_one_table: bool = False
    problems: list[str] = field(default_factory=list)

    def get(self, key: str) -> MarkFile | None:
        """A table has no row for a recording without events."""
        return self.recordings.get(key, MarkFile(self.path, [], []) if self.is_one_table else None)


def read_set(path: Path) -> IntervalSet:
    if path.is_dir():
        return _folder(path)
    file = read_marks(path)
    rows: dict[str, list[Mark]] = defaultdict(list)
    names: dict[str, str] = {}
    for mark in file.marks:
        key = recording_key(mark.recording)
        if _folder_in(names.setdefault(key, mark.recording)) != _folder_in(mark.recording):
            raise BadInput(
                f"{path}: {names[key][:80]!r} and {mark.recording[:80]!r} differ only in their folders. Give "
                "each recording a name of its own."
            )
        rows[key].append(replace(mark, recording=key))
    if not any(rows):
        return IntervalSet(path, {recording_key(path.name): file})
    if "" in rows:
        raise BadInput(f"{path}: some rows name their recording and others do not.")
    return IntervalSet(path, {key: replace(file, marks=marks) for key, marks in rows.items()}, True)


def _folder(folder: Path) -> IntervalSet:
    recordings: dict[str, MarkFile] = {}
    problems: list[str] = []
    for path in files_under(folder, problems.append):
        key = recording_key(path.name)
        if path.suffix.lower() not in READERS:
            continue
        try:
            if key in recordings:
                raise BadInput(f"{path}: left out, as {recordings[key].path} has the same name.")
            recordings[key] = read_marks(path)
        except BadInput as error:
            problems.append(str(error))
    if not recordings and not problems:
        raise BadInput(f"{folder}: holds no EAF, TextGrid or CSV file.")
    return IntervalSet(folder, recordings, problems=problems)


def read_participants(path: Path) -> dict[str, str]:
    """By recording_key, from a table with the columns file and participant."""
    layouts = [(file, person) for person in PARTICIPANTS for file in reversed(RECORDINGS)]
    table = read_table(path, *layouts)
    file, person = next(layout for layout in layouts if set(layout) <= set(table.columns))
    found: dict[str, str] = {}
    for row in table.rows:
        if not (name := row.text(person).casefold()):
            raise row.error(f"{person} is empty.")
        if found.setdefault(recording_key(row.text(file)), name) != name:
            raise row.error(f"{row.text(file)} has another {person} in an earlier row.")
    return found
