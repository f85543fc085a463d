"""The average face, for annotation that must not start from an engine. fitting/mean_shape.py fits it."""

from functools import cache
from pathlib import Path

import numpy as np

from annotator.core.geometry import Floats
from annotator.vision.engines.interface import Box

FILE = Path(__file__).with_name("mean_shape.txt")


@cache
def _unit_shape() -> Floats:
    return np.loadtxt(FILE)


def mean_shape_in(box: Box) -> Floats:
    """(68, 2): a symmetric face that fills the box."""
    x1, y1, x2, y2 = box
    return _unit_shape() * (x2 - x1, y2 - y1) + (x1, y1)


def default_box(width: int, height: int) -> Box:
    """Where a face usually is in a picture of one person."""
    x, y, reach = (width - 1) / 2, (height - 1) / 2, min(width, height) / 4
    return x - reach, y - reach, x + reach, y + reach
