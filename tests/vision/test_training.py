import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from annotator.core.geometry import nrmse_pct
from annotator.formats.pts import pts_text, read_pts
from annotator.vision.engines import catalog
from annotator.vision.weights import SLIM_FILE
from tests.support.engines import PORTRAIT_BOX, portrait, reference_fan
from webapp.cli import main


@pytest.fixture
def points():
    """The portrait's, with two that could not be placed."""
    placed = catalog.load_engine("slim").locate([portrait()], [PORTRAIT_BOX])[0].points
    placed[[3, 37]] = np.nan
    return placed


@pytest.fixture
def run(tmp_path, monkeypatch, points):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    Image.fromarray(portrait()).save("in/a.png")
    (tmp_path / "in/a.pts").write_text(pts_text(points + np.array([0, 2])))
    (tmp_path / "boxes.csv").write_text("file,x1,y1,x2,y2\na.png," + ",".join(map(str, PORTRAIT_BOX)))
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("start", [None, SLIM_FILE])
def test_a_run_that_is_cut_off_ends_with_the_same_weights(start, points, tmp_path, monkeypatch):
    from annotator.vision.training import loop
    from annotator.vision.training.learners import learner_for

    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    learner = learner_for("slim", start)
    lessons, shares = [learner.lesson(portrait(), points)] * 2, []

    def trained(name, report=lambda share, _: shares.append(share)):
        course = learner.course(lessons)
        assert np.isfinite(loop.train(course, 4, tmp_path / name, report)).all()
        learner.write(course.network, tmp_path / "out.onnx")
        return (tmp_path / "out.onnx").read_bytes()

    with pytest.raises(ZeroDivisionError):
        trained("cut", lambda share, _: 1 / (share - 0.5))

    assert trained("cut") == trained("whole") != SLIM_FILE.read_bytes()
    assert shares[0] == 0.5


def test_slim_learns_a_labs_own_way_from_photos_and_the_command_uses_the_result(run, points, tmp_path):
    assert "about" in run("train photos in --out own.onnx --epochs 40").stdout
    assert run("landmarks in --out out --weights own.onnx --boxes boxes.csv").exit_code == 0

    wanted = points + np.array([0, 2])
    assert nrmse_pct(read_pts(tmp_path / "out/a.pts"), wanted) < 0.7 * nrmse_pct(points, wanted)
    assert not list(tmp_path.glob(".*"))


def test_fan_changes_in_its_last_stack_only_and_face_alignment_loads_it(run, tmp_path, monkeypatch):
    import torch
    from face_alignment.models import FAN

    from annotator.vision.training import fan_course

    torch.manual_seed(3)
    start = FAN(4).state_dict()
    (tmp_path / "models").mkdir()
    torch.save(start, tmp_path / "models/dense.pth")
    monkeypatch.setenv("FACEGOLD_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(fan_course, "BATCH_FACES", 1)

    assert run("train photos in --start fan --out own.pth --epochs 2").exit_code == 0

    tuned = reference_fan(tmp_path / "own.pth").face_alignment_net.state_dict()
    changed = {name.partition(".")[0] for name in start if not torch.equal(start[name], tuned[name])}
    assert changed == {"m3", "top_m_3", "conv_last3", "bn_end3", "l3"}


def test_fans_recipe_is_the_papers(points):
    import torch
    from face_alignment.models import FAN

    from annotator.vision.engines.fan_crop import Crop
    from annotator.vision.engines.interface import box_around
    from annotator.vision.training import fan_course

    network = FAN(4).eval()
    lesson = fan_course.frozen_features(network, portrait(), points)
    course = fan_course.fan_course([lesson], network)

    (optimiser,) = course.optimisers
    assert (type(optimiser), optimiser.defaults["lr"]) == (torch.optim.RMSprop, 1e-5)
    assert [course.rate(epoch, 50) for epoch in (0, 9.9, 10, 49)] == [1, 1, 0.5, 1 / 16]
    crop = Crop.of(portrait(), box_around(points))
    with torch.no_grad():
        whole = network(torch.from_numpy(crop.as_input()[None]))[-1]
        from_cache = course.network(torch.from_numpy(lesson[0][None]).float().permute(0, 3, 1, 2))
    assert (whole - from_cache).abs().max() < 0.01 * whole.std()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in --out own.pth", "ends in .onnx"),
        ("nowhere --out own.onnx", "no such file"),
        ("in bare.png --out own.onnx", "no bare.pts beside it"),
        ("in --start fan --out own.pth", "fan engine has no weights"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, tmp_path, line, cause):
    Image.fromarray(portrait()).save("bare.png")
    result = run(f"train photos {line}")
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert not list(tmp_path.glob("own.*"))
