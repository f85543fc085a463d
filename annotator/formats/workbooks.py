"""The cells of .xlsx workbooks, in and out.

openpyxl makes an object of each cell, which takes many seconds for a study's landmarks, and dates what it
writes. So it only opens a workbook here, and the rows are read and written as XML.
"""

import re
import shutil
import tempfile
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from lxml import etree

from annotator.core.errors import BadInput
from annotator.formats.documents import MAX_STREAMED_BYTES, Element, check_size, parse_xml, root_tag, xml_text
from annotator.formats.sinks import Sink, packed

MAX_COLUMNS = 1000
MAX_SHEET_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767
MAX_OTHER_PARTS_BYTES = 200 * 1024**2
SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
ROW, VALUE, TEXT = (f"{{{MAIN}}}{tag}" for tag in ("row", "v", "t"))
# A workbook spells a character as _x000D_, so text that looks like that has its underscore spelled so.
ESCAPED = re.compile(r"_x(00[0-7][0-9A-Fa-f])_")
TO_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)|[\0-\x08\x0b-\x1f]")
MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
# Merges are listed after the rows. People make them, and nobody lays out a larger sheet by hand.
MAX_HAND_MADE_BYTES = 8 * 1024**2
SHORT_NUMBER = 16
NUMBER_CELL = "<c><v>%s</v></c>"
EMPTY_CELL = "<c/>"


def _number_reader(sheet: Any) -> Callable[[str | None], Callable[[str], str]]:
    """For a style, how to read a number as the person who typed it sees it."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    @cache
    def in_style(style: str | None) -> Callable[[str], str]:
        shown = ReadOnlyCell(sheet, 1, 1, None, style_id=int(style or 0)).number_format
        if is_date_format(shown):
            return lambda text: str(from_excel(float(text), sheet.parent.epoch)).removesuffix(" 00:00:00")
        if set(shown) == {"0"}:  # A code such as 007 is often the number 7 with the format 000.
            return lambda text: text.zfill(len(shown))
        # Excel stores 1.1 as 1.1000000000000001.
        return lambda text: str(float(text)) if len(text) > SHORT_NUMBER and "." in text else text

    return in_style


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.utils import column_index_from_string

    in_style, line = _number_reader(sheet), 0
    column_of = cache(column_index_from_string)

    def text_of(cell: Element, saved: str) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return ESCAPED.sub(lambda code: chr(int(code[1], 16)), "".join(cell.itertext(TEXT)))
        if not saved:
            return ""
        if kind == "n":
            return in_style(cell.get("s"))(saved)
        if kind == "s":
            return sheet._shared_strings[int(saved)]
        return str(saved == "1") if kind == "b" else saved

    with sheet._get_source() as source:
        for _, row in parse_xml(source, tag=ROW, remove_comments=True):
            line = int(row.get("r", line + 1))
            cells: list[str] = []
            values = {value.getparent(): value.text for value in row.iter(VALUE)}
            for cell in row[:MAX_COLUMNS]:
                text = values.get(cell) or ""
                if not (names := cell.keys()) and len(text) <= SHORT_NUMBER:
                    cells.append(text)
                    continue
                if "r" in names:
                    column = column_of(cell.get("r").rstrip("0123456789"))
                    cells += [""] * (min(column - 1, MAX_COLUMNS) - len(cells))
                cells.append(text_of(cell, text))
            values.clear()  # lxml frees a row quickly only when nothing refers into it.
            row.clear()
            yield line, cells[:MAX_COLUMNS]


def _merged_downwards(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By its first row, the place and the last row of each merged cell."""
    from openpyxl.utils import column_index_from_string

    merged = defaultdict(list)
    if sheet.parent._archive.getinfo(sheet._worksheet_path).file_size <= MAX_HAND_MADE_BYTES:
        with sheet._get_source() as source:
            for column, first, last in MERGED.findall(source.read()):
                merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merged


