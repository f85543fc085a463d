import csv
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.errors import BadInput
from annotator.formats.covariate_sheets import read_covariate_sheet
from annotator.formats.filing_sheets import read_filing_sheet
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


def workbook_of(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "old" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return workbook


def test_no_sheet_with_rows_is_passed_over_in_silence(tmp_path):
    header, path = ["code", "size_px"], tmp_path / "a.xlsx"
    workbook_of(path, old=[header, ["a", 9]], template=[header], ALS=[header, ["a", 1]])
    assert read(path) == [(2, "a", 1)]

    workbook_of(path, ALS=[header, ["a", 1]], Stroke=[header, ["b", 2]])
    with pytest.raises(BadInput, match="'ALS' and 'Stroke' both hold"):
        read(path)


def test_recordings_and_people_may_stand_on_sheets_of_their_own(tmp_path):
    videos, people = [["File", "Participant"], ["a.mp4", "P1"]], [["Participant", "Group"], ["P1", "ALS"]]
    workbook_of(tmp_path / "a.xlsx", videos=videos, people=people)

    rows = list(read_filing_sheet(tmp_path / "a.xlsx"))

    assert [(row.file, row.filing.group) for row in rows] == [("a.mp4", ""), ("", "ALS")]
    assert rows[1].place.endswith("a.xlsx, sheet people, row 2")


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    rows = [["size_px", "code"], [], [1, "a"], [2], [], [3], [4]]
    workbook = workbook_of(tmp_path / "a.xlsx", sizes=rows)
    for cells in ("A1:A2", "B1:B2", "B3:B6"):
        workbook["sizes"].merge_cells(cells)
    workbook.save(tmp_path / "a.xlsx")

    assert read(tmp_path / "a.xlsx") == [(3, "a", 1), (4, "a", 2), (6, "a", 3), (7, "", 4)]


def test_sd_is_a_participant_unless_it_stands_under_the_mean(tmp_path):
    (tmp_path / "a.csv").write_text("participant,age\nJK,60\nSD,70\n\nMean,65\nSD,7.1\n")

    rows = read_covariate_sheet(tmp_path / "a.csv", set()).rows

    assert [(code, row.number("age")) for code, _, row in rows] == [("JK", 60), ("SD", 70)]


def test_full_width_digits_make_a_column_of_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("participant,age\nP1,\uff16\uff10\n", encoding="utf-8")

    assert read_covariate_sheet(tmp_path / "a.csv", set()).holds_numbers("age")
