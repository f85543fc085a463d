import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.geometry import box_diagonal, nrmse_between_pct, nrmse_pct


@pytest.fixture
def reference():
    inner = np.random.default_rng(0).uniform((20, 20), (100, 140), (66, 2))
    return np.vstack([[0, 0], inner, [120, 160]])


@pytest.mark.parametrize(
    ("form", "expected"), [({}, 1.25), ({"average": "rms"}, 2.5), ({"size": "sqrt_area"}, 1.8042)]
)
def test_seventeen_points_moved_by_ten_pixels(reference, form, expected):
    moved = reference.copy()
    moved[1:18] += (6, 8)
    assert nrmse_pct(moved, reference, **form) == pytest.approx(expected, abs=5e-5)
    assert nrmse_between_pct(moved, reference, **form) == pytest.approx(expected, abs=5e-5)


def test_interocular_form_divides_by_the_outer_eye_corners(reference):
    reference[[36, 45]] = (30, 50), (80, 50)
    assert nrmse_pct(np.add(reference, (3, 4)), reference, size="interocular") == pytest.approx(10)


def test_raters_share_the_mean_of_their_diagonals(reference):
    distance = np.linalg.norm(reference, axis=1).mean()
    assert nrmse_between_pct(reference, 2 * reference) == pytest.approx(100 * distance / 300)
    assert nrmse_pct(2 * reference, reference) == pytest.approx(100 * distance / 200)


def test_a_point_that_either_did_not_place_is_left_out(reference):
    moved = reference.copy()
    moved[1:18] += (6, 8)
    moved[1] = reference[30] = np.nan
    assert nrmse_between_pct(moved, reference) == pytest.approx(100 * 16 * 10 / 66 / 200)


@pytest.mark.filterwarnings("error")
def test_faces_without_points_or_size_have_no_error(reference):
    faces = np.array([reference, reference * np.nan, reference * 0])
    assert box_diagonal(faces) == pytest.approx([200, np.nan, 0], nan_ok=True)
    assert nrmse_pct(faces, faces) == pytest.approx([0, np.nan, np.nan], nan_ok=True)


@given(st.integers(0, 1000), st.floats(0.01, 100), st.floats(-5000, 5000))
def test_error_ignores_scale_position_and_who_comes_first(seed, scale, shift):
    one, other = np.random.default_rng(seed).uniform(0, 200, (2, 3, 68, 2))
    moved = nrmse_between_pct(other * scale + shift, one * scale + shift)
    assert moved == pytest.approx(nrmse_between_pct(one, other))
