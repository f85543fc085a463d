"""Key frames for a video without a task: sharp ones that differ from each other."""

import numpy as np

from annotator.core.geometry import Floats
from annotator.core.motion.signals import Steadied

BLURRIEST_SHARE = 0.4
BROWS_EYES_AND_LIPS = [*range(17, 27), *range(36, 68)]
# What ten degrees of turn, and the recording's whole length, count for against the shape's differences.
TURN_WEIGHT, TIME_WEIGHT = 8, 15


def varied_frames(face: Steadied, sharpness: Floats, count: int) -> list[int]:
    """The most usual face first, then each time the one that is furthest from all that were taken."""
    seen = np.flatnonzero(np.isfinite(face.turn_deg))
    if len(seen) <= count:
        return seen.tolist()
    sharpest = seen[np.argsort(-sharpness[seen], kind="stable")]
    frames = np.sort(sharpest[: max(count, round((1 - BLURRIEST_SHARE) * len(seen)))])
    shapes = face.points[frames][:, BROWS_EYES_AND_LIPS].reshape(len(frames), -1)
    traits = np.column_stack(
        [shapes, TURN_WEIGHT * face.turn_deg[frames] / 10, TIME_WEIGHT * frames / seen[-1]]
    )
    taken = [int(np.argmin(np.linalg.norm(traits - np.median(traits, axis=0), axis=1)))]
    nearest = np.full(len(frames), np.inf)
    while len(taken) < count:
        nearest = np.minimum(nearest, np.linalg.norm(traits - traits[taken[-1]], axis=1))
        taken.append(int(np.argmax(nearest)))
    return sorted(frames[taken].tolist())
