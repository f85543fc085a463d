"""A few columns of numbers from a text table that may be far too large for tables.read_table."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.formats.documents import MAX_STREAMED_BYTES, reading
from annotator.formats.tables import (
    HEADER_WITHIN_ROWS,
    MAX_ROWS,
    SEPARATORS,
    UNREAD_WORKBOOK_SUFFIXES,
    WORKBOOK_SUFFIXES,
    Header,
    Row,
)

MAX_LINE = 100_000
ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Headings:
    path: Path
    names: list[str]
    line: int
    separator: str


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    if path.suffix.lower() in (*WORKBOOK_SUFFIXES, *UNREAD_WORKBOOK_SUFFIXES):
        raise BadInput(f"{path}: save it as CSV first.")
    with reading(path, MAX_STREAMED_BYTES), path.open(encoding="utf-8-sig") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE), ""), start=1):
            if len(line) == MAX_LINE or number > MAX_ROWS:
                raise BadInput(
                    f"{path}: a table has at most {MAX_ROWS:,} lines of {MAX_LINE:,} characters each."
                )
            yield number, line


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def read_headings(path: Path, known: Callable[[list[str]], int]) -> Headings:
    """The early line, split by the separator, in which `known` counts most. Failing that, the widest one."""
    candidates = []
    for number, line in islice(_lines(path), HEADER_WITHIN_ROWS):
        for separator in (*(one for one in SEPARATORS if one in line), " "):
            names = _cells(line, separator)
            if words := sum(any(map(str.isalpha, name)) for name in set(names)):
                rank = (known(names), separator != " ", words)
                candidates.append((rank, Headings(path, names, number, separator)))
    if not candidates:
        raise BadInput(f"{path}: has no row of column headings.")
    return max(candidates, key=lambda one: one[0])[1]


def read_numbers(headings: Headings, places: Sequence[int]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Each row's line number, and (rows, places) with NaN for an empty cell."""
    blank = f' \t\n"{headings.separator}'
    lines = (one for one in islice(_lines(headings.path), headings.line, None) if one[1].strip(blank))
    numbers, blocks = [], []
    while block := list(islice(lines, ROWS_AT_ONCE)):
        numbers += [number for number, _ in block]
        blocks.append(_block(headings, block, places))
    if not blocks:
        raise BadInput(f"{headings.path}: has no rows under its headings.")
    return np.array(numbers), np.concatenate(blocks)


def _block(headings: Headings, lines: list[tuple[int, str]], places: Sequence[int]) -> NDArray[np.float64]:
    """numpy reads what a tracker wrote. Rows that a person or a spreadsheet changed go cell by cell."""
    separator, texts = headings.separator, [text for _, text in lines]
    if all(text.count(separator) == len(headings.names) - 1 and '"' not in text for text in texts):
        with suppress(ValueError):
            return np.loadtxt(texts, delimiter=separator, usecols=places, comments=None, ndmin=2)
    names = [headings.names[place] for place in places]
    header = Header(
        headings.path, dict(zip(names, places, strict=True)), frozenset(), separator != ",", separator
    )
    width = max(place for place, name in enumerate(headings.names) if name) + 1
    rows = []
    for number, text in lines:
        row = Row(header, number, _cells(text, separator))
        if len(row.cells) < width or any(row.cells[len(headings.names) :]):
            cause = "It may be cut off." if len(row.cells) < width else "Decimals need a point, not a comma."
            raise BadInput(
                f"{headings.path}, line {number}: has {len(row.cells)} cells under {width} headings. {cause}"
            )
        rows.append([_number(row, name) for name in names])
    return np.array(rows, np.float64)


def _number(row: Row, name: str) -> float | None:
    text = row.text(name)
    with suppress(ValueError):
        return float(text.replace(",", ".") if row.header.separator == ";" else text)
    # As C++ prints a failed calculation on Windows, and as pandas and R print `success`.
    spelled = {"-nan(ind)": None, "nan(ind)": None, "true": 1.0, "false": 0.0}
    return spelled[text.lower()] if text.lower() in spelled else row.number(name)
