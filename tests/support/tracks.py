"""A face's 68 points in 3D, moved as a test asks, and the files that trackers would write of it."""

import numpy as np
from scipy.spatial.transform import Rotation

from annotator.core.brows.features import SCHEME_NUMBERS, USUAL_Z, features_of_points
from annotator.vision.mean_shape import mean_shape_in
from annotator.vision.synthetic import write_demo_clip

EYE_DISTANCE_MM = 63
BROW_POINTS = {"right": range(17, 22), "left": range(22, 27), "both": range(17, 27)}


def resting_face():
    flat = mean_shape_in((0, 0, 150, 150))
    eyes = flat[[36, 39, 42, 45]]
    face = np.zeros((68, 3))
    face[:, :2] = (flat - eyes.mean(axis=0)) * 2 * EYE_DISTANCE_MM / (eyes[2:] - eyes[:2])[:, 0].sum()
    face[SCHEME_NUMBERS, 2] = USUAL_Z * EYE_DISTANCE_MM / 100
    return face


def clock(length_s, fps):
    """times_s. With fps "variable", the rate falls from 30 to 15 midway and no two steps are alike."""
    if fps != "variable":
        return np.arange(round(length_s * fps) + 1) / fps
    steps = np.repeat([1 / 30, 1 / 15], [round(length_s * 15), round(length_s * 7.5)])
    return np.append(0, np.cumsum(steps * np.random.default_rng(0).uniform(0.7, 1.3, len(steps))))


def pulse(times_s, start_s, end_s, ramp_s=0.15):
    """(frames,): 0 outside the stretch and 1 inside, with smooth flanks."""
    middles = (times_s[:-1] + times_s[1:]) / 2
    return np.sin(np.pi / 2 * np.clip(np.minimum(middles - start_s, end_s - middles) / ramp_s, 0, 1)) ** 2


def moving_face(times_s, events=(), *, pitch=0, yaw=0, shut=0, noise_mm=0.15, raise_mm=6, seed=0, face=None):
    """(frames, 68, 3) in mm before a camera. An event is (start_s, end_s, label, side)."""
    frames = len(times_s) - 1
    points = np.tile(resting_face() if face is None else face, (frames, 1, 1))
    for start_s, end_s, label, side in events:
        span = slice(max(np.searchsorted(times_s, start_s) - 1, 0), np.searchsorted(times_s, end_s))
        amount = pulse(times_s[span.start : span.stop + 1], start_s, end_s)[:, None]
        for point in BROW_POINTS[side]:
            way = (0, -raise_mm, 0) if label == "raise" else (2 if point < 22 else -2, 3, 0)
            points[span, point] += amount * way
    lids = points[:, [41, 40, 47, 46]] - points[:, [37, 38, 43, 44]]
    points[:, [37, 38, 43, 44]] += np.reshape(shut, (-1, 1, 1)) * lids
    turns = Rotation.from_euler("xy", np.column_stack([np.broadcast_to(one, frames) for one in (pitch, yaw)]))
    points = points @ turns.inv().as_matrix() + (20, -30, 600)
    return points + np.random.default_rng(seed).normal(0, noise_mm, points.shape)


def projected(points):
    return 500 * points[..., :2] / points[..., 2:] + (320, 240)


def features(times_s, points, source="openface"):
    return features_of_points(source, times_s, points[:, SCHEME_NUMBERS])


def openface_text(times_s, points, separator=", ", failed=(), face_id=0):
    axes = "XYZ" if points.shape[2] == 3 else "xy"
    header = ["frame", "face_id", "timestamp", "confidence", "success"]
    lines = [separator.join(header + [f"{axis}_{n}" for axis in axes for n in range(68)])]
    cells = separator.join(["%d", "%d", "%.3f", "0.98", "%d"] + ["%.1f"] * points[0].size)
    for n, shape in enumerate(points):
        lines.append(cells % (n + 1, face_id, times_s[n], n not in failed, *shape.T.ravel().tolist()))
    return "\n".join(lines) + "\n"


def write_brow_task(folder, seed):
    """Writes a demo BROW clip, and returns it with the first and last frame of each of its five raises."""
    path = folder / f"brow{seed}.mp4"
    clip = write_demo_clip(path, task="BROW", weak_side=None, weakness=0, seed=seed, repetitions=5)
    starts, peaks = (
        [frame for frame, _, phase in clip.key_frames if phase == name] for name in ("rest", "peak")
    )
    return path, [(start + 1, 2 * peak - start - 1) for start, peak in zip(starts, peaks, strict=True)]
