from itertools import islice

import cv2
import numpy as np
import pytest

from annotator.core.errors import BadInput
from annotator.core.geometry import box_diagonal, nrmse_pct
from annotator.vision.engines import catalog
from annotator.vision.engines.interface import box_around
from annotator.vision.training import augmenting, distortions
from annotator.vision.weights import SLIM_FILE
from fitting.faces import labelled_faces
from tests.support.engines import PORTRAIT_BOX, portrait


@pytest.fixture
def slim():
    return catalog.load_engine("slim")


def test_it_is_small_needs_no_download_and_is_accurate(slim, shared):
    frames, truths = zip(*islice(labelled_faces(shared / "data/faces/check"), 30), strict=True)
    faces = slim.locate(frames, [box_around(truth) for truth in truths])
    assert SLIM_FILE.stat().st_size <= 2_000_000
    assert nrmse_pct([face.points for face in faces], truths).mean() < 1.45


@pytest.mark.parametrize(("degrees", "scale"), [(0, 1), (25, 1), (-20, 6), (0, 0.6)])
def test_a_turned_or_scaled_picture_and_a_sloppy_box_give_the_same_points(slim, degrees, scale):
    (upright,) = slim.locate([portrait()], [PORTRAIT_BOX])
    affine = cv2.getRotationMatrix2D((130, 130), degrees, 1) * scale
    expected = upright.points @ affine[:, :2].T + affine[:, 2]
    box = np.add(box_around(expected), np.array([-8, -12, 2, 3]) * scale)

    (face,) = slim.locate([cv2.warpAffine(portrait(), affine, (round(256 * scale),) * 2)], [tuple(box)])

    assert nrmse_pct(face.points, expected) < 0.7


def test_it_follows_a_droop_and_a_wink_on_one_side_only(slim):
    (rest,) = slim.locate([portrait()], [PORTRAIT_BOX])
    shift = np.array([0, 0.035 * box_diagonal(rest.points)])
    pixels, _ = distortions.pulled(portrait(), rest.points, 48, shift)
    pixels, _ = distortions.with_eye_shut(pixels, rest.points, 0, 0.95)

    (face,) = slim.locate([pixels], [PORTRAIT_BOX])

    own, other = (face.points - rest.points)[[48, 54], 1] / shift[1]
    assert own > 0.7
    assert abs(other) < 0.15
    shut, still_open = (face.points[[41, 47], 1] - face.points[[37, 43], 1]) / (
        rest.points[[41, 47], 1] - rest.points[[37, 43], 1]
    )
    assert shut < 0.6 < 0.8 < still_open


def test_a_box_without_a_face_has_little_confidence(slim):
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    *empty, face = slim.locate([noise, 0 * noise, portrait()], [PORTRAIT_BOX] * 3)
    assert max(one.confidence.mean() for one in empty) < 0.3 < face.confidence.mean()


def test_other_files_are_not_taken_for_its_weights(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(SLIM_FILE.read_bytes()[:100_000])
    with pytest.raises(BadInput, match=r"cut\.onnx is damaged"):
        catalog.load_tuned("slim", tmp_path / "cut.onnx", name="slim")


def test_the_points_of_a_variant_stay_on_what_they_mark(slim, monkeypatch):
    monkeypatch.setattr(augmenting, "_covered", lambda crop, *_: crop)
    monkeypatch.setattr(augmenting, "_relit", lambda crop, _: crop)
    (face,) = slim.locate([portrait()], [PORTRAIT_BOX])
    cut, points = augmenting.cut_out(portrait(), face.points)
    rows, columns = np.indices(cut.shape[:2])
    spot = 255 * np.exp(-((columns - points[30, 0]) ** 2 + (rows - points[30, 1]) ** 2) / 8)

    for seed in range(60):
        crop, moved = augmenting.variant(
            np.dstack([spot.astype(np.uint8)] * 3), points, np.random.default_rng(seed)
        )
        moments = cv2.moments(crop[..., 0])
        assert (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]) == pytest.approx(
            moved[30], abs=0.5
        )


def test_an_eye_outside_the_picture_can_be_shut(slim):
    (face,) = slim.locate([portrait()], [PORTRAIT_BOX])
    pixels, _ = distortions.with_eye_shut(portrait(), face.points - (200, 0), 0, 0.9)
    assert np.array_equal(pixels, portrait())
