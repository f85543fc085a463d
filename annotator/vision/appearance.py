"""Telling the people in one recording apart by their looks. Nothing here outlives the tracking."""

import statistics
from collections import deque
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from annotator.vision.engines.interface import Pixels
from annotator.vision.engines.window import Window

Vector = NDArray[np.float32]

# The portrait is wider than the mesh's window and lies lower, to take in the shoulders.
SIZE, ZOOM, DROP = 112, 1.4, 0.2
FACE = np.s_[8:72, 24:88]
ANGLES = np.arange(8, dtype=np.float32) * np.float32(np.pi / 4)
DIRECTIONS = np.stack([np.cos(ANGLES), np.sin(ANGLES)])
HAIR, SKIN, CLOTHES = np.s_[:8, 18:38], np.s_[12:32, 20:36], np.s_[38:, 6:50]  # at half the size
# Mean change of a blurred pixel, out of 255, beyond which a frame may show someone else.
ABRUPT_CHANGE = 9
ALBUM_SIZE = 40
# The likeness that shows two faces to be one person, for looks that vary much and for steady ones.
SAME_PERSON, SAME_STEADY_PERSON = 0.73, 0.81


class Portrait:
    """A small picture of a head. It is cheap to take; its features are worked out when asked for."""

    def __init__(self, pixels: Pixels, window: Window) -> None:
        self._pixels = window.lowered(DROP).zoomed(ZOOM).cut(pixels, SIZE)
        self._blurred = cv2.pyrDown(cv2.pyrDown(self._pixels[FACE]))

    def differs_abruptly_from(self, other: "Portrait") -> bool:
        return cv2.norm(self._blurred, other._blurred, cv2.NORM_L1) > ABRUPT_CHANGE * self._blurred.size

    @cached_property
    def edges(self) -> Vector:
        """Which way the edges run in each of 8 × 8 cells of the face, as a unit vector."""
        grey = cv2.cvtColor(self._pixels[FACE], cv2.COLOR_RGB2GRAY)
        slopes = np.stack(cv2.spatialGradient(grey), axis=2).astype(np.float32)
        cells = cv2.resize(np.maximum(slopes @ DIRECTIONS, 0), (8, 8), interpolation=cv2.INTER_AREA)
        cells = cells / (np.linalg.norm(cells, axis=2, keepdims=True) + 1e-3)
        return _unit(cells - cells.mean(axis=2, keepdims=True))

    @cached_property
    def colours(self) -> Vector:
        """The hues of hair, skin and clothes, which exposure leaves alone, as a unit vector."""
        logs = np.log(self._pixels[::2, ::2] + np.float32(4))
        hues = (logs[..., ::2] - logs[..., 1:2]).clip(-0.79, 1.19)
        inside = np.asarray(self._pixels[::2, ::2].any(axis=2)).view(np.uint8)
        counts = [
            cv2.calcHist([hues[part]], [0, 1], inside[part], [20, 20], [-0.8, 1.2] * 2)
            for part in (HAIR, SKIN, CLOTHES)
        ]
        return _unit(
            np.concatenate([_unit(np.sqrt(cv2.GaussianBlur(count, (3, 3), 0.5))) for count in counts])
        )

    def likeness(self, other: "Portrait") -> float:
        """Up to 1. Edges alone can make a match, since switching on a lamp changes every colour."""
        edges = float(self.edges @ other.edges)
        return max(0.6 * edges + 0.4 * float(self.colours @ other.colours), edges)


class Album:
    """A bounded number of one person's different looks: the first ones and the latest ones."""

    def __init__(self) -> None:
        self._first: list[Portrait] = []
        self._latest: deque[Portrait] = deque(maxlen=ALBUM_SIZE // 2)
        self._recent_likenesses: deque[float] = deque(maxlen=100)

    @property
    def portraits(self) -> list[Portrait]:
        return [*self._first, *self._latest]

    def likeness(self, portrait: Portrait) -> float:
        return max((portrait.likeness(kept) for kept in self.portraits), default=0)

    def match(self, portrait: Portrait) -> float:
        """Positive if the portrait shows this person. More is asked where their looks have hardly varied."""
        usual = statistics.fmean(self._recent_likenesses or [1])
        return self.likeness(portrait) - min(max(usual - 0.13, SAME_PERSON), SAME_STEADY_PERSON)

    def add(self, portrait: Portrait) -> None:
        likeness = self.likeness(portrait)
        if self._first:
            self._recent_likenesses.append(likeness)
        if likeness < 0.92:
            (self._first if len(self._first) < ALBUM_SIZE // 2 else self._latest).append(portrait)


def _unit(values: NDArray[np.generic]) -> Vector:
    flat = values.ravel().astype(np.float32)
    return flat / np.float32(np.linalg.norm(flat) + 1e-6)
