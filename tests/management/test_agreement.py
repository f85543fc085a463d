import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner

from annotator.actions.exports import write_export
from annotator.formats.pts import pts_text
from annotator.reports.agreement import compute_agreement
from annotator.reports.release.choices import Choices
from benchmarks.simulated_study import simulated_study
from tests.support.server import ROOT
from tests.support.studies import admin_of, assign, rating_answer, submit
from webapp.cli import main

SCORES = "item,rater,score\na,x,1\nb,x,2\nc,x,5\nd,x,5\na,y,1\nb,y,5\nc,y,5\nd,y,2\n"
FACE = np.linspace((0, 0), (120, 160), 68)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")


def run(*words):
    return CliRunner().invoke(main, ["agreement", *words], catch_exceptions=False)


def figures(*words):
    result = run(*words, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_ratings_from_a_table():
    result = figures("ratings", write("scores.csv", SCORES))
    assert (result["n"], result["kappa_linear"]) == (4, pytest.approx(0.2))
    assert result["kappa_quadratic"] == pytest.approx(0.294, abs=5e-4)
    assert "5 participants" in result["reasons"]["kappa_linear"]
    text = run("ratings", "scores.csv").stdout
    assert "0.29" in text
    assert "x in rows, y in columns" in text


@pytest.mark.parametrize(
    ("old", "new"), [("b,y", "B,Y"), ("b,y", "b,y."), ("b,y", "b\0,ｙ"), ("y,5", "y,5.0")]
)
def test_a_label_or_score_typed_another_way_changes_nothing(old, new):
    assert figures("ratings", write("a.csv", SCORES.replace(old, new))) == figures(
        "ratings", write("b.csv", SCORES)
    )


@pytest.mark.parametrize(
    "table",
    [
        "item,visit,x,Y\na,1,1,1\nb,1,2,5\nc,2,5,5\nd,2,5,2\ne,2,NA,3\nMean,,3.25,3.2\n",
        "Scores of May\nx;y\n1;1\n2;5\n5;5\n5,0;2\n",
    ],
)
def test_ratings_from_a_table_with_a_column_for_each_rater(table):
    assert "--rater" in run("ratings", write("wide.csv", table)).stderr
    result = figures("ratings", "wide.csv", "--rater", "x", "--rater", "y")
    assert (result["n"], result["kappa_linear"]) == (4, pytest.approx(0.2))
    assert "wide.csv: found no column headed z" in run("ratings", "wide.csv", "--rater=x", "--rater=z").stderr


@pytest.mark.parametrize(
    ("other", "note"),
    [
        ("start,end,label\n1,1.6,raise\n1.5,2,raise\n", "joined to it: 1."),
        ("start,end,label\n1000,2000,raise\n", "start_ms"),
        ("start_s,end_s,start_frame,end_frame,label\n1,2,15,29,raise\n", "30 and 15 frames a second"),
    ],
)
def test_intervals_that_are_not_taken_as_they_were_meant_are_explained(other, note):
    write("a.csv", "start_s,end_s,start_frame,end_frame,label\n1,2,30,59,raise\n")
    assert note in run("intervals", "a.csv", write("b.csv", other)).stdout
    assert note not in run("intervals", "a.csv", "a.csv").stdout


def test_constant_scores_and_a_single_rater_are_explained():
    constant = figures("ratings", write("a.csv", "item,rater,score\na,x,3\na,y,3\nb,x,3\nb,y,3\n"))
    assert (constant["kappa_linear"], constant["exact_pct"]) == (None, 100)
    alone = run("ratings", write("b.csv", "item,rater,score\na,x,3\nb,x,4\n"))
    assert alone.exit_code == 0
    assert "Agreement needs a second rater." in alone.stdout


def test_another_scale_is_an_option():
    write("scores.csv", SCORES.replace(",5", ",6").replace(",1", ",0"))
    assert "row 2: 0 is not a whole score from 1 to 5" in run("ratings", "scores.csv").stderr
    assert np.shape(figures("ratings", "scores.csv", "--scale", "0-6")["table"]) == (7, 7)
    assert "--scale 6-1" in run("ratings", "scores.csv", "--scale", "6-1").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SCORES + "a,x,2\n", "row 10: 'x' already scored 'a' in row 2"),
        (SCORES + "e,x,2.5\n", "row 10: 2.5 is not a whole score"),
        (SCORES + "e,,2\n", "row 10: has a score but no rater"),
        ("item,rater,score\n", "has no scores"),
        ("item,score\na,1\n", "no column headed rater"),
        ("item,rater,score,round\na,x,1,third\n", "row 2: round is 'third'"),
        ("item,rater,score,participant\na,x,1,P1\na,y,1,P2\n", "row 3: 'a' has the participant 'P2' here"),
        ("item,rater,score,participant,group\na,x,1,P1,HC\nb,x,1,P1,PS\n", "row 3: 'P1' has the group 'PS'"),
        ("item,rater,score\n" + "".join(f"a,{n},1\n" for n in range(101)), "more than 100 raters"),
    ],
    ids=range(9),
)
def test_a_bad_table_gives_one_line_with_file_and_cause(text, cause):
    result = run("ratings", write("scores.csv", text), "--json")
    [line] = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert "scores.csv" in line
    assert cause in line


