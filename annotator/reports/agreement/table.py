"""A table of figures, defined once and shown on the page, as CSV and in a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, Literal, NamedTuple

from annotator.core.wording import printable
from annotator.formats.tables import TextSink, column_key, write_csv

TERMINAL_COLUMNS = 110


def decimal(value: float, digits: int = 2) -> str:
    """Halves round up, as they do in templates and spreadsheets."""
    rounded = Decimal(str(value)).quantize(Decimal(10) ** -digits, ROUND_HALF_UP, Context(prec=400))
    return f"{rounded:zf}".replace("-", "−")


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_text(p: float) -> str:
    return f"p {'= ' * (p >= 0.001)}{p_value(p)}"


def interval(estimate: Mapping[str, Any], digits: int = 2) -> str:
    if estimate["low"] is None:
        return ""
    return f"{decimal(estimate['low'], digits)} to {decimal(estimate['high'], digits)}"


class Column(NamedTuple):
    title: str
    kind: Literal["text", "number", "p", "estimate"] = "text"
    digits: int = 2
    csv_name: str = ""

    @property
    def is_number(self) -> bool:
        return self.kind != "text"


class Cell(NamedTuple):
    text: str
    interval: str = ""
    is_number: bool = True


def _cell(column: Column, value: Any) -> Cell:
    if value is None or column.kind == "text":
        return Cell(value or "", is_number=column.is_number)
    if column.kind == "p":
        return Cell(p_value(value))
    if column.kind == "number":
        return Cell(decimal(value, column.digits))
    if value["value"] is None:
        return Cell("undefined")
    return Cell(decimal(value["value"], column.digits), interval(value, column.digits))


def count_column(title: str, csv_name: str = "") -> Column:
    return Column(title, "number", 0, csv_name)


PARTICIPANTS = count_column("Participants")


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    explanation: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    remarks: Sequence[str] = ()

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [_cell(column, value) for column, value in zip(self.columns, row, strict=True)]
            for row in self.rows
        ]

    @property
    def headed_rows(self) -> list[tuple[str, list[Cell]]]:
        return [(first.text, rest) for first, *rest in self.cells]

    @property
    def notes(self) -> list[str]:
        """The remarks, and why any figure or interval is missing."""
        reasons = [reason for row in self.rows for reason in _reasons(row)]
        return [note for note in dict.fromkeys([*self.remarks, *reasons]) if note]

    def write_csv(self, stream: TextSink, *, synthetic: bool) -> None:
        """Unrounded. An estimate takes three columns."""
        header = []
        for column in self.columns:
            name = column.csv_name or column_key(column.title)
            header += [name, f"{name}_low", f"{name}_high"] if column.kind == "estimate" else [name]

        def flat(row: Sequence[Any]) -> Iterator[Any]:
            for column, value in zip(self.columns, row, strict=True):
                if column.kind == "estimate":
                    yield from (value and value[part] for part in ("value", "low", "high"))
                else:
                    yield value
            yield " ".join(["Synthetic data."] * synthetic + _reasons(row))

        write_csv(stream, [*header, "note"], map(flat, self.rows))

    def as_text(self) -> str:
        lines = [[printable(column.title) for column in self.columns]] + [
            [printable(cell.text) + (f" ({cell.interval})" if cell.interval else "") for cell in row]
            for row in self.cells
        ]
        filled = [column for column in zip(*lines, strict=True) if any(column[1:])]
        lines = [list(line) for line in zip(*filled, strict=True)]
        widths = [max(map(len, column)) for column in filled]
        aligned = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        notes = [textwrap.fill(printable(note), TERMINAL_COLUMNS) for note in self.notes]
        return "\n".join([printable(self.title), *(f"  {line}" for line in aligned), *notes])


def _reasons(row: Iterable[Any]) -> list[str]:
    return list(dict.fromkeys(value["why"] for value in row if isinstance(value, dict) and value["why"]))
