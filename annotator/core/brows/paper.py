"""Rauzy and Goujon's method (WACAI 2018, sections 3.2 and 3.3), as the baseline."""

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows.features import (
    BROW_CORNERS,
    EYE_CORNERS,
    NOSE_TIP,
    POINT_NAMES,
    BrowFeatures,
    Floats,
    pair,
)
from annotator.core.brows.signals import bridged, integral, usual_shape

POINTS = [*BROW_CORNERS, *EYE_CORNERS, NOSE_TIP, POINT_NAMES.index("nose_base"), *pair("mouth_corner")]
LENGTHS_S = np.geomspace(0.2, 4, 18)


def residuals(features: BrowFeatures, usable: NDArray[np.bool_]) -> Floats:
    """(frames, POINTS × 2): the x and y that a rigid, scaled fit of the recording's head model leaves.

    The points are nearly in the head's frame already, so the fit is linear in the small turn that remains.
    """
    model = usual_shape(features.points[usable])[POINTS]
    shifts = bridged(features.points[:, POINTS] - model, usable).reshape(len(features), -1)
    known = np.isfinite(model)
    motions = [model, *(np.cross(axis, model) for axis in np.eye(3)), *(axis * known for axis in np.eye(3))]
    rigid = np.nan_to_num(motions).reshape(len(motions), -1)
    left = shifts - shifts @ np.linalg.pinv(rigid) @ rigid
    return left.reshape(len(features), -1, 3)[:, :, :2].reshape(len(features), -1)


def wavelet_maxima(
    function: Floats, times_s: NDArray[np.float64], lowest: float
) -> tuple[Floats, Floats, Floats]:
    """The start, end and coefficient of each local maximum in the plane of time and length.

    The wavelet is a top hat: a stretch's mean, less the mean of half as long again on either side.
    """
    area, middles = integral(function, times_s), (times_s[:-1] + times_s[1:]) / 2
    plane = np.full((len(LENGTHS_S) + 2, len(middles) + 2), -np.inf, np.float32)
    for row, length_s in zip(plane[1:], LENGTHS_S, strict=False):
        a, b, c, d = (np.interp(middles + share * length_s, times_s, area) for share in (-1, -0.5, 0.5, 1))
        row[1:-1] = ((c - b) - (b - a) - (d - c)) / np.sqrt(length_s)
    around = np.maximum(np.maximum(plane[:-2], plane[1:-1]), plane[2:])
    around = np.maximum(np.maximum(around[:, :-2], around[:, 1:-1]), around[:, 2:])
    scales, frames = np.nonzero((plane[1:-1, 1:-1] == around) & (around >= lowest))
    halves_s = LENGTHS_S[scales] / 2
    return middles[frames] - halves_s, middles[frames] + halves_s, around[scales, frames]
