import cv2
import numpy as np
import pytest

from annotator.core.geometry import nrmse_pct
from annotator.formats.pts import read_pts
from annotator.vision.engines import catalog
from annotator.vision.engines.interface import box_around
from tests.support.engines import PORTRAIT_BOX, portrait


@pytest.fixture
def ert():
    if not catalog.is_installed("ert"):
        pytest.skip("needs dlib, and Debian's libdlib-data")
    return catalog.load_engine("ert")


def test_it_is_close_on_real_faces_from_the_true_box(ert, shared):
    files = sorted((shared / "data" / "faces" / "check").glob("*.pts"))[::6]
    truth = [read_pts(file) for file in files]
    pictures = [cv2.imread(file.with_suffix(".jpg"))[..., ::-1] for file in files]

    faces = ert.locate(pictures, [box_around(face) for face in truth])

    assert np.mean(nrmse_pct([face.points for face in faces], truth)) < 2.2


def test_without_a_box_it_finds_the_face_or_says_that_there_is_none(ert):
    found, boxed, blank = ert.locate([portrait(), portrait(), 0 * portrait()], [None, PORTRAIT_BOX, None])

    assert nrmse_pct(found.points, boxed.points) < 2
    assert blank is None
