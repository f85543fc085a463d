"""The face at rest, made from NASA's public-domain portrait of Eileen Collins, which scikit-image ships.

Face coordinates are in the portrait's pixels, with the head upright and the origin between the closed lips.
x grows towards the participant's left and y downwards, so the lips meet along y = 0.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage import data

Array = NDArray[np.floating]

# Model-labelled, and checked on enlarged overlays.
# fmt: off
PORTRAIT_POINTS = np.array([
    (182.1, 103.4), (181.6, 116.6), (181.9, 129.6), (182.9, 142.1), (186.1, 153.4), (192.6, 162.6),
    (200.9, 170.4), (210.4, 176.2), (222.1, 178.2), (234.6, 176.5), (245.4, 170.4), (254.6, 162.0),
    (261.6, 151.6), (266.2, 139.6), (268.7, 128.9), (270.3, 117.6), (270.7, 106.6),
    (189.6, 90.4), (194.6, 88.7), (200.4, 88.4), (206.9, 89.9), (212.7, 92.1),
    (238.3, 93.1), (244.9, 92.1), (251.9, 91.8), (257.9, 92.8), (262.9, 95.2),
    (225.2, 101.6), (224.7, 109.8), (224.1, 118.0), (223.5, 126.2),
    (214.8, 130.9), (219.0, 132.0), (223.5, 133.1), (228.2, 132.6), (233.0, 131.9),
    (194.2, 100.4), (199.6, 97.5), (206.2, 98.1), (211.1, 103.1), (205.1, 104.1), (199.1, 103.3),
    (237.4, 104.4), (243.1, 100.3), (250.6, 100.2), (256.5, 103.8), (251.0, 106.0), (243.9, 105.9),
    (202.6, 138.9), (210.9, 139.2), (218.4, 139.5), (223.1, 140.2), (227.9, 139.9), (235.9, 140.2),
    (244.6, 140.5), (237.2, 148.1), (229.6, 153.0), (221.9, 154.0), (214.9, 152.5), (208.6, 147.0),
    (204.0, 139.6), (216.6, 141.8), (222.9, 142.6), (229.4, 142.4), (243.0, 141.1),
    (229.1, 149.1), (222.1, 149.5), (215.4, 148.4),
])
# Where the parted lips' inner edges run, from corner to corner.
UPPER_EDGE = np.array([
    (202.6, 138.6), (206, 139.2), (211, 140.5), (216.6, 141.6), (222.9, 142.4), (229.4, 142.2),
    (236, 141.1), (241, 140.1), (244.6, 140.1),
])
LOWER_EDGE = np.array([
    (202.6, 138.6), (204, 141.4), (207, 144.2), (211, 147.2), (215.4, 148.9), (222.1, 149.9), (229.1, 149.5),
    (235, 147.2), (240, 144.2), (243, 142.2), (244.6, 140.1),
])
# fmt: on
LOWER_LIP = [*range(55, 60), *range(65, 68)]

ORIGIN = np.array([223.3, 143.6])
ROLL = np.radians(2.6)
TO_PORTRAIT = np.array([[np.cos(ROLL), np.sin(ROLL)], [-np.sin(ROLL), np.cos(ROLL)]])
MOUTH_HALF_WIDTH = 18.0

# Textures cover this far from the origin each way, at this many texels to a unit.
REACH, TEXELS = 140, 3


@dataclass(frozen=True)
class RestingFace:
    skin: cv2.typing.MatLike
    """RGB texture with closed lips."""
    mouth: cv2.typing.MatLike
    """RGB texture of what lies behind the lips."""
    points: Array
    """(68, 2) in face coordinates."""
    below_lips: NDArray[np.bool_]
    """(68,) which points move with the lower lip and jaw."""


def bump(x: Array, y: Array, at: tuple[float, float], spread: tuple[float, float]) -> Array:
    return np.exp(-(((x - at[0]) / spread[0]) ** 2) - ((y - at[1]) / spread[1]) ** 2)


def ramp(values: Array, start: float, end: float) -> Array:
    """Rises smoothly from 0 at start to 1 at end."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


