"""Vertical furrows between the brows. In a frown they deepen far more than any tracked point moves."""

import cv2
import numpy as np
from numpy.typing import NDArray

# The patch, in distances between the eyes' centres: how wide, and from where to where above the eyes.
WIDTH, LOW, HIGH = 0.4, 0.14, 0.5
COLUMNS, ROWS = 24, 6
# Samples to a cell, across and down. Averaging them keeps pores and noise out.
ACROSS, DOWN = 3, 8
DARKEST = 16


def furrow_depth(pixels: NDArray[np.uint8], points: NDArray[np.floating]) -> float:
    """How much darker the furrows are than the skin beside them, as a share of its brightness.

    pixels: (height, width, 3) RGB. points: (68, 2). NaN where the patch leaves the picture.
    """
    right_outer, right_inner, left_inner, left_outer = (complex(*points[n]) for n in (36, 39, 42, 45))
    across = (left_inner + left_outer - right_inner - right_outer) / 2
    corner = (left_inner + right_inner) / 2 - across * (WIDTH / 2 + HIGH * 1j)
    right, down = across * WIDTH, across * (HIGH - LOW) * 1j
    height, width = pixels.shape[:2]
    corners = (corner, corner + right, corner + down, corner + right + down)
    if not all(0 <= at.real < width and 0 <= at.imag < height for at in corners):
        return np.nan
    size = COLUMNS * ACROSS, ROWS * DOWN
    right, down = right / size[0], down / size[1]
    to_picture = np.array([[right.real, down.real, corner.real], [right.imag, down.imag, corner.imag]])
    patch = cv2.warpAffine(pixels, to_picture, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY).astype(np.float32)
    # Logarithms, so that a brighter or dimmer light changes nothing.
    cells = np.log(cv2.resize(grey, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA) + DARKEST)
    # A valley has brighter skin on both sides, which the edge of a brow or of a shadow has not.
    valleys = np.maximum(np.minimum(cells[:, :-6], cells[:, 6:]) - cells[:, 3:-3], 0).ravel()
    return float(np.sqrt(valleys @ valleys / valleys.size))
