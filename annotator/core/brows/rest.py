"""What a participant's face reads at rest, and how much of a reading is only the turn of their head."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows.features import Floats
from annotator.core.brows.signals import MAD_TO_SD, thinned

# All levels are in the functions' unit, which is about one per cent of the eye distance.
BANDWIDTH = 1.0
BINS_TO_A_BANDWIDTH = 10
# A level this much higher must be held e times as long to count as rest: raises are held longer than frowns.
LOW_PREFERENCE = 5.0
STRETCH_S = 60
# A stretch of this length has as much say in its own resting level as all the participant's other frames.
OWN_SAY_S = 8.0
# How far a participant's slope on each of pitch, yaw, pitch² and yaw² is expected to be from the usual one.
SLOPE_SPREAD = np.array([0.5, 0.3, 0.05, 0.1])
# Neighbouring frames err alike, so however many there are, they count as this many.
INDEPENDENT_FRAMES = 10
ROBUST_ROUNDS = 8
# All that a tracker's error can be. A steeper slope is a real movement that comes with a nod.
PITCH_SLOPES = np.linspace(-3, 3, 31)
FAR_LESS, MAX_LEFT = 0.45, 5


def resting_brows(
    brows: Sequence[Floats], weights: Sequence[Floats], times_s: Sequence[NDArray[np.float64]]
) -> list[Floats]:
    """Each recording's (frames, 2) levels at rest. weights: how many seconds each frame counts for.

    Both brows must rest at once, because one that sinks while the other rises is not at rest.
    """
    means, tilts = [one.mean(axis=1) for one in brows], [(one[:, 0] - one[:, 1]) / 2 for one in brows]
    rests = _levels(means, weights, times_s, LOW_PREFERENCE)
    resting = [
        weight * (np.exp(-0.5 * ((mean - rest) / BANDWIDTH) ** 2) + 1e-6)
        for weight, mean, rest in zip(weights, means, rests, strict=True)
    ]
    return [
        np.column_stack([rest + tilt, rest - tilt])
        for rest, tilt in zip(rests, _levels(tilts, resting, times_s, np.inf), strict=True)
    ]


def _level(values: Floats, weights: Floats, low_preference: float) -> float:
    """The level that is held longest, with a preference for low ones."""
    centre, step = np.median(values), BANDWIDTH / BINS_TO_A_BANDWIDTH
    reach = 40 * BINS_TO_A_BANDWIDTH
    bins = np.clip(np.rint((values - centre) / step), -reach, reach).astype(np.intp) + reach
    kernel = np.exp(-0.5 * np.linspace(-3, 3, 6 * BINS_TO_A_BANDWIDTH + 1) ** 2)
    density = np.convolve(np.bincount(bins, weights, 2 * reach + 1), kernel, "same")
    is_peak = (density >= np.roll(density, 1)) & (density >= np.roll(density, -1))
    levels = step * np.arange(-reach, reach + 1)
    return float(centre + levels[np.argmax(is_peak * density * np.exp(-levels / low_preference))])


def _levels(
    curves: Sequence[Floats],
    weights: Sequence[Floats],
    times_s: Sequence[NDArray[np.float64]],
    low_preference: float,
) -> list[Floats]:
    """For each frame: the participant's level, drawn towards that of the minute around it."""
    overall = _level(np.concatenate(curves), np.concatenate(weights), low_preference)
    levels = []
    for curve, weight, times in zip(curves, weights, times_s, strict=True):
        count = int(np.clip((times[-1] - times[0]) / STRETCH_S, 1, len(curve)))
        stretches = np.array_split(np.arange(len(curve)), count)
        shifts = [
            (_level(curve[frames], weight[frames], low_preference) - overall)
            * (weight[frames].sum() / (weight[frames].sum() + OWN_SAY_S))
            for frames in stretches
        ]
        levels.append(overall + np.interp(np.arange(len(curve)), [one.mean() for one in stretches], shifts))
    return levels


def pose_terms(pose: Floats) -> Floats:
    return np.hstack([pose, pose**2])


def _expected_pitch_slope(values: Floats, pitch: Floats, usual: float) -> float:
    """The usual one, unless another leaves far less of the function in the frames where the head is tipped.

    Those may be so few that a robust regression would set them aside.
    """
    slopes = np.append(usual, PITCH_SLOPES)
    left = values - slopes[:, None] * pitch
    left = np.minimum(abs(left - np.median(left, axis=1, keepdims=True)), MAX_LEFT) @ pitch**2
    return float(slopes[np.argmin(left)]) if left.min() < FAR_LESS * left[0] else usual


def pose_slopes(values: Floats, pose: Floats, usual_pitch_slope: float) -> Floats:
    """How a function follows pose_terms in this participant, by robust regression from the usual slopes.

    Where the head's turn explains a function closely, as in a plain nod, the participant's own frames decide.
    Where much else goes on, the usual slopes stay, so a raise that comes with a tilt is not explained away.
    """
    values, terms = thinned(values), pose_terms(thinned(pose))
    usual = slopes = np.array([_expected_pitch_slope(values, terms[:, 0], usual_pitch_slope), 0, 0, 0])
    for _ in range(ROBUST_ROUNDS):
        left = values - terms @ slopes
        left -= np.median(left)
        spread = MAD_TO_SD * np.median(abs(left)) + 0.05
        weights = 1 / (1 + (left / (2 * spread)) ** 2)
        weights /= weights.sum()
        centred = terms - weights @ terms
        weighted = centred.T * weights * INDEPENDENT_FRAMES / spread**2
        precision = weighted @ centred + np.diag(SLOPE_SPREAD**-2)
        slopes = usual + np.linalg.solve(precision, weighted @ (values - terms @ usual))
    return slopes
