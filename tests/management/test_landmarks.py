import csv
import shutil

import av
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from annotator.core.geometry import nrmse_pct
from annotator.formats.pts import read_pts
from annotator.vision.engines.catalog import load_engine
from annotator.vision.engines.interface import box_around
from tests.support.engines import PORTRAIT_BOX, portrait
from webapp.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(
        main, ["landmarks", *arguments, "--out", "out"], catch_exceptions=False
    )


def write_photo(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def write_video(path, has_face, quarters=0):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 10, width=256, height=256)
        for shown in has_face:
            pixels = np.ascontiguousarray(np.rot90(portrait(), quarters)) * np.uint8(shown)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())


def assert_face_gap_face(path):
    header, *rows = csv.reader(path.read_text().splitlines())
    assert header[:5] + header[-1:] == ["frame", "time_s", "confidence", "x0", "y0", "y67"]
    assert [(int(row[0]), float(row[1])) for row in rows] == [(0, 0), (1, 0.1), (2, 0.2)]
    assert rows[1][2:] == ["0.000"] + [""] * 136
    assert box_around(np.array(rows[2][3:], float).reshape(68, 2)) == pytest.approx(PORTRAIT_BOX, abs=8)


def test_a_folder_of_photos_and_videos(models_folder, run, tmp_path):
    write_photo(tmp_path / "in/a.png", portrait())
    write_video(tmp_path / "in/b.mp4", [True, False, True])
    (tmp_path / "in/notes.txt").write_text("not media")
    (tmp_path / "in/._a.png").write_text("left by macOS")

    result = run("in", "in/a.png")

    assert (result.exit_code, result.stderr) == (0, "")
    assert "Engine: slim" in result.stdout
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["a.pts", "b.csv"]
    assert read_pts(tmp_path / "out/a.pts") == pytest.approx(
        load_engine("slim").locate([portrait()])[0].points, abs=1e-3
    )
    assert_face_gap_face(tmp_path / "out/b.csv")


def test_a_face_on_its_side_or_upside_down_gets_the_same_points(models_folder, run, tmp_path):
    tall = np.pad(portrait(), ((0, 64), (0, 0), (0, 0)), "edge")
    for quarters in range(4):
        write_photo(tmp_path / f"in/{quarters}.png", np.rot90(tall, quarters))
    write_video(tmp_path / "in/inverted.mp4", [True], quarters=2)

    assert run("in").exit_code == 0

    x, y = (upright := read_pts(tmp_path / "out/0.pts")).T
    for quarters, expected in enumerate([(y, 255 - x), (255 - x, 319 - y), (319 - y, x)], 1):
        assert nrmse_pct(read_pts(tmp_path / f"out/{quarters}.pts"), np.column_stack(expected)) < 0.3
    row = np.loadtxt(tmp_path / "out/inverted.csv", delimiter=",", skiprows=1)
    assert nrmse_pct(255 - row[3:].reshape(68, 2), upright) < 1


def test_a_file_in_the_way_of_the_results_is_named(models_folder, run, tmp_path):
    write_photo(tmp_path / "a.png", portrait())
    (tmp_path / "out").write_text("")
    assert run("a.png").stderr == "Error: out: a file of that name is in the way.\n"


def test_fan_is_the_default_and_other_weights_are_not_passed_off_as_the_published(
    fan_models_folder, run, tmp_path
):
    write_video(tmp_path / "b.mp4", [True, False, True])
    result = run("b.mp4")
    assert "Engine: fan" in result.stdout
    assert "not the published" in result.stdout
    assert_face_gap_face(tmp_path / "out/b.csv")


def test_fan_with_a_box_needs_no_mesh(shared, run, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    shutil.copy(shared / "models/fan-standin.pth", tmp_path / "models")
    monkeypatch.setenv("FACEGOLD_MODELS", str(tmp_path / "models"))
    write_video(tmp_path / "b.mp4", [True, False, True])
    (tmp_path / "boxes.csv").write_text("file,x1,y1,x2,y2\nb.mp4,83,85,176,176")

    assert run("b.mp4", "--boxes", "boxes.csv").exit_code == 0
    assert_face_gap_face(tmp_path / "out/b.csv")


def test_namesakes_get_their_own_files_and_boxes(models_folder, run, tmp_path):
    for name in ("in/1/a.png", "in/2/A.png", "in/3/a.png", "in/4/a-2.png"):
        write_photo(tmp_path / name, np.hstack([portrait()] * 2))
    (tmp_path / "boxes.csv").write_text("file,x1,y1,x2,y2\n1/a.png,83,85,176,176\n3/a.png,339,85,432,176")

    result = run("in", "--boxes", "boxes.csv")

    noses = {file.name: read_pts(file)[30, 0] for file in (tmp_path / "out").iterdir()}
    assert set(noses) == {"a.pts", "A-3.pts", "a-4.pts", "a-2.pts"}
    assert noses["a.pts"] < 256 < noses["a-4.pts"]
    assert "a-4.pts" in result.stderr
    assert "A.png: has no row" in result.stderr


def test_each_bad_file_gets_a_line_and_the_good_one_is_done(models_folder, run, tmp_path):
    write_photo(tmp_path / "good.png", portrait())
    write_photo(tmp_path / "wall.png", portrait() * 0)
    (tmp_path / "broken.mp4").write_text("not a video")

    result = run("absent.png", "wall.png", "broken.mp4", "good.png")

    assert result.exit_code == 1
    absent, wall, broken = result.stderr.splitlines()
    assert "absent.png: no such file" in absent
    assert "wall.png: no face" in wall
    assert "broken.mp4: " in broken
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["good.pts"]


def test_without_weights_one_line_says_how_to_supply_them(run, tmp_path):
    write_photo(tmp_path / "a.png", portrait())
    result = run("a.png", "--engine", "fan")
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1
    assert "facegold models add" in line
    assert not (tmp_path / "out").exists()


def test_labels_beside_a_photo_are_not_replaced(run, tmp_path):
    write_photo(tmp_path / "out/a.png", portrait())
    boxes = tmp_path / "boxes.csv"
    boxes.write_text(f"file,x1,y1,x2,y2\na.png,{','.join(map(str, PORTRAIT_BOX))}\n")
    (tmp_path / "out/a.pts").write_text("someone's points")

    result = run("out", "--engine", "slim", "--boxes", str(boxes))

    assert (result.exit_code, "may be someone’s work" in result.stderr) == (1, True)
    assert (tmp_path / "out/a.pts").read_text() == "someone's points"
