"""A table of face boxes: file,x1,y1,x2,y2, in pixels of the upright picture."""

import unicodedata
from pathlib import Path, PurePosixPath

from annotator.core.errors import BadInput
from annotator.core.file_names import common_start
from annotator.formats.tables import Row, read_table
from annotator.vision.engines.interface import Box

CORNERS = ("x1", "y1", "x2", "y2")
MIN_SIDE_PX = 8
MAX_COORDINATE_PX = 100_000

Name = tuple[str, ...]


class Boxes:
    """A row names its file by name alone, or with as many folders as it takes to tell two apart."""

    def __init__(self, path: Path, by_name: dict[Name, Box]) -> None:
        self._path = path
        self._by_file_name: dict[str, dict[Name, Box]] = {}
        for name, box in by_name.items():
            self._by_file_name.setdefault(name[-1], {})[name] = box

    def box_for(self, file: Path, *, has_namesake: bool = False) -> Box | None:
        """A row's folders may be another computer's, unless they are all that tells two files apart."""
        *folders, _ = _parts(str(file.absolute()))
        rows = self._by_file_name.get(_parts(file.name)[-1]) or self._by_file_name.get(
            _parts(file.stem)[-1], {}
        )
        scores = {name: _fit(name[:-1], folders) for name in rows}
        top = max((score for score in scores.values() if score[1] or not has_namesake), default=None)
        best = [name for name in rows if scores[name] == top]
        if len(best) > 1:
            raise BadInput(f"{self._path} has several rows that could mean this file")
        return rows[best[0]] if best else None


def read_boxes(path: Path) -> Boxes:
    """A row with no numbers at all gives no box."""
    by_name: dict[Name, Box] = {}
    for row in read_table(path, ("file", *CORNERS)).rows:
        box, name = _box(row), _parts(row.text("file"))
        if box is None:
            continue
        if not name:
            raise row.error("names no file.")
        if by_name.setdefault(name, box) != box:
            raise row.error(f"{row.text('file')[:80]} already has another box.")
    return Boxes(path, by_name)


def _box(row: Row) -> Box | None:
    numbers = [number for corner in CORNERS if (number := row.number(corner)) is not None]
    if not numbers:
        return None
    if len(numbers) < len(CORNERS):
        raise row.error("needs all of x1, y1, x2 and y2.")
    x1, y1, x2, y2 = numbers
    if min(x2 - x1, y2 - y1) < MIN_SIDE_PX:
        raise row.error(
            f"x2 and y2 must exceed x1 and y1 by {MIN_SIDE_PX} or more: a corner in pixels, not a size."
        )
    if max(map(abs, numbers)) > MAX_COORDINATE_PX:
        raise row.error(f"a corner lies more than {MAX_COORDINATE_PX:,} pixels away.")
    return x1, y1, x2, y2


def _parts(name: str) -> Name:
    """Tables travel between systems that spell slashes, spaces and accents differently."""
    return PurePosixPath(unicodedata.normalize("NFKC", name).replace("\\", "/")).parts


def _fit(row_folders: Name, folders: list[str]) -> tuple[int, bool]:
    """How many of the innermost folders agree, and whether that is all that the row gives."""
    agreeing = common_start(reversed(row_folders), reversed(folders))
    return agreeing, agreeing == len(row_folders)
