import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.scheme import MIRROR
from annotator.vision.engines.interface import box_around
from annotator.vision.mean_shape import default_box, mean_shape_in


@given(st.integers(16, 8000), st.integers(16, 8000))
def test_the_mean_shape_is_symmetric_and_fills_a_box_inside_the_picture(width, height):
    box = default_box(width, height)
    points = mean_shape_in(box)

    assert box_around(points) == pytest.approx(box)
    assert (points > 0).all()
    assert (points < (width - 1, height - 1)).all()
    assert points[list(MIRROR)] * (-1, 1) + (width - 1, 0) == pytest.approx(points, abs=0.05)
    assert points[19, 0] < points[24, 0], "the right brow is on the picture's left"
