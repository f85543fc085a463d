import math
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.geometry import box_diagonal, nrmse_pct, point_errors_pct
from annotator.vision.engines.catalog import load_engine
from annotator.vision.engines.interface import box_around
from annotator.vision.engines.window import Window
from annotator.vision.training.distortions import pulled
from fitting.faces import labelled_faces
from tests.support.engines import PORTRAIT_BOX, portrait


@pytest.fixture
def engine(models_folder):
    return load_engine("mesh")


def test_accuracy_and_confidence_on_unseen_faces(engine, shared):
    errors, confidences = [], []
    for pixels, truth in labelled_faces(shared / "data/faces/check"):
        (face,) = engine.locate([pixels], [box_around(truth)])
        errors.append(point_errors_pct(face.points, truth))
        confidences.append(face.confidence)
    errors, confidences = np.array(errors), np.array(confidences)

    assert errors.mean() <= 1.6
    assert confidences.mean() == pytest.approx((errors < 2).mean(), abs=0.08)
    assert np.take_along_axis(errors, confidences.argsort(axis=1)[:, :5], axis=1).mean() > 1.5 * errors.mean()


@pytest.mark.parametrize(
    ("degrees", "scale", "size"),
    [
        (50, 1, (640, 480)),
        (90, 1, (640, 480)),
        (180, 1, (640, 480)),
        (0, 0.6, (1920, 1080)),
        (-20, 12, (4000, 3000)),
    ],
    ids=["rolled", "lying", "upside down", "small", "huge"],
)
def test_points_go_with_the_face(engine, degrees, scale, size):
    (upright,) = engine.locate([portrait()])
    affine = cv2.getRotationMatrix2D((128, 128), degrees, scale)
    affine[:, 2] += np.array(size) * 0.6 - 128
    pixels = cv2.warpAffine(portrait(), affine, size)
    expected = upright.points @ affine[:, :2].T + affine[:, 2]

    assert box_around(upright.points) == pytest.approx(PORTRAIT_BOX, abs=8)
    for face in engine.locate([pixels, pixels], [None, box_around(expected)]):
        assert nrmse_pct(face.points, expected) < 0.8


def test_the_larger_face_is_the_main_one_unless_a_box_says_otherwise(engine):
    pixels = np.hstack([portrait(), cv2.resize(portrait()[40:210, 40:210], (256, 256))])
    main, boxed = engine.locate([pixels, pixels], [None, PORTRAIT_BOX])
    assert boxed.points[:, 0].max() < 256 < main.points[:, 0].min()


def test_no_face_is_none_and_a_box_without_one_has_no_confidence(engine):
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    unboxed, boxed = engine.locate([noise, noise], [None, PORTRAIT_BOX])
    assert unboxed is None
    assert boxed.confidence.max() < 0.3


@pytest.mark.parametrize(("point", "opposite", "drop"), [(48, 54, 0.035), (54, 48, -0.035), (19, 24, -0.03)])
def test_one_side_moves_without_the_other(engine, shared, point, opposite, drop):
    shares = []
    for pixels, truth in islice(labelled_faces(shared / "data/faces/check"), 12):
        shift = np.array([0, drop * box_diagonal(truth)])
        before, after = engine.locate(
            [pixels, pulled(pixels, truth, point, shift)[0]], [box_around(truth)] * 2
        )
        shares.append((after.points - before.points)[[point, opposite], 1] / shift[1])
    own, other = np.mean(shares, axis=0)
    assert own > 0.75
    assert abs(other) < 0.1


@given(st.floats(-30, 30), st.floats(-30, 30), st.floats(150, 600), st.floats(-math.pi, math.pi))
def test_a_window_shows_a_spot_where_its_map_says(x, y, side, roll):
    along = np.exp(-((np.arange(500) - 250.0) ** 2) / 200)
    spot = (255 * np.outer(along, along)).astype(np.uint8)[..., None].repeat(3, axis=2)
    window = Window(250 + x, 250 + y, side, roll)

    moments = cv2.moments(window.cut(spot, 96)[..., 0])

    centre = window.to_picture(96) @ (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"], 1)
    assert centre == pytest.approx([250, 250], abs=0.15)
