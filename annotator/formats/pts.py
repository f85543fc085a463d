"""iBUG's .pts files, in which the centre of the top-left pixel is (1, 1)."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotator.core.errors import BadInput
from annotator.core.scheme import POINT_COUNT

MAX_BYTES = 100_000
MAX_COORDINATE_PX = 1e6
BRACES = re.compile(r"([^{]*\{)([^}]*)\}")


def _points(lines: list[str]) -> NDArray[np.float64] | None:
    """None unless each line is empty, or an x and a y."""
    pairs = [words for line in lines if (words := line.split())]
    try:
        points = np.array(pairs, np.float64).reshape(len(pairs), 2)
    except ValueError:
        return None
    unplaced = np.isnan(points)
    is_wrong = (np.abs(points) > MAX_COORDINATE_PX).any() or (unplaced[:, 0] != unplaced[:, 1]).any()
    return None if is_wrong else points


def read_pts(path: Path) -> NDArray[np.float64]:
    """The file's face as (68, 2), counted from 0. A point that was not placed is NaN."""
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path}: over {MAX_BYTES // 1000} kB, which is too large for a .pts file.")
    # Only the numbers matter, and they are ASCII in any 8-bit encoding.
    found = BRACES.match(path.read_text(encoding="ascii", errors="replace"))
    if not found or "\0" in found[0]:
        raise BadInput(
            f"{path}: not a whole .pts file, which is plain text with its points between {{ and }}."
        )
    lines = found[2].replace(",", ".").split("\n")
    if (points := _points(lines)) is None:
        at = next(at for at, line in enumerate(lines) if _points([line]) is None)
        number, line = found[1].count("\n") + 1 + at, found[2].split("\n")[at]
        raise BadInput(f"{path}, line {number}: {line.strip()[:40]!r} is not an x and a y.")
    if len(points) != POINT_COUNT:
        raise BadInput(f"{path}: should have {POINT_COUNT} points, but has {len(points)}.")
    return points - 1


def pts_text(points: ArrayLike) -> str:
    """A .pts file for (68, 2) points counted from 0. One that was not placed is written "nan nan"."""
    coordinates = (np.asarray(points, dtype=np.float64) + 1).ravel().tolist()
    count = len(coordinates) // 2
    lines = "%.10g %.10g\n" * count % tuple(coordinates)
    return f"version: 1\nn_points: {count}\n{{\n{lines}}}\n"
