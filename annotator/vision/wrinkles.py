"""Vertical furrows between the brows. In a frown they deepen far more than any tracked point moves."""

import cv2
import numpy as np
from numpy.typing import NDArray

# The patch, in distances between the eyes' centres. It hangs on the brows' inner ends, clear of glasses.
WIDTH, ABOVE, BELOW = 0.4, 0.22, 0.04
COLUMNS, ROWS = 32, 3
# Samples to a cell, across and down. Averaging them keeps pores and noise out.
ACROSS, DOWN = 3, 10
DARKEST = 16


def furrow_depth(pixels: NDArray[np.uint8], points: NDArray[np.floating]) -> float:
    """How much darker the furrows are than the skin beside them, as a share of its brightness.

    pixels: (height, width, 3) RGB. points: (68, 2). NaN where the patch leaves the picture.
    """
    at = [complex(x, y) for x, y in points[[36, 39, 42, 45, 21, 22]].tolist()]
    across = (at[2] + at[3] - at[0] - at[1]) / 2
    corner = (at[4] + at[5]) / 2 - across * (WIDTH / 2 + ABOVE * 1j)
    right, down = across * WIDTH, across * (ABOVE + BELOW) * 1j
    height, width = pixels.shape[:2]
    corners = (corner, corner + right, corner + down, corner + right + down)
    if not all(0 <= one.real < width and 0 <= one.imag < height for one in corners):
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