@cache
def resting_face() -> RestingFace:
    portrait = data.astronaut()
    axis = np.arange(-REACH * TEXELS, REACH * TEXELS + 1, dtype=np.float32) / TEXELS
    x, y = np.meshgrid(axis, axis)

    smiling = _to_face(PORTRAIT_POINTS)
    below = smiling[:, 1] > 5
    below[LOWER_LIP] = True
    points = smiling.copy()
    for _ in range(60):
        points += 0.5 * (smiling - np.stack(_smiling_place(points[:, 0], points[:, 1], below), axis=1))
    points[[48, 54, *range(60, 68)], 1] = 0
    points[[65, 66, 67], 0] = points[[63, 62, 61], 0]

    seam = bump(x, y, (0, 0), (np.inf, 0.55)) * ramp(abs(x), MOUTH_HALF_WIDTH + 1.5, MOUTH_HALF_WIDTH - 2)
    skin = _sample(portrait, *_smiling_place(x, y, y > 0))
    # The portrait's lips are pale; a tint gives annotators an outline to find.
    outline = np.rint((points[48:60] + REACH) * TEXELS).astype(np.int32)
    lips = cv2.GaussianBlur(cv2.fillPoly(np.zeros_like(x), [outline], 1), (0, 0), 0.6 * TEXELS)
    skin = _mix(_mix(skin, (186, 98, 98), 0.4 * np.asarray(lips, np.float32)), (84, 36, 32), 0.8 * seam)
    return RestingFace(skin.astype(np.uint8), _mouth_texture(portrait, x, y), points, below)


def _to_face(portrait_points: Array) -> Array:
    return (portrait_points - ORIGIN) @ TO_PORTRAIT.T


def _smiling_place(x: Array, y: Array, below: NDArray[np.bool_]) -> tuple[Array, Array]:
    """Where a place on the resting face lies in the portrait, which smiles with parted lips."""
    wide = x * (1 + 0.26 * bump(x, y, (0, 0), (28, 16)))
    edge = np.where(below, _edge_height(LOWER_EDGE, wide), _edge_height(UPPER_EDGE, wide))
    # Farther from the lips, the skin follows a smooth curve and not each bend of their edge.
    smooth = np.where(below, 6 * bump(wide, y, (0, 0), (17, np.inf)), 0) - 2 * bump(wide, y, (0, 0), (34, 12))
    near = np.exp(-abs(y) / 5)
    shift = (near * edge + (1 - near) * smooth) * bump(x, y, (0, 0), (np.inf, 30))
    # A smile stretches the lips thin.
    fuller = 0.3 * y * bump(x, y, (0, 0), (16, 7))
    return wide, y + shift - fuller


def _edge_height(edge: Array, x: Array) -> Array:
    along, height = _to_face(edge).T
    return np.interp(x, along, height) * ramp(abs(x), 40, 22)


def _mouth_texture(portrait: NDArray[np.uint8], x: Array, y: Array) -> NDArray[np.uint8]:
    """The portrait's upper teeth, over a dark cavity with a hint of the tongue."""
    cavity = _mix(np.full((*x.shape, 3), (30, 10, 10)), (128, 56, 56), 0.8 * bump(x, y, (0, 15), (11, 6)))
    height = y + 1.8
    upper, lower = _edge_height(UPPER_EDGE, x), _edge_height(LOWER_EDGE, x)
    teeth = _sample(portrait, x, np.maximum(height, upper + 1.0))
    shown = ramp(lower - height, 0.5, 1.5) * ramp(abs(x), 19, 13)
    return _mix(cavity, 0.93 * teeth, shown).astype(np.uint8)


def _sample(portrait: NDArray[np.uint8], x: Array, y: Array) -> Array:
    places = (np.stack([x, y], axis=-1) @ TO_PORTRAIT + ORIGIN).astype(np.float32)
    sampled = cv2.remap(portrait, places[..., 0], places[..., 1], cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
    return sampled.astype(np.float32)


def _mix(base: Array, other: Array | tuple[int, int, int], share: Array) -> Array:
    return base + (np.asarray(other, np.float32) - base) * share[..., None]
