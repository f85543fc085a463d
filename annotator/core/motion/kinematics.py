"""The measured counterparts of the five rated aspects."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from annotator.core.geometry import Floats
from annotator.core.motion.repetitions import Repetition

# The tracker alone can make an even pucker look lopsided by a third.
WEAK_FROM_PCT = 35
LEAST_FOR_A_TREND = 3
REST_S = 0.25


class Measured(TypedDict):
    """Lengths are in per cent of the eye distance. Right and left are the participant's."""

    range_of_motion: float
    peak_speed: float
    peak_acceleration: float
    right: float
    left: float
    asymmetry_pct: float | None
    duration_s: float


class Summary(TypedDict):
    repetitions: int
    range_of_motion: float
    peak_speed: float
    peak_acceleration: float
    asymmetry_pct: float | None
    weak_side: str
    variability_pct: float | None
    trend_pct: float | None
    syllable_rate_hz: float | None


def _asymmetry_pct(right: float, left: float) -> float | None:
    """Above 0 where the left side moves less. A side that is dragged the wrong way counts as still."""
    right, left = max(right, 0), max(left, 0)
    return 100 * (right - left) / max(right, left) if right or left else None


def measure(course: Floats, times_s: Floats, one: Repetition, *, rests: bool) -> Measured | None:
    """None if a frame of it is missing. course: from `smoothed`, with the right side before the left."""
    position, speed, acceleration = course[:, one.start : one.end + 1]
    if np.isnan(position).any():
        return None
    # A movement starts a little before it can be seen, so a rest is measured before that.
    earliest = int(np.searchsorted(times_s, times_s[one.start] - REST_S)) if rests else one.start
    rest = np.nanmedian(course[0, earliest : one.start + 1], axis=0)
    whole, right, left = (course[0, one.peak] - rest).tolist()
    return Measured(
        range_of_motion=whole,
        peak_speed=float(abs(speed[:, 0]).max()),
        peak_acceleration=float(abs(acceleration[:, 0]).max()),
        right=right,
        left=left,
        asymmetry_pct=_asymmetry_pct(right, left),
        duration_s=float(times_s[one.end] - times_s[one.start]),
    )


def summarise(repetitions: Sequence[Measured | None], syllable_rate_hz: float | None) -> Summary | None:
    places = [place for place, one in enumerate(repetitions) if one]
    known = [one for one in repetitions if one]
    if not known:
        return None
    rows = [
        [m["range_of_motion"], m["peak_speed"], m["peak_acceleration"], m["right"], m["left"]] for m in known
    ]
    mean, speed, acceleration, right, left = np.mean(rows, axis=0).tolist()
    ranges, asymmetry = np.array(rows)[:, 0], _asymmetry_pct(right, left)
    is_lopsided = asymmetry is not None and abs(asymmetry) >= WEAK_FROM_PCT
    has_trend = len(known) >= LEAST_FOR_A_TREND and mean > 0
    return Summary(
        repetitions=len(known),
        range_of_motion=mean,
        peak_speed=speed,
        peak_acceleration=acceleration,
        asymmetry_pct=asymmetry,
        weak_side=("left" if right > left else "right") if is_lopsided else "",
        variability_pct=float(100 * ranges.std(ddof=1) / mean) if len(known) > 1 and mean > 0 else None,
        trend_pct=float(100 * np.polyfit(places, ranges, 1)[0] / mean) if has_trend else None,
        syllable_rate_hz=syllable_rate_hz,
    )
