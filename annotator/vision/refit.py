"""How the errors of a starting shape go together. fitting/refit.py learns it, and refit.js uses it."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np

from annotator.vision.engines.interface import Floats

FILE = Path(__file__).with_name("refit_priors.json")

# Palsy moves one side alone, whatever healthy faces do. So while a point of one group is dragged, the
# other group of its pair holds still.
HELD_APART = (
    ((17, 18, 19, 20, 21), (22, 23, 24, 25, 26)),
    ((37, 38, 40, 41), (43, 44, 46, 47)),
    ((48, 49, 59, 60), (53, 54, 55, 64)),
)


def levelled(offsets: Floats, shapes: Floats) -> Floats:
    """Offsets (faces, 68, 2) in the frame where each shape's eyes are level and its points' spread is 1."""
    points = shapes @ np.array([1, 1j])
    across = points[:, 42:48].mean(axis=1) - points[:, 36:42].mean(axis=1)
    turned = offsets @ np.array([1, 1j]) / (across / abs(across) * points.std(axis=1))[:, None]
    return np.stack([turned.real, turned.imag], axis=-1)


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


def priors() -> dict[str, Any]:
    """By what the work starts from: "pre_label" or "mean_shape"."""
    return json.loads(FILE.read_text())
