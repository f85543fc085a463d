"""What the detector needs of a recording: the upper face with the head's motion taken out, frame by frame.

Lengths are in per cent of the distance between the eyes' centres. In the head's frame, x grows towards the
participant's left, y downwards and z towards the back of the head, from midway between the eyes.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
# Trackers err in their own ways, so each kind of input has weights of its own.
Source = Literal["mesh", "openface", "points", "action_units"]

# Each point's number in the 68-point scheme, and its usual z, which stands in where a tracker gives none.
_PAIRED = {
    "brow_outer": (17, 26, 12),
    "brow_middle": (19, 24, 1),
    "brow_inner": (21, 22, -14),
    "eye_outer": (36, 45, 4),
    "eye_inner": (39, 42, -4),
    "upper_lid": (38, 43, -3),
    "lower_lid": (40, 47, -3),
    "nostril": (31, 35, -33),
    "mouth_corner": (48, 54, -20),
}
_POINTS = {
    **{f"right_{name}": (right, z) for name, (right, _, z) in _PAIRED.items()},
    **{f"left_{name}": (left, z) for name, (_, left, z) in _PAIRED.items()},
    "nose_tip": (30, -53),
    "nose_base": (33, -39),
}
POINT_NAMES = tuple(_POINTS)
SCHEME_NUMBERS = [number for number, _ in _POINTS.values()]
USUAL_Z = np.array([z for _, z in _POINTS.values()], np.float32)
NOSE_TIP_Y = 46
# How far the line from the eyes to the base of the nose leans forward, in radians.
NOSE_LEAN = 0.48


def pair(name: str) -> list[int]:
    """Where the right and the left point of this name stand in POINT_NAMES."""
    return [POINT_NAMES.index(f"{side}_{name}") for side in ("right", "left")]


EYE_CORNERS = pair("eye_outer") + pair("eye_inner")
BROW_CORNERS = pair("brow_outer") + pair("brow_inner")
NOSE_TIP = POINT_NAMES.index("nose_tip")
NOSE_BASE = [*pair("nostril"), POINT_NAMES.index("nose_base")]


@dataclass(frozen=True)
class BrowFeatures:
    """NaN marks what a frame, or the whole source, does not have."""

    source: Source
    times_s: NDArray[np.float64]
    """(frames + 1,)"""
    points: Floats
    """(frames, POINT_NAMES, 3) in the head's frame."""
    pose: Floats
    """(frames, 2): pitch, positive downwards, and yaw, in radians."""
    furrows: Floats
    """(frames,) depth of the furrows between the brows."""
    action_units: Floats
    """(frames, 3): OpenFace's intensities of AU1, AU2 and AU4."""

    def __len__(self) -> int:
        return len(self.times_s) - 1

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(arrays["source"].item(), **{name: arrays[name] for name in arrays if name != "source"})


def features_of_points(
    source: Source, times_s: NDArray[np.float64], points: Floats, furrows: Floats | None = None
) -> BrowFeatures:
    """points: (frames, POINT_NAMES, 2 or 3) in any unit, with y downwards and z away from the camera."""
    with np.errstate(all="ignore"):  # A lost face may have all its points in one place.
        centred = (points - points[:, EYE_CORNERS].mean(axis=1, keepdims=True)).astype(np.float32)
        across = centred[:, EYE_CORNERS[1::2]].sum(axis=1)
        centred *= 100 / np.linalg.norm(across, axis=1)[:, None, None]
        levelled, pose = (_turn_solid if points.shape[2] == 3 else _turn_flat)(centred, _unit(across))
    levelled[~np.isfinite(levelled)] = np.nan
    if furrows is None:
        furrows = _absent(len(points))
    return BrowFeatures(source, times_s, levelled, pose, np.array(furrows), _absent(len(points), 3))


def features_of_action_units(times_s: NDArray[np.float64], intensities: Floats) -> BrowFeatures:
    frames = len(intensities)
    points, pose = _absent(frames, len(POINT_NAMES), 3), np.zeros((frames, 2), np.float32)
    return BrowFeatures("action_units", times_s, points, pose, _absent(frames), intensities)


def _absent(*shape: int) -> Floats:
    return np.broadcast_to(np.float32(np.nan), shape)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _turn_solid(points: Floats, across: Floats) -> tuple[Floats, Floats]:
    """The eyes' corners and the base of the nose set the head's axes, because the brows do not move them."""
    nose = points[:, NOSE_BASE].mean(axis=1)
    nose = _unit(nose - np.vecdot(nose, across)[:, None] * across)
    down = nose * np.float32(np.cos(NOSE_LEAN)) + np.cross(across, nose) * np.float32(np.sin(NOSE_LEAN))
    axes = np.stack([across, down, np.cross(across, down)], axis=2)
    return points @ axes, np.arcsin(np.stack([down[:, 2], across[:, 2]], axis=1))


def _turn_flat(points: Floats, across: Floats) -> tuple[Floats, Floats]:
    """The nose's tip shows how the head is turned, and each point is taken to lie at its usual depth."""
    x = np.vecdot(points, across[:, None])
    y = np.vecdot(points, (across[:, ::-1] * np.array([-1, 1], np.float32))[:, None])
    # Sides that are named as the picture shows them turn the face upside down.
    if np.nansum(y[:, BROW_CORNERS]) > 0:
        y = -y
    reach = -USUAL_Z[NOSE_TIP]
    yaw = np.nan_to_num(np.arctan(x[:, NOSE_TIP] / reach))[:, None]
    y *= np.cos(yaw)
    pitch = np.nan_to_num(np.clip((y[:, NOSE_TIP] - NOSE_TIP_Y) / reach, -0.7, 0.7))[:, None]
    y = (y + USUAL_Z * np.sin(pitch)) / np.cos(pitch)
    x += (y * np.sin(pitch) + USUAL_Z * np.cos(pitch)) * np.tan(yaw)
    return np.stack([x, y, np.broadcast_to(USUAL_Z, x.shape)], axis=2), np.hstack([pitch, yaw])
