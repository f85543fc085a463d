"""How the NeuroFace data set names its folders and files: A002_02_NSM_KISS_color.avi is one recording."""

import re
import unicodedata
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from annotator.core.neuroface import GROUP_FOLDERS
from annotator.formats.records import Filed
from annotator.formats.tables import column_key

FOLDER_OF_GROUP = {code: folder for folder, code in GROUP_FOLDERS.items()}
GROUP_OF_FOLDER = {column_key(name): code for own, code in GROUP_FOLDERS.items() for name in (code, own)}
NO_GROUP = "No group"
TASK_NAMES = {"BBP": "BBP_NORMAL", "PA": "DDK_PA", "PATAKA": "DDK_PATAKA"} | {
    code: f"NSM_{code}" for code in ("BLOW", "KISS", "OPEN", "SPREAD", "BIGSMILE", "BROW")
}
TASK_CODES = {name: code for code, name in TASK_NAMES.items()}
STEM = re.compile(r"(.+?)_(\d+)_([a-z]\w*)_color", re.IGNORECASE)
VIDEO_SUFFIX = re.compile(r"\.(?=\d*[a-z])[a-z\d]{2,4}$", re.IGNORECASE)


def stem_of(name: str) -> str:
    """A video's name as a sheet may give it, less its folders and its suffix."""
    return VIDEO_SUFFIX.sub("", name.replace("\\", "/").rpartition("/")[2])


def filing_in(stem: str) -> dict[str, str]:
    """Participant, visit and task, if the name is of the data set's kind."""
    if not (found := STEM.fullmatch(stem)):
        return {}
    return {"participant": found[1], "visit": found[2], "task": TASK_CODES.get(found[3].upper(), found[3])}


def _in_a_name(label: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", label)))[:24]


class Name(NamedTuple):
    filed: Filed
    group: str  # As it stands in the name of the sheet.
    stem: str

    @property
    def folder(self) -> str:
        return FOLDER_OF_GROUP.get(self.group, self.group)

    @property
    def video(self) -> str:
        return self.stem + (PurePosixPath(self.filed.video).suffix or ".avi")


class Names(dict[str, Name]):
    """A name of its own for each recording, also where letter case does not tell files apart."""

    def __init__(self) -> None:
        self._takes: dict[str, int] = {}
        self._groups: dict[str, str] = {}

    def of(self, record: Filed) -> Name:
        if record.recording not in self:
            who = _in_a_name(record.participant) or _in_a_name(record.recording)
            task = TASK_NAMES.get(record.task) or _in_a_name(record.task) or "NONE"
            stem = f"{who}_{_in_a_name(record.visit) or '00'}_{task}_color"
            take = self._takes[stem.casefold()] = self._takes.get(stem.casefold(), 0) + 1
            group = GROUP_OF_FOLDER.get(column_key(record.group)) or _in_a_name(record.group) or NO_GROUP
            group += "-group" * PureWindowsPath(group).is_reserved()  # Windows can have no folder CON.
            group = self._groups.setdefault(group.casefold(), group)
            self[record.recording] = Name(record, group, stem if take == 1 else f"{stem}_{take}")
        return self[record.recording]
