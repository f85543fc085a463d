"""Tables in and out: CSV, TSV and XLSX as people save them, and CSV that is safe in a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count, islice
from pathlib import Path
from typing import Protocol

from annotator.core.errors import BadInput
from annotator.formats.documents import check_size
from annotator.formats.workbooks import MAX_COLUMNS, read_sheets

MAX_BYTES = 200 * 1024**2
MAX_ROWS = 2_000_000
HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t|"
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "."})
SUMMARIES = frozenset({"total", "totals", "sum", "mean", "average", "median"})
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
# Text that already starts with apostrophes gets one more, so that reading can take exactly one away.
FORMULA = re.compile(f"'*[{re.escape(''.join(FORMULA_STARTS))}]")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
UNREAD_WORKBOOK_SUFFIXES = (".xls", ".ods", ".numbers")
EXCEL_ENCODING = "utf-8-sig"  # Without the mark, Excel garbles accents.

# A row that cannot be split into cells is None.
NumberedRows = Iterator[tuple[int, list[str] | None]]


class NoSuchTable(BadInput):
    """The file can be read, but has no header with the columns asked for."""


@lru_cache(maxsize=4096)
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


def _plain(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).replace("−", "-")


def looks_like_a_number(typed: str) -> bool:
    return len(typed) <= 40 and bool(NUMBER.fullmatch(_plain(typed)))


def number_in(typed: str, *, comma_is_decimal: bool = False) -> float | None:
    """None if it is empty or says NA. BadInput ends a sentence that has quoted the text."""
    if (plain := _plain(typed)).casefold() in MISSING:
        return None
    if not looks_like_a_number(plain):
        raise BadInput("which is not a number.")
    if not comma_is_decimal and THOUSANDS_OR_DECIMALS.fullmatch(plain):
        raise BadInput("which could be thousands or decimals. Drop the comma.")
    return float(plain.replace(",", "."))


def _first_word(cells: Sequence[str]) -> str:
    return column_key(next(filter(None, map(str.strip, cells)), "")[:20])


@dataclass(frozen=True, slots=True)
class Header:
    path: Path
    places: dict[str, int]
    repeated: frozenset[str]
    comma_is_decimal: bool
    separator: str = ""  # Empty in a workbook.
    titles: Sequence[str] = ()  # As typed, by place.
    sheet: str = ""


@dataclass(frozen=True, slots=True)
class Row:
    header: Header
    line: int  # From 1, as a spreadsheet shows it.
    cells: list[str]
    above: Sequence[str] = ()  # The cells of the table's previous row.

    def error(self, cause: str) -> BadInput:
        return BadInput(f"{self.header.path}, row {self.line}: {cause}")

    def text(self, column: str) -> str:
        """The cell as typed, less surrounding space. Empty if the table has no such column."""
        if column in self.header.repeated:
            raise BadInput(f"{self.header.path}: more than one column is headed {column}.")
        place = self.header.places.get(column, MAX_COLUMNS)
        cell = self.cells[place].strip() if place < len(self.cells) else ""
        if self.header.separator and cell.startswith("'") and FORMULA.match(cell):
            cell = cell[1:]
        return unicodedata.normalize("NFC", cell)

    def is_summary(self) -> bool:
        """Whether it starts like a row of sums or means that someone put under the table."""
        label = _first_word(self.cells)
        # SD may as well be a participant's initials, unless it stands under the mean.
        return label in SUMMARIES or (label == "sd" and _first_word(self.above) in SUMMARIES)

    def number(self, column: str) -> float | None:
        """The cell as a finite number, or None if it is empty or says NA."""
        typed = self.text(column)
        try:
            return number_in(typed, comma_is_decimal=self.header.comma_is_decimal)
        except BadInput as cause:
            raise self.error(f"{column} is {typed[:40]!r}, {cause}") from None


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]  # As column_key gives them, in the file's order.
    rows: list[Row]


def read_table(path: Path, *layouts: Sequence[str]) -> Table:
    """The rows under the first header that has every column of one of the layouts.

    Columns are named by their column_key. Empty rows, and whatever stands above the header, are skipped.
    """
    header, rows = stream_table(path, *layouts)
    return Table(tuple(header.places), list(rows))


def stream_table(path: Path, *layouts: Sequence[str]) -> tuple[Header, Iterator[Row]]:
    """As read_table, with one row in memory at a time."""
    first, *others = stream_tables(path, *layouts)
    if others:
        raise BadInput(
            f"{path}: the sheets {first[0].sheet!r} and {others[0][0].sheet!r} both hold such a table. Put "
            "the rows on one sheet, or save each sheet as a file of its own."
        )
    return first


def stream_tables(path: Path, *layouts: Sequence[str]) -> list[tuple[Header, Iterator[Row]]]:
    """At least one. A workbook may have several: one on each sheet that has such a header and a row."""
    if not path.exists() or path.is_dir():
        raise BadInput(f"{path}: {'a folder, not a table' if path.is_dir() else 'no such file'}.")
    if path.suffix.lower() in UNREAD_WORKBOOK_SUFFIXES:
        raise BadInput(f"{path}: save it as .xlsx or as CSV first.")
    check_size(path, path.stat().st_size, MAX_BYTES)
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        # The right separator is the one that reveals the header.
        return [next(_tables(path, layouts, (("", one, _split(path, one)) for one in SEPARATORS)))]
    tables = list(_tables(path, layouts, ((title, "", rows) for title, rows in read_sheets(path).items())))
    filled = [(header, chain([first], rows)) for header, rows in tables if (first := next(rows, None))]
    return [*filled] or tables[:1]


def _tables(
    path: Path, layouts: Sequence[Sequence[str]], candidates: Iterable[tuple[str, str, NumberedRows]]
) -> Iterator[tuple[Header, Iterator[Row]]]:
    """Each candidate is a sheet's name, a separator and the rows. Raises NoSuchTable if none has a header."""
    nearest = list(layouts[0])
    for sheet, separator, rows in candidates:
        for _, cells in islice(rows, HEADER_WITHIN_ROWS):
            titles = (cells or [])[:MAX_COLUMNS]
            keys = [column_key(title[:200]) for title in titles]
            places = {key: place for place, key in enumerate(keys) if key}
            lacking = min(([name for name in layout if name not in places] for layout in layouts), key=len)
            if len(lacking) < len(nearest) and any(name in places for layout in layouts for name in layout):
                nearest = lacking
            if not lacking:
                repeated = frozenset(key for place, key in enumerate(keys) if key and places[key] != place)
                header = Header(path, places, repeated, separator == ";", separator, titles, sheet)
                yield header, _filled_rows(header, rows)
                break
    if nearest:
        raise NoSuchTable(
            f"{path}: found no column headed {' or '.join(nearest)}; it needs {', '.join(layouts[0])}."
        )


