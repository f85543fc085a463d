import csv
import datetime
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from annotator.core.errors import BadInput
from annotator.formats.tables import read_table
from annotator.formats.track_csv import TrackRow, write_track_csv
from tests.support.face_records import POINTS, a_face, a_rating, read_all, written

FACE = a_face(unplaced=[2], occluded=(10, 11), participant="007", task="=1+1", extra={"note": 'é "a"\nb'})


def test_pandas_reads_both_kinds_alike_with_points_in_their_slots(tmp_path):
    for key in ("csv", "xlsx"):
        written(tmp_path, key, FACE, a_rating())
    sheets = pd.read_excel(tmp_path / "annotations.xlsx", sheet_name=None)
    for faces in (pd.read_csv(tmp_path / "landmarks.csv"), sheets["landmarks"]):
        assert list(faces)[-136:-130] == ["x0", "y0", "x1", "y1", "x2", "y2"]
        np.testing.assert_array_equal(faces.iloc[0, -136:].astype(float), FACE.points.ravel())
        assert faces.note[0] == FACE.extra["note"]
    for ratings in (pd.read_csv(tmp_path / "ratings.csv"), sheets["ratings"]):
        assert list(ratings.score) == [1, 2, 3, 4, 5, 15]


def test_a_formula_stays_text(tmp_path):
    for key in ("csv", "xlsx"):
        written(tmp_path, key, FACE)
    sheet = openpyxl.load_workbook(tmp_path / "annotations.xlsx")["landmarks"]

    assert [(sheet[at].value, sheet[at].data_type) for at in ("C2", "F2")] == [("007", "s"), ("=1+1", "s")]
    assert ",'=1+1," in (tmp_path / "landmarks.csv").read_text()


def resaved_as_workbook(folder):
    written(folder, "xlsx", FACE)
    workbook = openpyxl.load_workbook(folder / "annotations.xlsx")
    workbook.active.insert_rows(1, 2)
    workbook.active.insert_cols(1)
    workbook.active["A1"] = "Our landmarks"
    workbook.save(folder / "annotations.xlsx")


def resaved_with_semicolons(folder):
    header, row = csv.reader((written(folder, "csv", FACE) / "landmarks.csv").open(encoding="utf-8-sig"))
    row = [re.sub(r"^(\d+)\.", r"\1,", cell) or "NA" for cell in row]
    with (folder / "landmarks.csv").open("w", newline="") as stream:
        rows = [
            ["Our landmarks"],
            [],
            [name.upper() for name in header[::-1]],
            [""] * 5,
            row[::-1],
            ["Mean", "1"],
        ]
        csv.writer(stream, delimiter=";").writerows(rows)


@pytest.mark.parametrize("resave", [resaved_as_workbook, resaved_with_semicolons])
def test_a_resaved_table_reads_as_the_clean_one(tmp_path, resave):
    resave(tmp_path)
    (face,), _, refusals = read_all(tmp_path)

    np.testing.assert_array_equal(face.points, FACE.points)
    assert (face.participant, face.task, face.occluded, face.time_s) == ("007", "=1+1", (10, 11), 0.28)
    assert not refusals


def test_workbook_cells_read_as_they_are_shown(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(list("abcde"))
    workbook.active.append([datetime.date(2026, 3, 4), None, True, 1.1, "=A1"])
    workbook.save(tmp_path / "a.xlsx")

    (row,) = read_table(tmp_path / "a.xlsx", "a").rows
    assert [row.text(column) for column in "abcde"] == ["2026-03-04", "", "True", "1.1", ""]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",1.25,", ",one,", "y0 is 'one', which is not a number"),
        (",1.25,", ",,", "point 0 has only one of x and y"),
        (",1.25,", ",inf,", "a point lies more than"),
        (",7,", ",7.5,", "frame is '7.5'"),
        ("10 11", "10 68", "occluded is '10 68'"),
        (",168.75", "", "has fewer cells"),
    ],
)
def test_a_bad_row_costs_only_its_own_face(tmp_path, old, new, cause):
    path = written(tmp_path, "csv", a_face(occluded=(10, 11)), a_face(frame_index=8)) / "landmarks.csv"
    path.write_text(path.read_text().replace(old, new, 1))
    faces, _, (refusal,) = read_all(path)

    assert [face.frame_index for face in faces] == [8]
    assert refusal.startswith(f"{path}, row 2: {cause}")


def test_a_missing_column_is_named(tmp_path):
    path = written(tmp_path, "csv", FACE) / "landmarks.csv"
    path.write_text(path.read_text().replace("y30", "why"))
    with pytest.raises(BadInput, match="no column is headed y30"):
        read_all(path)


def test_a_track_from_the_landmarks_command_is_a_prediction_with_gaps(tmp_path):
    with (tmp_path / "clip.csv").open("w") as stream:
        write_track_csv(stream, [TrackRow(0, 0, None), TrackRow(0.04, 1, POINTS)])
    (face,), _, refusals = read_all(tmp_path / "clip.csv")

    assert (face.video, face.frame_index, face.is_prediction, refusals) == ("clip", 1, True, [])


def test_an_answer_is_gathered_from_anywhere_and_never_kept_in_part(tmp_path):
    (tmp_path / "a.csv").write_text(
        "recording,rater,aspect,score\nR1,Ann,Symmetry,1\nR2,Ann,Symmetry,2\nr1,ANN,Range of motion,3\n"
        "R2,Ann,Speed,fast\nR3,Ann,Speed,1\nR3,Ann,Speed,2\nR4,Ann,Speed,1.5\nR1,Ann,Total,9\n"
    )
    _, (rating,), refusals = read_all(tmp_path / "a.csv")

    assert (rating.recording, rating.scores) == ("R1", {"symmetry": 1, "rom": 3})
    assert rating.note.endswith("row 9: Ann's total is 9, but the scores add up to 4.")
    assert [re.search(r"row (\d)", refusal)[1] for refusal in refusals] == ["5", "7", "8"]


def test_a_lone_covered_point_survives_pandas(tmp_path):
    path = written(tmp_path, "csv", a_face(occluded=(3,)), a_face(frame_index=8)) / "landmarks.csv"
    pd.read_csv(path).to_csv(path, index=False)

    assert [face.occluded for face in read_all(path)[0]] == [(3,), ()]
