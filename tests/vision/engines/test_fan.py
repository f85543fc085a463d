from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.errors import BadInput
from annotator.core.geometry import nrmse_pct
from annotator.vision import weights
from annotator.vision.engines import catalog
from annotator.vision.engines.interface import box_around
from fitting.faces import labelled_faces
from tests.support.engines import PORTRAIT_BOX, heatmap_cell_px, portrait, reference_fan, using_models


@pytest.fixture(scope="module")
def fan():
    """Imported late, so that collecting the tests does not wait for torch."""
    from annotator.vision.engines import fan

    return fan


def assert_within_rounding(points, theirs, box):
    """The package is off by up to a quarter cell at the peak, and by as much and a pixel in going back."""
    assert np.abs(points - theirs).max() <= heatmap_cell_px(box) / 2 + 1
    assert np.abs((points - theirs).mean(axis=0)).max() <= heatmap_cell_px(box) / 4 + 0.5


def test_the_address_is_face_alignments():
    from face_alignment.api import models_urls

    assert models_urls["2DFAN-4"] == weights.FAN_URL


def test_agrees_with_face_alignment_in_batches_and_is_nearer_the_truth(
    fan, fan_models_folder, shared, monkeypatch
):
    monkeypatch.setitem(fan.BATCH_FACES, "cpu", 2)
    frames, truths = zip(*islice(labelled_faces(shared / "data/faces/fit"), 3), strict=True)
    boxes = [box_around(truth) for truth in truths]
    reference = reference_fan(fan_models_folder / "fan-standin.pth")

    empty, *faces = catalog.load_engine("fan").locate([np.zeros_like(frames[0]), *frames], [None, *boxes])

    assert empty is None
    for pixels, truth, box, face in zip(frames, truths, boxes, faces, strict=True):
        (theirs,) = reference.get_landmarks_from_image(pixels, [box])
        assert_within_rounding(face.points, theirs, box)
        assert nrmse_pct(face.points, truth) < nrmse_pct(theirs, truth)
        assert 0.3 < face.confidence.min() <= face.confidence.max() <= 1


def test_agrees_on_dense_weights_in_the_publishers_format_without_the_mesh(fan, tmp_path):
    import torch

    torch.manual_seed(1)
    torch.save(fan.FAN(4).state_dict(), tmp_path / "dense.pth.tar", _use_new_zipfile_serialization=False)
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


def test_a_file_that_holds_more_than_tensors_is_not_run(fan, tmp_path):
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
def test_a_gaussians_peak_is_found_between_cells(fan, x, y, sigma):
    shares, _ = fan.peaks(bump(x, y, sigma))
    assert shares[0] * 64 - 0.5 == pytest.approx([x, y], abs=1e-3)
    assert not fan.has_close_call(bump(x, y, sigma))


def test_a_second_peak_is_a_close_call_and_a_flat_map_has_a_finite_peak(fan):
    assert fan.has_close_call(bump(10, 10) + 0.99 * bump(10, 30))
    assert np.isfinite(fan.peaks(np.zeros((1, 64, 64), np.float32))[0]).all()
