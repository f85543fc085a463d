"""Every figure about frames that were annotated twice, as plain data that JSON can hold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from annotator.core.bootstrap import Ints, Resamples, mean_estimate, numbered, sample_sd, share_pct
from annotator.core.bootstrap import undefined as undefined_estimate
from annotator.core.geometry import (
    Average,
    Floats,
    Size,
    face_error,
    nrmse_between_pct,
    point_errors_between_pct,
)
from annotator.core.rating_summary import resampling_unit
from annotator.core.scheme import PARTS, POINT_COUNT

WORST_FRAMES = 12
# The curve is in steps of a twentieth of a per cent. It stops at 10%, past which a face is simply wrong.
CURVE_PCT = np.arange(201) / 20
OTHER_FORMS: tuple[tuple[str, Average, Size], ...] = (
    ("Root mean square over the box diagonal", "rms", "diagonal"),
    ("Mean over the distance between the outer eye corners", "mean", "interocular"),
    ("Mean over √(width × height) of the box", "mean", "sqrt_area"),
)


class Frame(NamedTuple):
    """What is known about a frame that has two answers. Anything but its name may be empty."""

    name: str
    participant: str = ""
    group: str = ""
    task: str = ""
    annotators: tuple[str, ...] = ()
    id: str = ""


def mean_row(
    name: str, errors: Floats, participant: Ints, within: tuple[float, float] = (0, np.inf)
) -> dict[str, Any]:
    known = ~np.isnan(errors)
    errors, participant = errors[known], participant[known]
    return {
        "name": name,
        "n": len(errors),
        "participants": len(np.unique(participant)),
        "mean": mean_estimate(errors, participant, within)
        if len(errors)
        else undefined_estimate("Undefined where no frame has the needed points in both answers."),
        "sd": sample_sd(errors),
    }


def _breakdown(labels: Iterable[Iterable[str]], errors: Floats, participant: Ints) -> list[dict[str, Any]]:
    rows = defaultdict(list)
    for row, names in enumerate(labels):
        for name in filter(None, names):
            rows[name].append(row)
    return [mean_row(name, errors[rows[name]], participant[rows[name]]) for name in sorted(rows)]


def summarise_landmarks(first: Floats, second: Floats, frames: Sequence[Frame]) -> dict[str, Any] | None:
    """From two arrays of (frames, 68, 2). None if no frame has points that can be compared."""
    point_errors = point_errors_between_pct(first, second)
    kept = np.flatnonzero(~np.isnan(point_errors).all(axis=1))
    if not len(kept):
        return None
    first, second, point_errors = first[kept], second[kept], point_errors[kept]
    frames = [frames[row] for row in kept.tolist()]
    errors = face_error(point_errors)
    _, participant = numbered([resampling_unit(frame.name, frame.participant) for frame in frames])

    resamples = Resamples(participant)
    # Rounded, so that a frame at exactly 2% is never counted as under it.
    below = resamples.tally(np.searchsorted(CURVE_PCT, errors.round(9), side="right")).cumsum(axis=1)
    steps = np.minimum(np.arange(len(CURVE_PCT)), below.shape[1] - 1)
    curve = {
        limit: share_pct(below[:, step] / below[:, -1], resamples.units, len(errors))
        for limit, step in zip(CURVE_PCT.tolist(), steps, strict=True)
    }
    return {
        **mean_row("", errors, participant),
        "frames_without_participant": sum(not frame.participant for frame in frames),
        "points_left_out": int(np.isnan(point_errors).sum()),
        "median": float(np.median(errors)),
        "max": float(errors.max()),
        "under_2_pct": curve[2],
        "under_5_pct": curve[5],
        "curve": [{"limit_pct": limit, "under_pct": share} for limit, share in curve.items()],
        "forms": [
            mean_row(name, nrmse_between_pct(first, second, average=average, size=size), participant)
            for name, average, size in OTHER_FORMS
        ],
        "points": [mean_row(str(point), point_errors[:, point], participant) for point in range(POINT_COUNT)],
        "parts": [
            mean_row(part.name, face_error(point_errors[:, part.points]), participant) for part in PARTS
        ],
        "groups": _breakdown(([frame.group] for frame in frames), errors, participant),
        "tasks": _breakdown(([frame.task] for frame in frames), errors, participant),
        "annotators": _breakdown((frame.annotators for frame in frames), errors, participant),
        "worst": [
            {
                **frames[row]._asdict(),
                "annotators": list(frames[row].annotators),
                "nrmse_pct": float(errors[row]),
            }
            for row in np.argsort(-errors, kind="stable")[:WORST_FRAMES]
        ],
    }
