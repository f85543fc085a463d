import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.errors import BadInput
from annotator.core.geometry import nrmse_pct
from annotator.vision import weights
from annotator.vision.engines import catalog, fan, fan_onnx, shortcuts
from annotator.vision.engines.fan_crop import Crop, peaks
from annotator.vision.engines.interface import box_around
from fitting.faces import labelled_faces
from tests.support.engines import PORTRAIT_BOX, heatmap_cell_px, portrait, reference_fan, using_models


def assert_within_rounding(points, theirs, box):
    """The package is off by up to a quarter cell at the peak, and by as much and a pixel in going back."""
    assert np.abs(points - theirs).max() <= heatmap_cell_px(box) / 2 + 1
    assert np.abs((points - theirs).mean(axis=0)).max() <= heatmap_cell_px(box) / 4 + 0.5


def test_the_address_is_face_alignments():
    from face_alignment.api import models_urls

    assert models_urls["2DFAN-4"] == weights.FAN_URL


def test_agrees_with_face_alignment_in_batches_and_is_nearer_the_truth(fan_models_folder, shared):
    frames, truths = zip(*islice(labelled_faces(shared / "data/faces/fit"), 3), strict=True)
    boxes = [box_around(truth) for truth in truths]
    reference = reference_fan(fan_models_folder / "fan-standin.pth")

    empty, *faces = (
        catalog.load_engine("fan").lossless().locate([np.zeros_like(frames[0]), *frames], [None, *boxes])
    )

    assert empty is None
    for pixels, truth, box, face in zip(frames, truths, boxes, faces, strict=True):
        (theirs,) = reference.get_landmarks_from_image(pixels, [box])
        assert_within_rounding(face.points, theirs, box)
        assert nrmse_pct(face.points, truth) < nrmse_pct(theirs, truth)
        assert 0.3 < face.confidence.min() <= face.confidence.max() <= 1


def test_agrees_on_dense_weights_in_the_publishers_format_without_the_mesh(tmp_path):
    import torch
    from face_alignment.models import FAN

    torch.manual_seed(1)
    torch.save(FAN(4).state_dict(), tmp_path / "dense.pth.tar", _use_new_zipfile_serialization=False)
    box = (20.5, -10.25, 180.0, 170.0)

    with using_models(tmp_path):
        (face,) = catalog.load_engine("fan").locate([portrait()], [box])
        with pytest.raises(catalog.MissingWeights, match="mesh"):
            catalog.load_engine("fan").locate([portrait()])

    (theirs,) = reference_fan(tmp_path / "dense.pth.tar").get_landmarks_from_image(portrait(), [box])
    assert_within_rounding(face.points, theirs, box)


def test_finds_its_own_box_and_refuses_one_off_the_picture(fan_models_folder):
    engine = catalog.load_engine("fan")
    (face,) = engine.locate([portrait()])
    assert box_around(face.points) == pytest.approx(PORTRAIT_BOX, abs=8)
    with pytest.raises(BadInput, match="outside the picture"):
        engine.locate([portrait()], [(300, 0, 400, 100)])


def test_a_file_that_holds_more_than_tensors_is_not_run(tmp_path):
    import torch

    class Toucher:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    torch.save(Toucher(), tmp_path / "odd.pth")
    with pytest.raises(BadInput, match=r"odd\.pth is damaged or does not hold weights"):
        catalog.add_weights(tmp_path / "odd.pth")
    assert not (tmp_path / "touched").exists()


def bump(x, y, sigma=1.5):
    rows, columns = np.indices((64, 64))
    return np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2)).astype(np.float32)[None]


@given(st.floats(1, 62), st.floats(1, 62), st.floats(1, 3))
def test_a_gaussians_peak_is_found_between_cells(x, y, sigma):
    shares, _ = peaks(bump(x, y, sigma))
    assert shares[0] * 64 - 0.5 == pytest.approx([x, y], abs=1e-3)


def test_a_flat_map_has_a_finite_peak():
    assert np.isfinite(peaks(np.zeros((1, 64, 64), np.float32))[0]).all()


