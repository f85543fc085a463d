"""Web photographs made to look like a clinic's faces: lopsided, with shut eyes or a wide-open mouth."""

import cv2
import numpy as np
from scipy.interpolate import LinearNDInterpolator

from annotator.core.geometry import Floats, box_diagonal
from annotator.vision.engines.interface import Pixels

# Point, and how far it may go across and down in shares of the face's diagonal.
PULLS = {
    48: (0.03, 0.045),
    54: (0.03, 0.045),
    19: (0.01, 0.03),
    24: (0.01, 0.03),
    50: (0.01, 0.02),
    52: (0.01, 0.02),
}
LIDS = (([37, 38], [41, 40]), ([43, 44], [47, 46]))
LOWER_LIP_AND_CHIN = [*range(6, 11), *range(55, 60), *range(65, 68)]


def pulled(
    pixels: Pixels, points: Floats, point: int, shift: Floats, reach: float = 0.06
) -> tuple[Pixels, Floats]:
    """The skin around one point moved by `shift` pixels, fading out over `reach` of the face's diagonal."""
    centre, spread = points[point] + shift, 2 * (reach * float(box_diagonal(points))) ** 2
    rows, columns = _grid(pixels)
    share = np.outer(
        np.exp(-((rows[:, 0] - centre[1]) ** 2) / spread), np.exp(-((columns[0] - centre[0]) ** 2) / spread)
    )
    moved = points
    for _ in range(20):  # The picture's map runs backwards, so the points' places are found by iteration.
        moved = points + np.exp(-((moved - centre) ** 2).sum(axis=1, keepdims=True) / spread) * shift
    return _sampled(pixels, columns - share * shift[0], rows - share * shift[1]), moved


def with_eye_shut(pixels: Pixels, points: Floats, side: int, share: float) -> tuple[Pixels, Floats]:
    upper, lower = LIDS[side]
    moved = points.copy()
    gap = share * (points[lower] - points[upper])
    moved[upper] += 0.85 * gap
    moved[lower] -= 0.15 * gap
    return _morphed(pixels, points, moved, near=points[36 + 6 * side : 42 + 6 * side]), moved


def with_jaw_dropped(pixels: Pixels, points: Floats, gaps: float) -> tuple[Pixels, Floats]:
    """Stretches the gap that the lips already leave."""
    drop = gaps * (points[66] - points[62])
    drop *= min(1, 0.12 * float(box_diagonal(points)) / (float(np.linalg.norm(drop)) + 1e-9))
    moved = points.copy()
    moved[LOWER_LIP_AND_CHIN] += drop
    moved[[4, 5, 11, 12, 48, 54, 60, 64]] += drop * np.array([[0.4, 0.75, 0.75, 0.4, 0.4, 0.4, 0.4, 0.4]]).T
    return _morphed(pixels, points, moved, near=moved[[2, 8, 14]]), moved


def clinical(pixels: Pixels, points: Floats, random: np.random.Generator) -> tuple[Pixels, Floats]:
    shut = random.choice(6)
    for side in {0: [0], 1: [1], 2: [0, 1]}.get(int(shut), []):
        pixels, points = with_eye_shut(pixels, points, side, min(random.uniform(0.5, 1.4), 0.95))
    if random.random() < 0.3:
        pixels, points = with_jaw_dropped(pixels, points, random.uniform(0.5, 3))
    for point, furthest in PULLS.items():
        if random.random() < 0.45:
            shift = random.uniform(-1, 1, 2) * furthest * box_diagonal(points)
            pixels, points = pulled(pixels, points, point, shift, reach=random.uniform(0.055, 0.09))
    return pixels, points


def distorted(pixels: Pixels, points: Floats, random: np.random.Generator) -> tuple[Pixels, Floats]:
    """As clinical, and then blurred, dimmed and noisy."""
    pixels, points = clinical(pixels, points, random)
    if random.random() < 0.3:
        pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 2)))
    noise = random.standard_normal((*pixels.shape[:2], 1), np.float32) * random.uniform(0, 4)
    return (pixels * random.uniform(0.5, 1.1, 1).astype(np.float32) + noise).clip(0, 255).astype(
        np.uint8
    ), points


def _morphed(pixels: Pixels, points: Floats, moved: Floats, near: Floats) -> Pixels:
    """Stretch the triangles between the points, in the part of the picture around `near`."""
    margin = 0.4 * np.ptp(near, axis=0).max()
    (left, top), (right, bottom) = (
        (near.min(axis=0) - margin).clip(0).astype(int),
        (near.max(axis=0) + margin).astype(int),
    )
    if min(right - left, bottom - top) < 2:
        return pixels  # That part lies outside the picture.
    pins = np.array([(x, y) for x in (left, (left + right) / 2, right) for y in (top, bottom)])
    inside = ((moved > (left, top)) & (moved < (right, bottom))).all(axis=1)
    back = LinearNDInterpolator(
        [*moved[inside], *pins], [*(points - moved)[inside], *(0 * pins)], fill_value=0
    )
    rows, columns = _grid(pixels)
    part = np.s_[top:bottom, left:right]
    shifts = back(columns[part], rows[part])
    columns[part] += shifts[..., 0]
    rows[part] += shifts[..., 1]
    return _sampled(pixels, columns, rows)


def _grid(pixels: Pixels) -> list[np.ndarray]:
    return list(np.indices(pixels.shape[:2], np.float32))


def _sampled(pixels: Pixels, xs: np.ndarray, ys: np.ndarray) -> Pixels:
    return np.asarray(cv2.remap(pixels, xs.astype(np.float32), ys.astype(np.float32), cv2.INTER_LINEAR))
