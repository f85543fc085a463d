"""Endless variants of a labelled face: other poses, shapes, light and things in the way."""

import math

import cv2
import numpy as np

from annotator.core.geometry import Floats, mirrored_points
from annotator.vision.engines.interface import Pixels
from annotator.vision.engines.slim import CROP_PX, face_window
from annotator.vision.training.distortions import clinical

# A face is kept as a level cut-out that is this much wider than the network's crop.
SURROUNDINGS, SURROUNDINGS_PX = 1.5, 264
CLINICAL_SHARE = 0.3
BEND_PX = 3
BEND_KNOTS = 5


def cut_out(pixels: Pixels, points: Floats) -> tuple[Pixels, Floats]:
    window = face_window(points).zoomed(SURROUNDINGS)
    inward = cv2.invertAffineTransform(window.to_picture(SURROUNDINGS_PX))
    return window.cut(pixels, SURROUNDINGS_PX), points @ inward[:, :2].T + inward[:, 2]


def variant(cut: Pixels, points: Floats, random: np.random.Generator) -> tuple[Pixels, Floats]:
    """A crop for the network, and the points in its pixels."""
    if random.random() < 0.5:
        cut, points = np.asarray(cv2.flip(cut, 1)), mirrored_points(points, SURROUNDINGS_PX)
    crop, points = _posed(cut, points, random)
    if random.random() < CLINICAL_SHARE and not np.isnan(points).any():
        crop, points = clinical(crop, points, random)
    return _relit(_covered(crop, cut, random), random), points


def _posed(cut: Pixels, points: Floats, random: np.random.Generator) -> tuple[Pixels, Floats]:
    """Turned, sheared, shifted and gently bent. The engine's first look is rougher than its later ones."""
    roughness = 2.5 if random.random() < 0.2 else 1
    roll = random.normal(0, 0.13 * roughness)
    turn = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    step = SURROUNDINGS_PX / SURROUNDINGS / CROP_PX * math.exp(random.normal(0, 0.05 * roughness))
    outward = step * turn @ (np.eye(2) + random.normal(0, 0.04, (2, 2)))
    middle = (CROP_PX - 1) / 2
    centre = (SURROUNDINGS_PX - 1) / 2 + random.normal(0, 3.5 * roughness, 2)
    knots = random.normal(0, random.uniform(0, BEND_PX), (BEND_KNOTS, BEND_KNOTS, 2)).astype(np.float32)
    bend = cv2.resize(knots, (CROP_PX, CROP_PX), interpolation=cv2.INTER_CUBIC)
    grid = np.indices((CROP_PX, CROP_PX), np.float32)[::-1].transpose(1, 2, 0)
    sources = cv2.transform(grid + bend - middle, np.column_stack([outward, centre]))
    moved = unbent = (points - centre) @ np.linalg.inv(outward).T + middle
    for _ in range(6):  # The picture's map runs backwards, so the points' places are found by iteration.
        at = np.nan_to_num(moved[None]).astype(np.float32)
        moved = unbent - cv2.remap(bend, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
    return np.asarray(cv2.remap(cut, sources, None, cv2.INTER_LINEAR)), moved


def _covered(crop: Pixels, cut: Pixels, random: np.random.Generator) -> Pixels:
    """A patch from elsewhere in the picture stands for a hand, hair or a microphone."""
    if random.random() < 0.35:
        size = random.integers(12, 48, 2)
        (top, left), (row, column) = random.integers(0, CROP_PX - size), random.integers(0, len(cut) - size)
        patch = cut[row : row + size[0], column : column + size[1]]
        crop[top : top + size[0], left : left + size[1]] = patch[::-1]
    return crop


def _relit(crop: Pixels, random: np.random.Generator) -> Pixels:
    if random.random() < 0.25:
        crop = np.asarray(cv2.GaussianBlur(crop, (0, 0), random.uniform(0.4, 1.6)))
    saturation = 0 if random.random() < 0.1 else random.uniform(0.5, 1.4)
    colours = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(random.normal(0, 0.07, (3, 1)))
    curve = 255 * np.linspace(0, 1, 256, dtype=np.float32) ** math.exp(random.normal(0, 0.25))
    lit = np.asarray(cv2.transform(cv2.LUT(crop, curve), colours * random.uniform(0.6, 1.2)), np.float32)
    shade = np.exp(random.normal(0, random.uniform(0, 0.35), (4, 4))).astype(np.float32)
    lit *= cv2.resize(shade, crop.shape[:2], interpolation=cv2.INTER_CUBIC)[..., None]
    noise = random.standard_normal((*crop.shape[:2], 1), np.float32) * random.uniform(0, 5)
    return (lit + (noise + random.uniform(-15, 25))).clip(0, 255).astype(np.uint8)