@pytest.mark.parametrize(
    "box", [(83.2, 85.1, 176.4, 176.9), (-20.5, 130.25, 90, 300), (100, 100, 131, 140.5)]
)
def test_the_crop_is_face_alignments_to_the_pixel(box):
    from face_alignment import utils

    x1, y1, x2, y2 = box
    centre = np.array([(x1 + x2) / 2, (y1 + y2) / 2 - (y2 - y1) * utils.CENTER_Y_OFFSET])
    theirs = utils.crop(portrait(), centre, (x2 - x1 + y2 - y1) / utils.REFERENCE_SCALE)
    assert np.array_equal(Crop.of(portrait(), box).pixels, theirs)


def test_every_stack_and_batch_norm_survives_conversion_and_it_is_done_once(tmp_path, monkeypatch):
    import torch
    from face_alignment.models import FAN

    from annotator.vision.engines import conversion
    from annotator.vision.engines.fan_torch import TorchFan

    torch.manual_seed(2)
    state = FAN(4).state_dict()
    for name, values in state.items():
        if values.ndim == 1:
            values.uniform_(*((0.5, 1.5) if name.endswith(("weight", "var")) else (-0.2, 0.2)))
    torch.save(state, tmp_path / "dense.pth")
    inputs = [Crop.of(portrait(), PORTRAIT_BOX).as_input()]
    fan_onnx.OnnxFan(tmp_path / "dense.pth", "abc")
    monkeypatch.delattr(conversion, "to_onnx")

    (ours,) = fan_onnx.OnnxFan(tmp_path / "dense.pth", "abc").run(inputs, quick=False)

    (theirs,) = TorchFan(tmp_path / "dense.pth", "cpu").run(inputs, quick=False)
    assert np.abs(ours - theirs).max() < 1e-3 * theirs.std()


def test_int8_is_used_after_it_has_passed_and_given_up_when_it_strays(shared, tmp_path, monkeypatch):
    few = {"FIRST_TRIALS": 2, "TRIAL_EVERY_FACES": 3, "CALIBRATION_FACES": 2, "CALIBRATE_AFTER_FACES": 2}
    for name, value in few.items():
        monkeypatch.setattr(fan, name, value)
    monkeypatch.setattr(shortcuts, "FIRST_TRIALS", 2)
    (tmp_path / "fan.pth").symlink_to(shared / "models/fan-standin.pth")
    engine = catalog.load_tuned("fan", tmp_path / "fan.pth", name="fan")
    frames, truths = zip(*islice(labelled_faces(shared / "data/faces/fit"), 7), strict=True)
    boxes = [box_around(truth) for truth in truths]
    study = engine.for_study("one")

    faces = study.locate(frames, boxes)

    assert [face.method.partition(",")[0] for face in faces] == ["full"] * 4 + ["int8"] * 3
    (full,) = engine.lossless().locate(frames[-1:], boxes[-1:])
    assert 0 < nrmse_pct(faces[-1].points, full.points) < 0.5
    assert engine.for_study("another").locate(frames[:1], boxes[:1])[0].method == "full"

    working = engine.network._quick
    engine.network._quick = lambda crops: np.roll(working(crops), 3, axis=2)
    assert not any("int8" in face.method for face in study.locate(frames[:3], boxes[:3]))


def trials(alone_pct, with_mirror_pct):
    """Face n is the n-th least sure."""
    return [shortcuts.Trial(True, at, alone, with_mirror_pct) for at, alone in enumerate(alone_pct)]


@pytest.mark.parametrize(
    ("tried", "way"),
    [
        (trials([0.2] * 16, 0.1), shortcuts.Way(True, 0)),
        (trials([0.2] * 15, 0.1), shortcuts.FULL),
        (trials([2, 2] + [0.25] * 14, 0.1), shortcuts.Way(True, 2)),
        (trials([9] * 16, 0.29), shortcuts.Way(True, np.inf)),
        (trials([0.31] * 16, 0.31), shortcuts.FULL),
        (trials([np.inf] * 16, np.inf), shortcuts.FULL),
    ],
)
def test_the_cheapest_way_within_the_tolerance_is_chosen(tried, way):
    assert shortcuts.quickest_way(tried) == way


def test_onnx_runtime_is_told_not_to_report_before_it_loads():
    script = """
import os, sys
def watch(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.addaudithook(watch)
from annotator.vision.engines import catalog
catalog.load_engine("slim")
print("torch" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "False"]
