"""Tables in and out: CSV, TSV and XLSX as people save them, and CSV that is safe in a spreadsheet."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any, Protocol

from annotator.core.errors import BadInput

MAX_BYTES = 200 * 1024**2
MAX_COLUMNS = 1000
MAX_ROWS = 2_000_000
HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t|"
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "."})
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")

# A row that cannot be split into cells is None.
NumberedRows = Iterator[tuple[int, list[str] | None]]


def column_key(heading: str) -> str:
    """A heading without its case and punctuation: "Symmetry (SLP1)" is symmetry_slp1."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", heading).casefold()))


class Spellings(dict[str, str]):
    """Gives a label as it was first typed, whatever its case, spacing or final full stop later."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __missing__(self, typed: str) -> str:
        plain = re.sub(r"[\s\0]+", " ", unicodedata.normalize("NFKC", typed).casefold()).strip().rstrip(".")
        self[typed] = self._first.setdefault(plain, typed) if plain else ""
        return self[typed]


@dataclass(frozen=True, slots=True)
class Header:
    path: Path
    places: dict[str, int]
    repeated: frozenset[str]
    comma_is_decimal: bool


@dataclass(frozen=True, slots=True)
class Row:
    header: Header
    line: int  # From 1, as a spreadsheet shows it.
    cells: list[str]

    def error(self, cause: str) -> BadInput:
        return BadInput(f"{self.header.path}, row {self.line}: {cause}")

    def text(self, column: str) -> str:
        """The cell as typed, less surrounding space. Empty if the table has no such column."""
        if column in self.header.repeated:
            raise BadInput(f"{self.header.path}: more than one column is headed {column}.")
        place = self.header.places.get(column, MAX_COLUMNS)
        return self.cells[place] if place < len(self.cells) else ""

    def number(self, column: str) -> float | None:
        """The cell as a finite number, or None if it is empty or says NA."""
        typed = self.text(column)
        plain = unicodedata.normalize("NFKC", typed).replace("−", "-")
        if plain.casefold() in MISSING:
            return None
        if len(plain) > 40 or not NUMBER.fullmatch(plain):
            raise self.error(f"{column} is {typed[:40]!r}, which is not a number.")
        if not self.header.comma_is_decimal and THOUSANDS_OR_DECIMALS.fullmatch(plain):
            raise self.error(f"{column} is {typed!r}, which could be thousands or decimals. Drop the comma.")
        return float(plain.replace(",", "."))


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]  # As column_key gives them, in the file's order.
    rows: list[Row]


def read_table(path: Path, *layouts: Sequence[str]) -> Table:
    """The rows under the first header that has every column of one of the layouts.

    Columns are named by their column_key. Empty rows, and whatever stands above the header, are skipped.
    """
    if not path.exists() or path.is_dir():
        raise BadInput(f"{path}: {'a folder, not a table' if path.is_dir() else 'no such file'}.")
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise BadInput(f"{path}: save it as .xlsx or as CSV first.")
    _check_size(path, path.stat().st_size)
    nearest = list(layouts[0])
    for separator, rows in _sheets(path) if is_workbook else _splits(path):
        for _, cells in islice(rows, HEADER_WITHIN_ROWS):
            keys = [column_key(cell) for cell in (cells or [])[:MAX_COLUMNS]]
            lacking = min(([name for name in layout if name not in keys] for layout in layouts), key=len)
            if not lacking:
                return _table(path, keys, rows, separator)
            if len(lacking) < len(nearest) and any(name in keys for layout in layouts for name in layout):
                nearest = lacking
    raise BadInput(
        f"{path}: found no column headed {' or '.join(nearest)}; it needs {', '.join(layouts[0])}."
    )


def _check_size(path: Path, size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise BadInput(f"{path}: holds more than {MAX_BYTES // 1024**2} MB, the limit for a table.")


def _table(path: Path, keys: list[str], rows: NumberedRows, separator: str) -> Table:
    places = {key: place for place, key in enumerate(keys) if key}
    repeated = frozenset(key for key in places if keys.count(key) > 1)
    header = Header(path, places, repeated, comma_is_decimal=separator == ";")
    kept = []
    for line, cells in rows:
        if line > MAX_ROWS:
            raise BadInput(f"{path}: has more than {MAX_ROWS:,} rows, the limit for a table.")
        if cells is None:
            raise Row(header, line, []).error("a closing quote is missing or misplaced.")
        row = Row(header, line, [unicodedata.normalize("NFC", cell.strip()) for cell in cells])
        # In a workbook, notes may stand beside the table. In text, extra cells mean shifted columns.
        if separator and any(row.cells[len(keys) :]):
            raise row.error(
                f"has more cells than the header. Put quotes round a cell that holds {separator!r}."
            )
        if any(row.cells[: len(keys)]):
            kept.append(row)
    return Table(tuple(places), kept)


def _splits(path: Path) -> Iterator[tuple[str, NumberedRows]]:
    """The text split by each separator in turn. The right one is the one that reveals the header."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text. Save it as “CSV UTF-8” or as .xlsx.") from None

    def split(separator: str) -> NumberedRows:
        # Strict, or a quote that is never closed would swallow the rows after it without a word.
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for line in count(1):
            try:
                yield line, next(reader)
            except StopIteration:
                return
            except csv.Error:
                yield line, None

    return ((separator, split(separator)) for separator in SEPARATORS)


def _cell_text(cell: Any) -> str:
    if cell.value is None:
        return ""
    # A code such as 007 is often the number 7 with the format 000.
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return str(cell.value)


def _sheets(path: Path) -> Iterator[tuple[str, NumberedRows]]:
    import openpyxl

    # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl, with no common type.
    damaged = BadInput(f"{path}: not an .xlsx workbook, or a damaged or password-protected one.")

    def read(sheet: Any) -> NumberedRows:
        sheet.reset_dimensions()  # Some programs declare a wrong size, and rows past it would be lost.
        try:
            for line, cells in enumerate(sheet.iter_rows(), start=1):
                yield line, [_cell_text(cell) for cell in cells[:MAX_COLUMNS]]
        except Exception:
            raise damaged from None

    with path.open("rb") as stream:
        try:
            _check_size(path, sum(entry.file_size for entry in zipfile.ZipFile(stream).infolist()))
            with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
                workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        except BadInput:
            raise
        except Exception:
            raise damaged from None
        with closing(workbook):
            for sheet in workbook.worksheets:
                yield "", read(sheet)


class TextSink(Protocol):
    def write(self, text: str, /) -> object: ...


def _safe(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(FORMULA_STARTS) else value
    return None if value != value else value


def write_csv(stream: TextSink, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write row by row to a stream opened with newline="". None and NaN are empty cells.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, so pass numbers as numbers.
    """
    writer = csv.writer(stream)
    writer.writerow(map(_safe, header))
    writer.writerows(map(_safe, row) for row in rows)
