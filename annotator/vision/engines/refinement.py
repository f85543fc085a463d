"""Moving each point to where the picture around it says it is.

The mesh sees a face as a whole and expects it to be symmetric, so it shares one side's droop between both
sides. Each step here looks only at the edges near one part of the face, and restores what that part does.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from annotator.core.geometry import Floats
from annotator.core.scheme import POINT_COUNT
from annotator.vision.engines.interface import Pixels
from annotator.vision.engines.window import Window

Features = NDArray[np.float32]

SIZE = 144
ZOOM = 0.9
REGIONS = (
    slice(0, 17),
    slice(17, 22),
    slice(22, 27),
    slice(27, 36),
    slice(36, 42),
    slice(42, 48),
    slice(48, 68),
)
# Sixteen places around each point, in pixels of the edge maps. Eyes are small and jaws are vague.
SPACING = np.repeat([3.0, 2.25, 2, 1.5, 1.75], [17, 10, 9, 12, 20])
PLACES = ((np.indices((4, 4)).reshape(2, -1).T - 1.5) * SPACING[:, None, None]).astype(np.float32)
SHAPE_SCALE = 0.1


def level_face(pixels: Pixels, window: Window) -> tuple[Pixels, Floats]:
    """The face level and in grey, and the (2, 3) affine map from there to the picture."""
    close = window.zoomed(ZOOM)
    return np.asarray(cv2.cvtColor(close.cut(pixels, SIZE), cv2.COLOR_RGB2GRAY)), close.to_picture(SIZE)


def edge_maps(grey: Pixels) -> list[Features]:
    """How strongly the picture brightens in each of eight directions, at half the size, four to a map."""
    across, down = cv2.spatialGradient(grey)
    slopes = cv2.merge(
        [
            across,
            down,
            cv2.addWeighted(across, 0.707, down, 0.707, 0),
            cv2.addWeighted(across, 0.707, down, -0.707, 0),
        ]
    )
    return [np.asarray(cv2.pyrDown(np.maximum(signed, 0)), np.float32) for signed in (slopes, -slopes)]


def features(maps: list[Features], points: Floats) -> Features:
    """(68, 130): the edges around each point, whatever their contrast, and its place within its region."""
    places = PLACES + (points / 2).astype(np.float32)[:, None]
    around = [cv2.remap(edges, places, None, cv2.INTER_LINEAR).reshape(POINT_COUNT, -1) for edges in maps]
    edges = np.concatenate(around, axis=1)
    edges = np.sqrt(edges / (edges.sum(axis=1, keepdims=True) + 100))
    within = np.concatenate(
        [points[region] - points[region].sum(axis=0) / len(points[region]) for region in REGIONS]
    )
    return np.concatenate([edges, within * SHAPE_SCALE], axis=1, dtype=np.float32)


@dataclass(frozen=True)
class Step:
    """One linear regression a region, from its points' features to their corrections."""

    weights: list[Features]  # (points * 2, points * 130) each
    intercept: Floats  # (68, 2)

    def corrections(self, seen: Features) -> Floats:
        # vecdot, because a matrix product of this size wakes BLAS threads that cost more than they give.
        parts = [
            np.vecdot(weights, seen[region].ravel())
            for region, weights in zip(REGIONS, self.weights, strict=True)
        ]
        return np.concatenate(parts).reshape(POINT_COUNT, 2) + self.intercept
