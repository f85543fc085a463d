"""How the errors of a starting shape go together. fitting/refit.py learns it, and refit.js uses it."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.core.geometry import Floats

FILE = Path(__file__).with_name("refit_priors.json")

# Palsy moves one side alone, whatever healthy faces do. So while a point of one group is dragged, the
# other group of its pair holds still.
HELD_APART = (
    ((17, 18, 19, 20, 21), (22, 23, 24, 25, 26)),
    ((37, 38, 40, 41), (43, 44, 46, 47)),
    ((48, 49, 59, 60), (53, 54, 55, 64)),
)
# The share of each coordinate's variance that is added as its own.
OWN_SHARE = 0.003
# An annotator leaves a point that is within this share of the face's diagonal.
CLOSE_ENOUGH = 0.02


def level_axis(shapes: Floats) -> NDArray[np.complex128]:
    """For each shape (..., 68, 2), a complex number along its eyes that is as long as its points' spread."""
    points = shapes @ np.array([1, 1j])
    across = points[..., 42:48].mean(axis=-1) - points[..., 36:42].mean(axis=-1)
    return np.exp(1j * np.angle(across)) * points.std(axis=-1)


def _as_pairs(points: NDArray[np.complex128]) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def levelled(offsets: Floats, shapes: Floats) -> Floats:
    """Offsets (faces, 68, 2) in the frame where each shape's eyes are level and its points' spread is 1."""
    return _as_pairs(offsets @ np.array([1, 1j]) / level_axis(shapes)[:, None])


def covariance(starts: Floats, truths: Floats, reach: float) -> Floats:
    """Of the starts' errors, (136, 136). `reach` is how far, in face sizes, a correlation is believed."""
    errors = levelled(truths - starts, starts).reshape(len(starts), -1)
    # A few gross failures would otherwise decide how ordinary errors go together.
    sizes = (errors**2).mean(axis=1, keepdims=True)
    errors /= (sizes / sizes.mean()) ** 0.25
    learned = errors.T @ errors / len(errors)
    shape = levelled(starts - starts.mean(axis=1, keepdims=True), starts).mean(axis=0).repeat(2, axis=0)
    believed = np.exp(-np.linalg.norm(shape[:, None] - shape, axis=2) / reach)
    return learned * (believed + OWN_SHARE * np.eye(len(learned)))


def packed(covariance: Floats, slack: float) -> dict[str, Any]:
    """A prior as the editor reads it: the Cholesky factor, a byte an entry, still valid when rounded."""
    factor = np.linalg.cholesky(covariance)
    steps = abs(factor).max(axis=1) / 127
    entries = np.rint(factor / steps[:, None]) + 128
    np.fill_diagonal(entries, entries.diagonal().clip(129))
    lower = entries[np.tril_indices(len(factor))].astype(np.uint8)
    return {
        "slack": slack,
        "row_steps": [float(f"{step:.4g}") for step in steps],
        "factor": base64.b64encode(lower.tobytes()).decode(),
    }


def unpacked(prior: dict[str, Any]) -> Floats:
    steps = np.array(prior["row_steps"])
    factor = np.zeros((len(steps), len(steps)))
    factor[np.tril_indices(len(steps))] = np.frombuffer(base64.b64decode(prior["factor"]), np.uint8) - 128.0
    return factor @ factor.T * np.outer(steps, steps)


def drags_needed(prior: dict[str, Any], starts: Floats, truths: Floats, diagonals: Floats) -> list[int]:
    """For each face, how often its worst point is dragged to its place until all are close enough.

    It refits as refit.js does, because a worker has no browser. A true point of NaN is never dragged.
    """
    prior_covariance, counts = unpacked(prior), []
    opposite = {point: [*b] for pair in HELD_APART for a, b in (pair, pair[::-1]) for point in a}
    for start, truth, diagonal in zip(starts, truths, diagonals, strict=True):
        points, pinned = start.copy(), []
        while (errors := np.nan_to_num(np.hypot(*(truth - points).T))).max() > CLOSE_ENOUGH * diagonal:
            worst, axis = int(errors.argmax()), level_axis(points)
            pinned.append(worst)
            pull = np.zeros_like(points)
            pull[worst] = _as_pairs(complex(*(truth - points)[worst]) / axis)
            noise = np.full_like(points, (prior["slack"] * (pull**2).sum()) ** 2)
            noise[pinned + opposite.get(worst, [])] = 0
            weights = np.linalg.solve(prior_covariance + np.diag(noise.ravel()), pull.ravel())
            points -= _as_pairs((noise * weights.reshape(-1, 2)) @ np.array([1, 1j]) * axis)
            points[worst] = truth[worst]
        counts.append(len(pinned))
    return counts


def priors() -> dict[str, Any]:
    """By what the work starts from: "pre_label" or "mean_shape"."""
    return json.loads(FILE.read_text())
