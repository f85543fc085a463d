"""How each basic movement shifts the skin, as displacements in face coordinates."""

from typing import Literal

import numpy as np

from annotator.vision.synthetic.portrait import MOUTH_HALF_WIDTH, Array, bump, ramp

Side = Literal["left", "right"]

MOVEMENTS = ("jaw", "spread", "smile", "pucker", "puff", "brow")
# Fields have a node at each whole coordinate up to this far from the origin; beyond, nothing moves.
FIELD_REACH = 96


def movement_fields(weak_side: Side | None, weakness: float) -> tuple[Array, Array]:
    """The displacement at rest (2, n, n, 2), and that of each movement in full (movements, 2, n, n, 2).

    The first 2 is the layer: the skin above the lips, then that below. They differ only where lips part.
    """
    axis = np.arange(-FIELD_REACH, FIELD_REACH + 1, dtype=np.float32)
    x, y = np.meshgrid(axis, axis)
    still = np.zeros_like(x)
    toward_weak = {"left": x, "right": -x, None: still + FIELD_REACH}[weak_side]
    strength = 1 - weakness * ramp(toward_weak, -14, 14)

    def both_sides(at: tuple[float, float], spread: tuple[float, float]) -> Array:
        return bump(x, y, at, spread) + bump(-x, y, at, spread)

    def layers(dx: Array, dy: Array, upper_lift: float = 0, lower_drop: Array = still) -> Array:
        lift = upper_lift * lips * bump(x, y, (0, 0), (np.inf, 9))
        return np.stack([np.stack([dx, dy - lift], -1), np.stack([dx, dy + lower_drop], -1)])

    # The gap is nil at the corners of the mouth, and widens below them to take in the whole chin.
    depth = np.maximum(y, 0)
    lips = np.clip(1 - (x / (MOUTH_HALF_WIDTH + 1.3 * depth)) ** 2, 0, None) ** (0.8 + depth / 25)
    chin = lips * ramp(y, 80, 32)
    lower_lip = lips * bump(x, y, (0, 0), (np.inf, 14))
    pursed = ramp(abs(x), 9, 0) * bump(x, y, (0, 0), (np.inf, 9))
    around_mouth = bump(x, y, (0, 0), (27, 17))
    corners = both_sides((21, -2), (14, 15))
    cheeks = bump(x, y, (0, 12), (42, 22)) * ramp(y, -16, 2)

    fields = {
        "jaw": layers(-0.12 * x * around_mouth, 4.5 * cheeks, 4.5, 11 * chin),
        "spread": layers(0.5 * x * around_mouth, -2 * corners),
        "smile": layers(0.42 * x * around_mouth, -5.5 * corners, 1.8, 4.5 * lower_lip + 1.2 * chin),
        "pucker": layers(-0.56 * x * around_mouth, 0.6 * y * bump(x, y, (0, 0), (15, 9))),
        "puff": layers(0.1 * x * both_sides((38, 0), (16, 20)), still, 0, 3 * pursed),
        "brow": layers(still, -6 * both_sides((25, -54), (22, 13)) * ramp(y, -42, -52)),
    }
    moving = np.stack([fields[name] for name in MOVEMENTS])
    # The jaw is one bone, so one weak side slows it only a little and tilts it hardly at all.
    moving[0] *= (0.7 + 0.3 * strength)[..., None]
    moving[1:] *= strength[..., None]
    sag = 2.5 * corners + 1.5 * both_sides((27, -53), (16, 8))
    resting = layers(still, (1 - strength) * sag if weak_side else still)
    return resting.astype(np.float32), moving.astype(np.float32)
