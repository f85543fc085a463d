from pathlib import Path

import pytest

from annotator.core.errors import BadInput
from annotator.formats.boxes import read_boxes


def boxes(tmp_path, rows, header="file,x1,y1,x2,y2"):
    (tmp_path / "boxes.csv").write_text(f"{header}\n{rows}\n", encoding="utf-8")
    return read_boxes(tmp_path / "boxes.csv")


@pytest.mark.parametrize(
    "name", ["é.jpg", "e\u0301.jpg", "é", "./é.jpg", "study/é.jpg", r"C:\elsewhere\é.jpg"]
)
def test_a_file_is_found_however_its_name_is_given(tmp_path, name):
    table = boxes(tmp_path, f"{name};1,5;-2;30;40\nother.jpg;;;;", header="File;X1;Y1;X2;Y2")
    assert table.box_for(Path("/study/é.jpg")) == (1.5, -2, 30, 40)
    assert table.box_for(Path("/study/other.jpg")) is None


def test_folders_tell_namesakes_apart(tmp_path):
    table = boxes(tmp_path, "p1/a.jpg,1,1,50,50\np2/a.jpg,2,2,50,50")
    assert table.box_for(Path("/study/p2/a.jpg")) == (2, 2, 50, 50)
    with pytest.raises(BadInput, match="several rows"):
        table.box_for(Path("/study/p3/a.jpg"))
    assert boxes(tmp_path, "p1/a 1.jpg,1,1,50,50").box_for(Path("/p2/a 1.jpg"), has_namesake=True) is None
    assert boxes(tmp_path, "p1/a\xa01.jpg,1,1,50,50").box_for(Path("/p1/a 1.jpg"), has_namesake=True)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.jpg,1,2,30,", "row 2: needs all"),
        ("a.jpg,100,100,50,50", "row 2: .*not a size"),
        ("a.jpg,0.1,0.1,0.5,0.5", "row 2: .*in pixels"),
        ("a.jpg,1,2,1e9,40", "row 2: a corner lies"),
        (",1,2,30,40", "row 2: names no file"),
        ("a.jpg,1,2,30,40\na.jpg,1,2,30,41", "row 3: a.jpg already has"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, cause):
    with pytest.raises(BadInput, match=cause):
        boxes(tmp_path, rows)
