"""The movement that a task asks for, without the head's own, in per cent of the distance between the eyes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows.signals import MAD_TO_SD
from annotator.core.geometry import Floats

RIGHT_EYE, LEFT_EYE = [36, 39], [42, 45]
# What no task moves: the eyes' corners, the ridge of the nose, and the temples.
BONE = [*RIGHT_EYE, *LEFT_EYE, 27, 28, 29, 0, 16]
SAMPLE_FRAMES = 500
KERNEL_REACH = 3
# A cubic needs a few frames under the kernel.
NARROWEST_STEPS = 0.6

SIGNAL_OF_TASK = {
    **dict.fromkeys(("BBP", "PA", "PATAKA", "OPEN"), "opening"),
    **dict.fromkeys(("SPREAD", "BIGSMILE"), "width"),
    **dict.fromkeys(("KISS", "BLOW"), "pucker"),
    "BROW": "brow",
}
SIGNAL_NAMES = {"opening": "Lip opening", "width": "Lip width", "pucker": "Lip pucker", "brow": "Brow height"}


class Steadied(NamedTuple):
    """NaN in a gap of the track."""

    points: Floats
    """(frames, 68, 2): x towards the picture's right and y downwards, from midway between the eyes."""
    eye_distance_px: Floats
    turn_deg: Floats
    """(frames,) how far the head is turned to one side."""


def _centred(points: Floats) -> Floats:
    return points - points[..., BONE, :].mean(axis=-2, keepdims=True)


def _onto(bones: Floats, shape: Floats) -> Floats:
    """(frames, 3, 3): the rotation and scale that take each frame's bones to the shape's."""
    left, spread, right = np.linalg.svd(bones.transpose(0, 2, 1) @ shape)
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    return left @ right * (spread.sum(axis=1) / (bones**2).sum(axis=(1, 2)))[:, None, None]


def _across(points: Floats) -> Floats:
    return points[..., LEFT_EYE, :].mean(axis=-2) - points[..., RIGHT_EYE, :].mean(axis=-2)


def steadied(points: NDArray[np.floating]) -> Steadied:
    """points: (frames, 68, 3) in pixels. Each frame is turned to the recording's usual pose."""
    seen = np.flatnonzero(np.isfinite(points[:, 0, 0]))
    result = Steadied(np.full((len(points), 68, 2), np.nan), *np.full((2, len(points)), np.nan))
    if not len(seen):
        return result
    faces = _centred(np.asarray(points[seen], np.float64))
    sample = faces[:: len(faces) // SAMPLE_FRAMES + 1, BONE]
    typical = sample[np.argmin(np.linalg.norm(sample - np.median(sample, axis=0), axis=2).sum(axis=1))]
    transforms = _onto(faces[:, BONE], np.median(sample @ _onto(sample, typical), axis=0))
    turned = faces @ transforms
    usual = np.median(turned[:: len(faces) // SAMPLE_FRAMES + 1], axis=0)
    length = np.linalg.norm(_across(usual))
    x = _across(usual) / length
    y = np.array([-x[1], x[0], 0]) / np.hypot(x[0], x[1])
    result.points[seen] = (turned - usual[RIGHT_EYE + LEFT_EYE].mean(axis=0)) @ np.c_[x, y] * (100 / length)
    across = _across(faces)
    result.eye_distance_px[seen] = np.linalg.norm(across, axis=1)
    result.turn_deg[seen] = np.degrees(np.arcsin(abs(across[:, 2]) / result.eye_distance_px[seen]))
    return result


def signal_of(points: Floats, name: str) -> Floats:
    """(frames, 3): the whole movement, then that of the picture's left side and of its right."""
    x, y = points[..., 0], points[..., 1]
    if name == "opening":
        return y[:, [57, 58, 56]] - y[:, [51, 50, 52]]
    if name == "brow":
        sides = -np.column_stack([y[:, 18:21].mean(axis=1), y[:, 23:26].mean(axis=1)])
        return np.column_stack([sides.mean(axis=1), sides])
    sides = x[:, [48, 54]] * ((-1, 1) if name == "width" else (1, -1))
    return np.column_stack([sides.sum(axis=1), sides])


def smoothed(values: Floats, times_s: Floats, sigma_s: float) -> Floats:
    """(3, frames, k): position, speed and acceleration from a cubic fitted under a Gaussian at each frame.

    values: (frames, k); times_s: (frames,). A gap stays NaN, and counts for nothing in its neighbours.
    """
    count, seen = len(values), np.isfinite(values[:, 0])
    step_s = float(np.median(np.diff(times_s))) if count > 1 else 1.0
    sigma_s = max(sigma_s, NARROWEST_STEPS * step_s)
    reach, filled = max(2, round(KERNEL_REACH * sigma_s / step_s)), np.nan_to_num(values)
    moments, sums = np.zeros((7, count)), np.zeros((4, count, values.shape[1]))
    for offset in range(max(-reach, 1 - count), min(reach + 1, count)):
        here, there = (slice(max(0, way * offset), count + min(0, way * offset)) for way in (-1, 1))
        apart = (times_s[there] - times_s[here]) / sigma_s
        terms = np.cumprod([seen[there] * np.exp(-(apart**2) / 2), *[apart] * 6], axis=0)
        moments[:, here] += terms
        sums[:, here] += terms[:4, :, None] * filled[there]
    # The small ridge settles a frame that has too few neighbours for a cubic.
    normal = moments.T[:, np.add.outer(np.arange(4), np.arange(4))] + np.diag([1e-9, 1e-4, 1e-4, 1e-4])
    fitted = np.linalg.solve(normal, sums.transpose(1, 0, 2))[:, :3].transpose(1, 0, 2)
    fitted[:, ~seen] = np.nan
    return fitted * np.array([1, 1 / sigma_s, 2 / sigma_s**2])[:, None, None]


def jitter(values: Floats) -> float:
    """The tracker's noise in one frame. Third differences hold little of a real movement."""
    wiggles = np.diff(values[np.isfinite(values)], 3)
    return float(MAD_TO_SD * np.median(abs(wiggles)) / np.sqrt(20)) if len(wiggles) else 0.0
