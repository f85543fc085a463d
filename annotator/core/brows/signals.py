"""Which frames can be trusted, and the measures of each brow that the raise and frown functions weigh."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows.features import (
    BROW_CORNERS,
    EYE_CORNERS,
    NOSE_BASE,
    USUAL_Z,
    BrowFeatures,
    Floats,
    Source,
    pair,
)

MEASURES = ("height", "inner_height", "eye_opening", "inward", "furrows")
EYE_OPENING, INWARD, FURROWS = map(MEASURES.index, ("eye_opening", "inward", "furrows"))
MAX_TURN = np.radians(55)
# How far a point can stray, in per cent of the eye distance, before the tracker has slipped.
MAX_BONE_SHIFT, MAX_BROW_SHIFT = 18, 40
# Smooth skin counts as having furrows this deep, so that a rise from next to nothing is no large ratio.
SMOOTH_SKIN = 0.005
SMOOTHING_S = 0.1
SAMPLE_FRAMES = 5000
MAD_TO_SD = 1.4826


@dataclass(frozen=True)
class Signals:
    """A recording with its unusable frames bridged, so that no array holds NaN."""

    source: Source
    layout: bytes
    """Levels compare only between recordings that are alike in this: the same points, in 2D or in 3D."""
    times_s: NDArray[np.float64]
    usable: NDArray[np.bool_]
    measures: Floats
    """(frames, 2, MEASURES): the right brow, then the left. A measure that the source lacks is 0."""
    pose: Floats
    """(frames, 2): pitch and yaw, in tenths of a radian."""


def thinned(values: NDArray[np.generic]) -> Floats:
    """Enough of the rows, evenly spread, for a median or a regression."""
    return np.asarray(values[:: len(values) // SAMPLE_FRAMES + 1], np.float64)


def usual_shape(points: Floats) -> Floats:
    """(points, 3): the median over the frames, which is NaN for a point that no frame has."""
    return np.ma.median(np.ma.masked_invalid(thinned(points)), axis=0).filled(np.nan).astype(np.float32)


def usable_frames(features: BrowFeatures) -> NDArray[np.bool_]:
    """Those with a face that is turned to the camera and has a shape that this face can take."""
    if features.source == "action_units":
        return np.asarray(np.isfinite(features.action_units).all(axis=1))
    points = features.points
    seen = np.isfinite(points[:, EYE_CORNERS + BROW_CORNERS, 0]).all(axis=1)
    seen &= (abs(features.pose) < MAX_TURN).all(axis=1)
    if not seen.any():
        return seen
    shifts = abs(points[:, :, :2] - usual_shape(points[seen])[:, :2])
    slipped = (shifts[:, EYE_CORNERS + NOSE_BASE] > MAX_BONE_SHIFT).any(axis=(1, 2))
    return seen & ~slipped & ~(shifts[:, BROW_CORNERS] > MAX_BROW_SHIFT).any(axis=(1, 2))


def bridged(values: Floats, usable: NDArray[np.bool_]) -> Floats:
    """(frames, ...) with unusable and missing values drawn straight between their neighbours, else 0."""
    columns = np.array(values.reshape(len(values), -1).T, np.float64, order="C")
    for column in columns:
        known = usable & np.isfinite(column)
        if not known.all():
            places = np.flatnonzero(known)
            column[~known] = np.interp(np.flatnonzero(~known), places, column[places]) if len(places) else 0
    return columns.T.reshape(values.shape)


def signals_of(features: BrowFeatures) -> Signals:
    usable = usable_frames(features)
    measures = np.zeros((len(features), 2, len(MEASURES)))
    if features.source == "action_units":
        inner_raiser, outer_raiser, lowerer = features.action_units.T[:, :, None]
        measures[:, :, MEASURES.index("height")] = (inner_raiser + outer_raiser) / 2
        measures[:, :, INWARD] = lowerer
    else:
        x, y = features.points[:, :, 0], features.points[:, :, 1]
        eyes = (y[:, pair("eye_inner")] + y[:, pair("eye_outer")]) / 2
        inner, middle, outer = (eyes - y[:, pair(f"brow_{part}")] for part in ("inner", "middle", "outer"))
        height = (inner + outer) / 2
        if np.isfinite(middle).any():
            height = (height + middle) / 2
        opening = y[:, pair("lower_lid")] - y[:, pair("upper_lid")]
        inward = -abs(x[:, pair("brow_inner")])
        furrows = np.log(features.furrows + SMOOTH_SKIN)[:, None].repeat(2, axis=1)
        measures = np.stack([height, inner - outer, opening, inward, furrows], axis=2)
    pose = 10 * bridged(features.pose, usable)
    points = features.points[usable][:: len(usable) // 100 + 1]
    has = [np.isfinite(points).any(axis=(0, 2)), np.isfinite(measures).any(axis=(0, 1))]
    layout = np.concatenate([*has, (points[:, :, 2] == USUAL_Z).any(axis=0)]).tobytes()
    return Signals(features.source, layout, features.times_s, usable, bridged(measures, usable), pose)


def integral(values: Floats, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
    """(frames + 1,): the area under a curve up to each of times_s."""
    return np.append(0, np.cumsum(values * np.diff(times_s)))


def smoothed(values: Floats, times_s: NDArray[np.float64]) -> Floats:
    """(frames,) without one-frame spikes, and averaged over a time that is the same at any frame rate."""
    padded = np.pad(values, 1, mode="reflect")
    before, after = padded[:-2], padded[2:]
    area = integral(np.clip(values, np.minimum(before, after), np.maximum(before, after)), times_s)
    middles = (times_s[:-1] + times_s[1:]) / 2
    start, end = (np.clip(middles + way * SMOOTHING_S / 2, times_s[0], times_s[-1]) for way in (-1, 1))
    return (np.interp(end, times_s, area) - np.interp(start, times_s, area)) / (end - start)


def jitter(values: Floats, usable: NDArray[np.bool_]) -> float:
    """The tracker's noise from frame to frame. Second differences hold next to none of a real movement."""
    bends = np.diff(values[usable], 2)
    return float(MAD_TO_SD * np.median(abs(bends)) / np.sqrt(6)) if len(bends) else 0.0