def _filled_rows(header: Header, rows: NumberedRows) -> Iterator[Row]:
    width = len(header.titles)
    above: Sequence[str] = ()
    for line, cells in rows:
        if line > MAX_ROWS:
            raise BadInput(f"{header.path}: has more than {MAX_ROWS:,} rows, the limit for a table.")
        row = Row(header, line, cells or [], above)
        if cells is None:
            raise row.error("a closing quote is missing or misplaced.")
        # In a workbook, notes may stand beside the table. In text, extra cells mean shifted columns.
        if header.separator and any(map(str.strip, cells[width:])):
            raise row.error(
                f"has more cells than the header. Put quotes round a cell that holds {header.separator!r}."
            )
        if any(map(str.strip, cells[:width])):
            above = cells
            yield row


def _split(path: Path, separator: str) -> NumberedRows:
    with path.open(encoding="utf-8-sig") as stream:
        # Strict, or a quote that is never closed would swallow the rows after it without a word.
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
        for line in count(1):
            try:
                yield line, next(reader)
            except StopIteration:
                return
            except csv.Error:
                yield line, None
            except UnicodeDecodeError:
                raise BadInput(f"{path}: not UTF-8 text. Save it as “CSV UTF-8” or as .xlsx.") from None


class TextSink(Protocol):
    def write(self, text: str, /) -> object: ...


def _safe(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) else value
    return None if value != value else value


def write_csv(stream: TextSink, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write row by row to a stream opened with newline="". None and NaN are empty cells.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, so pass numbers as numbers.
    """
    writer = csv.writer(stream)
    writer.writerow(map(_safe, header))
    writer.writerows(map(_safe, row) for row in rows)


class _Echo:
    def write(self, text: str) -> str:
        return text


def csv_start(cells: Iterable[object]) -> str:
    """Cells as write_csv writes them, without the line's end."""
    return csv.writer(_Echo()).writerow(map(_safe, cells)).removesuffix("\r\n")