def _rows_as_shown(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """A cell that spans several rows, such as a participant's code, counts in each that has anything else."""
    merged = _merged_downwards(sheet)
    spanning: dict[int, tuple[str, int]] = {}
    for line, cells in _rows(sheet):
        spanning = {place: (text, last) for place, (text, last) in spanning.items() if last >= line}
        if spanning and any(cells):
            cells += [""] * (max(spanning) + 1 - len(cells))
            for place, (text, _) in spanning.items():
                cells[place] = text
        spanning |= {
            place: (cells[place], last) for place, last in merged.get(line, ()) if place < len(cells)
        }
        yield line, cells


def _refuse_entities(path: Path) -> None:
    """openpyxl would expand them. A part can have any name, so each is looked at."""
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            with archive.open(entry) as part, suppress(etree.XMLSyntaxError):
                root_tag(path, part)


def read_sheets(path: Path) -> dict[str, Iterator[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet, as text. A formula gives the value that was saved with it."""
    import openpyxl

    # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl, with no common type.
    damaged = BadInput(f"{path}: not an .xlsx workbook, or a damaged or password-protected one.")

    def rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
        try:
            yield from _rows_as_shown(sheet)
        except Exception:
            raise damaged from None

    try:
        with zipfile.ZipFile(path) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        check_size(path, sum(sizes.values()), MAX_STREAMED_BYTES)
        loaded_whole = (size for name, size in sizes.items() if not name.startswith("xl/worksheets/"))
        check_size(path, sum(loaded_whole), MAX_OTHER_PARTS_BYTES)
        _refuse_entities(path)
        with warnings.catch_warnings(action="ignore"):  # About styles that it does not know.
            workbook = openpyxl.load_workbook(path, read_only=True, keep_links=False)
    except BadInput:
        raise
    except Exception:
        raise damaged from None
    # The file closes when the last of these is dropped.
    return {sheet.title: rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}


def _cell(value: object) -> str:
    if value is None or value == "" or value != value:
        return EMPTY_CELL
    if not isinstance(value, str):
        return NUMBER_CELL % value
    # Text of this kind is never a formula, whatever it starts with.
    text = TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value[:MAX_CELL_LENGTH])
    return f'<c t="inlineStr"><is><t xml:space="preserve">{xml_text(text)}</t></is></c>'


def cells_xml(values: Iterable[object]) -> str:
    return "".join(map(_cell, values))


def _write_sheet(parts: Sink, part: str, title: str, rows: Iterable[str]) -> None:
    from openpyxl.utils import get_column_letter

    line, width = 0, 1
    # The size comes first in the file, and programs that stream a sheet rely on it.
    with tempfile.TemporaryFile() as spool:
        for line, cells in enumerate(rows, 1):
            if line > MAX_SHEET_ROWS:
                raise BadInput(f"The {title} need more than a sheet's {MAX_SHEET_ROWS:,} rows. Export CSV.")
            width = cells.count("<c") if line == 1 else width
            spool.write(f'<row r="{line}">{cells}</row>'.encode())
        spool.seek(0)
        with parts.open(part) as stream:
            stream.write(
                f'<worksheet xmlns="{MAIN}"><dimension ref="A1:{get_column_letter(width)}{max(line, 1)}"/>'
                '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" '
                'activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
                '<sheetFormatPr defaultColWidth="16" defaultRowHeight="15"/><sheetData>'.encode()
            )
            shutil.copyfileobj(spool, stream)
            stream.write(b"</sheetData></worksheet>")


def _relations(*targets: tuple[str, str]) -> str:
    each = "".join(
        f'<Relationship Id="rId{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{each}</Relationships>'


def write_workbook(sink: Sink, name: str, sheets: Mapping[str, Iterable[str]]) -> None:
    """Each sheet is its rows as cells_xml gives them, the header first."""
    files = [f"worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    types = "".join(
        f'<Override PartName="/xl/{file}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for file, kind in (dict.fromkeys(files, "worksheet") | {"workbook.xml": "sheet.main"}).items()
    )
    titles = "".join(
        f'<sheet name="{title}" sheetId="{number}" r:id="rId{number}"/>'
        for number, title in enumerate(sheets, 1)
    )
    with packed(sink, name) as parts:
        parts.put(
            "[Content_Types].xml",
            f'<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        )
        parts.put("_rels/.rels", _relations(("officeDocument", "xl/workbook.xml")))
        parts.put("xl/_rels/workbook.xml.rels", _relations(*(("worksheet", file) for file in files)))
        parts.put(
            "xl/workbook.xml",
            f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{titles}</sheets></workbook>",
        )
        for file, (title, rows) in zip(files, sheets.items(), strict=True):
            _write_sheet(parts, f"xl/{file}", title, rows)
