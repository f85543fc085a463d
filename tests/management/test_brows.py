"""facegold brows and facegold agreement intervals"""

import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from annotator.core.brows.features import POINT_NAMES, SCHEME_NUMBERS
from tests.support import tracks
from webapp.cli import main

TIMES_S = tracks.clock(8, 25)
POINTS = tracks.moving_face(TIMES_S, [(1, 2, "raise", "both"), (5, 6, "frown", "both")])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(tracks.openface_text(TIMES_S, POINTS))
    Path("gold.csv").write_text("start_s,end_s,label\n1,2,raise\n3,4,raise\n5,6,frown\n")


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def sure_events(path):
    with Path(path).open() as file:
        rows = [row for row in csv.DictReader(file) if row["class"] in "ABC"]
    return [(row["label"], int(row["start_frame"]), int(row["end_frame"])) for row in rows]


@pytest.mark.parametrize(("key", "suffix"), [("csv", "csv"), ("eaf", "eaf"), ("textgrid", "TextGrid")])
def test_suggestions_in_each_format_are_measured_against_gold(key, suffix):
    run("brows", "a.csv", "--out", "out", "--format", key)

    figures = json.loads(run("agreement", "intervals", f"out/a.{suffix}", "gold.csv", "--json").stdout)

    assert (figures["n_a"], figures["n_b"], figures["f1"]) == (2, 3, pytest.approx(0.8))
    assert "Precision" in run("agreement", "intervals", f"out/a.{suffix}", "gold.csv").stdout


def test_a_bad_file_gets_one_line_and_does_not_stop_the_others():
    Path("b.csv").write_text("x,y\n1,2\n")

    result = run("brows", "b.csv", "a.csv", "--out", "out", status=1)

    assert (result.stderr.count("\n"), "b.csv" in result.stderr) == (1, True)
    assert (
        Path("out/a.csv").read_text().startswith("start_s,end_s,start_frame,end_frame,label,side,class,score")
    )
    assert [label for label, *_ in sure_events("out/a.csv")] == ["raise", "frown"]


def test_any_table_of_points_is_read_through_a_mapping():
    flat = tracks.projected(POINTS)[:, SCHEME_NUMBERS].reshape(len(POINTS), -1)
    roles = [f"{name}_{axis}" for name in POINT_NAMES for axis in "xy"]
    rows = [[f"col {n}" for n in range(len(roles))], *flat.round(2).tolist()]
    Path("other.csv").write_text("\n".join(";".join(map(str, row)) for row in rows))
    Path("map.csv").write_text("role,column\n" + "\n".join(f"{role},col {n}" for n, role in enumerate(roles)))

    run("brows", "other.csv", "--columns", "map.csv", "--fps", 25, "--out", "out")

    assert [label for label, *_ in sure_events("out/other.csv")] == ["raise", "frown"]


def test_the_raises_of_a_brow_task_are_found_on_video(models_folder, tmp_path):
    path, raises = tracks.write_brow_task(tmp_path, seed=77)

    run("brows", path, "--out", "out")

    made = sure_events(f"out/{path.stem}.csv")
    assert [label for label, *_ in made] == ["raise"] * 5
    assert [list(edges) for _, *edges in made] == [pytest.approx(list(span), abs=3) for span in raises]


def test_frowns_are_found_on_real_video_by_their_furrows(models_folder, shared):
    run("brows", shared / "data/videos/d3.mp4", "--out", "out")

    frowns = [range(first, last + 1) for label, first, last in sure_events("out/d3.csv") if label == "frown"]
    assert all(any(frame in frown for frown in frowns) for frame in (140, 250))


def test_an_earlier_result_is_replaced_until_someone_has_saved_it_in_elan():
    for method in ("paper", "fitted"):
        run("brows", "a.csv", "--out", "out", "--format", "eaf", "--method", method)
    corrected = Path("out/a.eaf").read_text().replace("1970-01-01T00:00:00Z", "2026-03-02T09:30:00+01:00")
    Path("out/a.eaf").write_text(corrected)

    result = run("brows", "a.csv", "--out", "out", "--format", "eaf", status=1)

    assert "may be someone’s work" in result.stderr
    assert Path("out/a.eaf").read_text() == corrected


def test_recordings_of_one_name_are_never_taken_for_one():
    Path("table.csv").write_text("video,start_s,end_s,label\nP1/a.mp4,1,2,raise\nP2/a.mp4,3,4,raise\n")
    Path("people.csv").write_text("file,participant\na,P1\n")
    Path("later").mkdir()
    Path("later/a.csv").write_text(Path("a.csv").read_text())
    refit = ("--refit", "gold.csv", "--participants", "people.csv", "--out", "out")

    assert (
        "differ only in their folders"
        in run("agreement", "intervals", "table.csv", "gold.csv", status=1).stderr
    )
    assert "shares its name" in run("brows", "a.csv", "later", *refit, status=1).stderr
