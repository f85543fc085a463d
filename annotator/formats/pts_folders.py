"""Two people's folders of .pts files, paired by name."""

import unicodedata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from annotator.core.errors import BadInput, in_words
from annotator.core.geometry import Floats
from annotator.core.landmark_summary import Frame
from annotator.core.scheme import POINT_COUNT
from annotator.formats.folders import files_under
from annotator.formats.pts import read_pts
from annotator.formats.tables import Spellings, read_table
from annotator.vision.suffixes import PHOTO_SUFFIXES

SUFFIXES = (".pts", *PHOTO_SUFFIXES)


class Pairs(NamedTuple):
    first: Floats
    second: Floats
    frames: list[Frame]
    unpaired: tuple[list[str], list[str]]
    problems: list[str]


def _key(name: str) -> str:
    """A frame's name, the same however a file system or a person spelled it."""
    key = unicodedata.normalize("NFC", name).replace("\\", "/").casefold()
    return key.rpartition(".")[0] if key.endswith(SUFFIXES) else key


def _files(folder: Path, problems: list[str]) -> dict[str, str]:
    if not folder.is_dir():
        raise BadInput(f"{folder}: not a folder.")
    names: dict[str, str] = {}
    for path in files_under(folder, problems.append):
        name = path.relative_to(folder).as_posix()
        if path.suffix.lower() == ".pts" and names.setdefault(_key(name), name) != name:
            raise BadInput(f"{path}: its name differs from {names[_key(name)]} only in letter case.")
    if not names:
        raise BadInput(f"{folder}: has no .pts files.")
    return names


def _labels(sheet: Path) -> dict[str, tuple[str, ...]]:
    spellings = {column: Spellings() for column in ("participant", "group", "task")}
    labels: dict[str, tuple[str, ...]] = {}
    for row in read_table(sheet, ("file", "participant")).rows:
        given = tuple(spelled[row.text(column)] for column, spelled in spellings.items())
        if labels.setdefault(_key(row.text("file")), given) != given:
            raise row.error(f"{row.text('file')[:80]!r} is described differently in an earlier row.")
    return labels


def read_pairs(a: Path, b: Path, sheet: Path | None) -> Pairs:
    """A file that cannot be read costs only its own pair, and is named in `problems`."""
    problems: list[str] = []
    in_a, in_b = _files(a, problems), _files(b, problems)
    shared = sorted(in_a.keys() & in_b.keys())
    if not shared:
        raise BadInput(f"{a} and {b}: no .pts file has the same name in both.")
    labels = _labels(sheet) if sheet else {}
    faces = np.empty((2, len(shared), POINT_COUNT, 2))
    frames: list[Frame] = []
    for key in tqdm(shared, desc="Reading", unit=" pairs", delay=1, disable=None, leave=False):
        try:
            faces[:, len(frames)] = read_pts(a / in_a[key]), read_pts(b / in_b[key])
        except (BadInput, OSError) as error:
            problems.append(in_words(error))
            continue
        participant, group, task = labels.get(key) or labels.get(PurePosixPath(key).name) or ("", "", "")
        frames.append(Frame(in_a[key], participant, group, task))
    only_a, only_b = (
        [own[key] for key in own if key not in other] for own, other in ((in_a, in_b), (in_b, in_a))
    )
    return Pairs(faces[0, : len(frames)], faces[1, : len(frames)], frames, (only_a, only_b), problems)
