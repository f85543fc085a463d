"""High-dynamic-range video, which phones record by default, on an ordinary screen.

Shown unconverted it is grey and dim. FFmpeg's own conversion takes two seconds to start, for every still.
"""

import cv2
import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

WHITE_NITS = 203
# Light up to this share of white keeps its level; the highlights are squeezed into the rest.
KNEE = 0.6
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0729], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1188]]
)


def _hlg_nits(signal: NDArray[np.floating]) -> NDArray[np.floating]:
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991) / 0.17883) + 0.28467) / 12)
    return 1000 * scene**1.2


def _pq_nits(signal: NDArray[np.floating]) -> NDArray[np.floating]:
    root = signal ** (1 / 78.84375)
    return 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.15930176)


def _levels(nits: NDArray[np.floating]) -> NDArray[np.uint8]:
    light = nits / WHITE_NITS
    excess = np.maximum(light - KNEE, 0)
    shown = light - excess + excess / (1 + excess / (1 - KNEE))
    return np.rint(255 * shown ** (1 / 2.2)).astype(np.uint8)


# HLG's gamma of 1.2 is meant for brightness alone; this takes back the saturation that it adds per channel.
HLG_SATURATION = (np.eye(3) + 0.2 * np.array([0.2627, 0.678, 0.0593])) / 1.2
CONVERSIONS: dict[int, tuple[NDArray[np.uint8], NDArray[np.floating]]] = {
    ColorTrc.ARIB_STD_B67: (_levels(_hlg_nits(np.linspace(0, 1, 256))), BT2020_TO_BT709 @ HLG_SATURATION),
    ColorTrc.SMPTE2084: (_levels(_pq_nits(np.linspace(0, 1, 256))), BT2020_TO_BT709),
}


def to_standard_range(pixels: cv2.typing.MatLike, transfer: int) -> cv2.typing.MatLike:
    """Other video passes unchanged. Mixing the primaries after the curve is close enough for skin."""
    if transfer not in CONVERSIONS:
        return pixels
    levels, mixing = CONVERSIONS[transfer]
    return cv2.transform(cv2.LUT(pixels, levels), mixing)
