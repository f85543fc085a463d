"""Lids and lips can meet, but never pass each other."""

import numpy as np

from annotator.core.geometry import Floats
from annotator.core.point_guide import FACING, LIP_EDGES


def uncrossed(faces: Floats) -> Floats:
    """Faces (..., 68, 2) whose crossed lids and inner lips meet halfway, and whose outer lips lie outside."""
    points = faces.copy()
    down = points[..., 48:60, :].mean(axis=-2) - points[..., 36:48, :].mean(axis=-2)
    down /= np.linalg.norm(down, axis=-1, keepdims=True)

    def overlap(upper: int, lower: int) -> Floats:
        depth: Floats = np.vecdot(points[..., upper, :] - points[..., lower, :], down)
        return depth.clip(0)[..., None] * down

    for upper, lower in FACING:
        half = overlap(upper, lower) / 2
        points[..., upper, :] -= half
        points[..., lower, :] += half
    for upper, lower in LIP_EDGES:
        # The outer lip has the lower numbers.
        points[..., min(upper, lower), :] += np.sign(upper - lower) * overlap(upper, lower)
    return points