def test_a_bad_table_does_not_stop_the_others():
    result = run("ratings", "missing.csv", write("scores.csv", SCORES), "--json")
    assert (result.exit_code, json.loads(result.stdout)["n"]) == (1, 4)
    assert result.stderr == "Error: missing.csv: no such file.\n"


def test_neuroface_sheets_give_the_groups_and_report_wrong_totals():
    aspects = ("Symmetry", "ROM", "Speed", "Variability", "Fatigue", "Tot")
    for group, base in (("HC", 1), ("ALS", 3)):
        workbook = openpyxl.Workbook()
        one, other = ([f"{aspect} (SLP{rater})" for aspect in aspects] for rater in (1, 2))
        workbook.active.append(["File Name", "Subject ID", *one, None, *other])
        for video in range(10):
            scores = [base + video % 2] * 5
            stated = sum(scores) + (group == "ALS" and video == 4)
            names = [f"{group}{video}_color.avi", f"{group}{video // 2}"]
            workbook.active.append([*names, *scores, stated, None, *scores, sum(scores)])
        workbook.save(f"SLP_Assessment_{group}.xlsx")

    result = figures("ratings", "SLP_Assessment_HC.xlsx", "SLP_Assessment_ALS.xlsx")
    assert (result["aspect"], result["n"], result["participants"], result["kappa_linear"]) == (
        "total",
        20,
        10,
        1,
    )
    assert result["notes"] == [
        "SLP_Assessment_ALS.xlsx, row 6: SLP1's total is 16, but the scores add up to 15."
    ]
    groups = result["aspects"][1]["comparison"]["groups"]
    assert [(row["group"], row["mean"]["value"]) for row in groups] == [("HC", 1.5), ("ALS", 3.5)]


def test_an_exported_study_gives_the_figures_of_its_page(db):
    study = simulated_study(15, 45, 1)
    rater, recordings = study.members.filter(is_clinician=True).first(), list(study.recordings.all())
    submit(assign(rater, recordings[0], "calibration"))
    partial = rating_answer(
        {"symmetry": 1, "rom": 2, "speed": 3, "variability": 4}, cannot_rate={"fatigue": "Short"}
    )
    submit(rater.assignments.get(recording=recordings[1], round="first"), partial)
    study.assignments.filter(kind="landmarks").delete()
    write_export(study, Path("set.zip"), Choices())
    zipfile.ZipFile("set.zip").extract("not_gold/ratings.csv")

    result = figures("ratings", "not_gold/ratings.csv")
    assert result["aspects"] == compute_agreement(admin_of(study))["ratings"]["aspects"]
    assert (result["n"], result["left_out"]) == (43, {"calibration_items": 1, "cannot_rate": 1})


@pytest.fixture
def folders():
    for number in range(6):
        write(f"a/video/{number}.pts", pts_text(FACE))
        write(f"b/video/{number}.PTS", pts_text(np.add(FACE, (2 * number, 0))))


def test_landmarks_are_paired_by_name(folders):
    write("a/extra.pts", pts_text(FACE))
    write("a/video/._0.pts", "not a face")
    result = figures("landmarks", "a", "b")
    assert (result["n"], result["mean_nrmse_pct"]) == (6, pytest.approx(2.5))
    assert (result["only_in_a"], result["worst"][0]["name"]) == (["extra.pts"], "video/5.pts")
    assert "2.50" in run("landmarks", "a", "b").stdout


def test_a_table_names_the_frames_participants(folders):
    write("frames.csv", "File;Participant;Group\n" + "".join(f"{n}.png;P{n // 2};HC\n" for n in range(6)))
    result = figures("landmarks", "a", "b", "--frames", "frames.csv")
    assert (result["participants"], result["intervals"]["mean_nrmse_pct"]) == (3, None)
    assert [(row["name"], row["n"]) for row in result["groups"]] == [("HC", 6)]


def test_a_bad_pts_file_costs_only_its_own_pair(folders):
    write("a/video/5.pts", "version: 1\n{\n1 2\n}")
    result = run("landmarks", "a", "b", "--json")
    assert (result.exit_code, json.loads(result.stdout)["mean_nrmse_pct"]) == (1, pytest.approx(2))
    assert result.stderr == f"Error: {Path('a/video/5.pts')}: should have 68 points, but has 1.\n"


@pytest.mark.parametrize(("other", "cause"), [("none", "not a folder"), ("b/video", "same name in both")])
def test_folders_that_cannot_be_compared_are_refused(folders, other, cause):
    result = run("landmarks", "a", other)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_the_command_loads_no_database_or_heavy_library(tmp_path):
    words = ["agreement", "ratings", str(tmp_path / write("scores.csv", SCORES))]
    script = f"import sys, webapp.cli; webapp.cli.main({words}, standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], cwd=ROOT).decode().split()
    assert "annotator.core.rating_summary" in loaded
    assert not {"django", "pandas", "matplotlib", "scipy.stats"} & set(loaded)
