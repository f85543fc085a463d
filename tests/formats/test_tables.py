import csv
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.errors import BadInput
from annotator.formats.tables import read_table, write_csv


def read(path):
    return [
        (row.line, row.text("code"), row.number("size_px"))
        for row in read_table(path, ("code", "size_px")).rows
    ]


def read_text(folder, text, encoding="utf-8"):
    (folder / "sheet.csv").write_bytes(text.encode(encoding))
    return read(folder / "sheet.csv")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("code,size_px\n007,1.5\nZoë,\n", (2, 3)),
        ("\ufeffCode;Size (px)\r\n007;1,5\r\nZoë;NA\r\n", (2, 3)),
        ("SIZE_PX\tnote\tCODE\n1,5\t\t007\n\t\tZoe\u0308", (2, 3)),
        ('Sizes, 2026\n\ncode, size px,\n"007", "1.5",\n,,\n Zoë \n\n', (4, 6)),
        ("sep=;\ncode;size_px\n007;1,500\nZoë;-\n", (3, 4)),
    ],
)
def test_tables_as_people_save_them_read_alike(tmp_path, text, lines):
    assert read_text(tmp_path, text) == [(lines[0], "007", 1.5), (lines[1], "Zoë", None)]


def test_a_workbook_with_a_title_on_a_later_sheet_and_formatted_codes(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet()
    for row in (["Sizes"], [], ["Code", "Size px"], [7, 1.5, None, "a note"], [], ["Zoë", "2,5"]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    workbook.save(tmp_path / "sheet.XLSX")
    assert read(tmp_path / "sheet.XLSX") == [(4, "007", 1.5), (6, "Zoë", 2.5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column headed code or size_px"),
        ("code,width\na,1\n", "no column headed size_px"),
        ("code,size_px,size_px\na,1,2\n", "more than one column"),
        ("code,size_px\na,1\nb,big\n", "row 3: size_px is 'big'"),
        ("code,size_px\na,inf\n", "row 2: .* not a number"),
        ('code,size_px\na,"1,234"\n', "row 2: .* thousands or decimals"),
        ("code,size_px\na,1,5\n", "row 2: has more cells"),
        ('code,size_px\na,1\n"b,2\nc,3\n', "row 3: .*closing quote"),
    ],
)
def test_what_cannot_be_read_names_the_file_row_and_cause(tmp_path, text, cause):
    with pytest.raises(BadInput, match=f"sheet.csv.*{cause}"):
        read_text(tmp_path, text)


def test_other_encodings_and_damaged_workbooks_are_refused(tmp_path):
    with pytest.raises(BadInput, match="CSV UTF-8"):
        read_text(tmp_path, "code,size_px\nZoë,1\n", "cp1252")
    (tmp_path / "cut.xlsx").write_bytes(b"PK\x03\x04")
    with pytest.raises(BadInput, match="damaged"):
        read(tmp_path / "cut.xlsx")


def written(*cells):
    stream = io.StringIO(newline="")
    write_csv(stream, ["=head"], iter([cells]))
    return list(csv.reader(io.StringIO(stream.getvalue(), newline="")))


def test_formulas_stay_text_and_numbers_stay_numbers():
    assert written("=1+1", "+a", "-b", "@c", -1, np.float64(-0.5), None, np.nan) == [
        ["'=head"],
        ["'=1+1", "'+a", "'-b", "'@c", "-1", "-0.5", "", ""],
    ]


@given(st.text())
def test_any_text_survives(text):
    assert written(text, 1)[1][0] in (text, f"'{text}")
