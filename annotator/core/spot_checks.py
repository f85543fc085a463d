"""Which of the work that only one person has done is most worth a second look."""

from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from annotator.core.geometry import Floats


def oddness(faces: Floats) -> Floats:
    """How unlike the others each of (n, 68, 2) faces is, whatever its place, size and roll. Returns (n,).

    It is a Mahalanobis distance, so that what many faces do, such as opening the mouth, counts for little.
    """
    shapes = faces @ np.array([1, 1j])
    shapes -= shapes.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True).clip(1e-9)
    shapes *= np.exp(-1j * np.angle(shapes @ shapes.mean(axis=0).conj()))[:, None]
    offsets = (shapes - shapes.mean(axis=0)).view(np.float64)
    covariance = offsets.T @ offsets / len(offsets)
    # The ridge keeps it defined for a study with fewer faces than coordinates.
    covariance += (covariance.diagonal().mean() + 1e-12) * np.eye(len(covariance))
    return np.sqrt((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1))


def checking_order(priority: Floats, untouched: NDArray[np.bool_]) -> list[int]:
    """Untouched and corrected work take turns, so that neither crowds the other out; highest first."""
    ranked = np.argsort(-priority, kind="stable")
    turns = zip_longest(ranked[untouched[ranked]].tolist(), ranked[~untouched[ranked]].tolist())
    return [place for turn in turns for place in turn if place is not None]
