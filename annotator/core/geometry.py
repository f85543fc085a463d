"""How far one set of landmarks lies from another.

Faces are arrays of (..., 68, 2) in pixels, and NaN marks a point that was not placed. A result is NaN where
it is undefined: no point is shared, or a face has no size.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotator.core.scheme import MIRROR

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Average = Literal["mean", "rms"]
Size = Literal["diagonal", "interocular", "sqrt_area"]

OUTER_EYE_CORNERS = (36, 45)


def _box_sides(points: ArrayLike) -> Floats:
    # fmax skips NaN like nanmax, but does not warn about a face without points.
    faces = np.asarray(points, dtype=np.float64)
    return np.fmax.reduce(faces, axis=-2) - np.fmin.reduce(faces, axis=-2)


def box_diagonal(points: ArrayLike) -> Floats:
    """Diagonal of the box round each face's placed points. Returns (...)."""
    sides = _box_sides(points)
    return np.hypot(sides[..., 0], sides[..., 1])


def distances_px(points: ArrayLike, others: ArrayLike) -> Floats:
    """From each point to its counterpart. Returns (..., 68)."""
    offsets = np.asarray(points, dtype=np.float64) - np.asarray(others, dtype=np.float64)
    return np.hypot(offsets[..., 0], offsets[..., 1])


def mirrored_points(points: Floats, width_px: int) -> Floats:
    """As they lie in the picture's mirror image, where each takes its counterpart's number."""
    return points[..., list(MIRROR), :] * (-1, 1) + (width_px - 1, 0)


def face_size(points: ArrayLike, size: Size = "diagonal") -> Floats:
    """The length that errors are divided by. Returns (...)."""
    if size == "interocular":
        right, left = (np.asarray(points)[..., corner, :] for corner in OUTER_EYE_CORNERS)
        return distances_px(right, left)
    return box_diagonal(points) if size == "diagonal" else np.sqrt(_box_sides(points).prod(axis=-1))


def _pct(distances: Floats, length: Floats) -> Floats:
    return 100 * distances / np.where(length > 0, length, np.nan)[..., None]


def point_errors_pct(points: ArrayLike, reference: ArrayLike, size: Size = "diagonal") -> Floats:
    """Each point's distance from the reference, in per cent of the reference's size. Returns (..., 68)."""
    return _pct(distances_px(points, reference), face_size(reference, size))


def point_errors_between_pct(first: ArrayLike, second: ArrayLike, size: Size = "diagonal") -> Floats:
    """The same for two raters. Neither is the reference, so their two sizes are averaged."""
    return _pct(distances_px(first, second), (face_size(first, size) + face_size(second, size)) / 2)


def face_error(point_errors: Floats, average: Average = "mean") -> Floats:
    """One figure for each face, from the points that have an error. (..., points) becomes (...)."""
    power = 1 if average == "mean" else 2
    shared = np.count_nonzero(~np.isnan(point_errors), axis=-1)
    return (np.nansum(point_errors**power, axis=-1) / np.where(shared, shared, np.nan)) ** (1 / power)


def nrmse_pct(
    points: ArrayLike, reference: ArrayLike, *, average: Average = "mean", size: Size = "diagonal"
) -> Floats:
    """Bandini et al.'s nRMSE, which despite its name is a mean distance. Returns (...)."""
    return face_error(point_errors_pct(points, reference, size), average)


def nrmse_between_pct(
    first: ArrayLike, second: ArrayLike, *, average: Average = "mean", size: Size = "diagonal"
) -> Floats:
    """nRMSE between two raters, the same whichever comes first. Returns (...)."""
    return face_error(point_errors_between_pct(first, second, size), average)
