"""How well a face is lit and how sharp it is."""

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 64


def light_and_sharpness(pixels: NDArray[np.uint8], points: NDArray[np.floating]) -> tuple[float, float]:
    """The mean grey level from the brows to the lips, and the finest detail's share of all the contrast."""
    (left, top), (right, bottom) = points[17:].min(axis=0).tolist(), points[17:].max(axis=0).tolist()
    step = max(1, int(right - left) // (2 * SIDE))
    face = pixels[
        max(0, int(top)) : max(0, int(bottom)) : step, max(0, int(left)) : max(0, int(right)) : step, 1
    ]
    if not face.size:
        return np.nan, np.nan
    grey = cv2.resize(face, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    mean, spread = cv2.meanStdDev(grey)
    detail = cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1]
    return mean.item(), detail.item() / max(spread.item(), 1)
