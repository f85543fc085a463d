"""The answers to one frame, ready to be drawn over its picture."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from annotator.core.disagreement import placed_points
from annotator.core.geometry import Floats, nrmse_between_pct
from annotator.core.scheme import CONTOURS
from annotator.models import Assignment
from annotator.reports.agreement.study import START_NAMES

MARGIN = 0.15


def _lines(starts: Floats, ends: Floats) -> str:
    """An SVG path of the segments that have both ends."""
    segments = np.hstack([starts, ends])
    placed = segments[~np.isnan(segments).any(axis=1)]
    return "".join(f"M{x1:.2f} {y1:.2f}L{x2:.2f} {y2:.2f}" for x1, y1, x2, y2 in placed)


def overlay(answers: Sequence[Assignment]) -> dict[str, Any]:
    """For one or more answers to a frame. Coordinates are the picture's, whose corner is at (-0.5, -0.5)."""
    links = np.array([link for contour in CONTOURS for link in pairwise(contour)])
    shown: list[dict[str, Any]] = []
    faces = []
    for answer in answers:
        assert answer.unaided
        unusable = answer.unaided.answer["unusable"].strip()
        points = placed_points(answer.unaided.answer) * (np.nan if unusable else 1)
        faces.append(points)
        error = float(nrmse_between_pct(points, faces[0])) if shown else np.nan
        shown.append(
            {
                "assignment": answer,
                "start": START_NAMES[answer.start],
                "unusable": unusable,
                "contours": _lines(points[links[:, 0]], points[links[:, 1]]),
                # A line of no length with round ends is a dot of constant size at any zoom.
                "dots": _lines(points, points),
                "gaps": _lines(faces[0], points) if shown else "",
                "nrmse_pct": None if np.isnan(error) else error,
            }
        )
    recording = answers[0].recording
    placed = np.concatenate(faces)
    placed = placed[~np.isnan(placed).any(axis=1)]
    if not len(placed):
        placed = np.array([[0, 0], [recording.width, recording.height]])
    low, high = placed.min(axis=0), placed.max(axis=0)
    margin = max(MARGIN * (high - low).max(), 10)
    view_box = " ".join(f"{value:.1f}" for value in (*(low - margin), *(high - low + 2 * margin)))
    return {"answers": shown, "view_box": view_box}
