"""OpenFace's output, or any other table of tracked points, as the eyebrow detector's input."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.core.brows.features import (
    NOSE_BASE,
    POINT_NAMES,
    BrowFeatures,
    Source,
    features_of_action_units,
    features_of_points,
)
from annotator.core.errors import BadInput
from annotator.core.geometry import Floats
from annotator.core.intervals import nearest_edges
from annotator.formats.number_columns import Headings, read_headings, read_numbers
from annotator.formats.tables import MAX_ROWS
from annotator.formats.tracker_columns import (
    ACTION_UNITS,
    NEEDED,
    ColumnMapping,
    guessed_mapping,
    is_openface,
    places_of,
)

Columns = dict[str, Floats]

# Beyond these, a column of times is in some other unit.
SLOWEST_FPS, FASTEST_FPS = 1, 500
# OpenFace assumes this too, where a video states no rate.
OPENFACE_FPS = 30
# A file that is longer than its recording by more than this share is some other video's.
MAX_SURPLUS = 0.02


@dataclass(frozen=True)
class Tracked:
    features: BrowFeatures
    faces: list[int]
    """Every face in the file, the one seen most often first."""
    notes: list[str]
    """Sentences for the person who gave the file."""


def tracker_headings(path: Path, mapping: ColumnMapping | None = None) -> Headings:
    named = set((mapping or {}).values())
    return read_headings(path, lambda names: len(guessed_mapping(names)) + len(named.intersection(names)))


def read_tracker_file(
    path: Path,
    times_s: Floats | None = None,
    *,
    mapping: ColumnMapping | None = None,
    face: int | None = None,
    fps: float | None = None,
) -> Tracked:
    """times_s are the recording's, and overrule the file's own. So does fps, for a file without a recording.

    The mapping adds to the guessed one, and an empty heading in it drops a guess.
    """
    headings = tracker_headings(path, mapping)
    roles = {
        role: name for role, name in {**guessed_mapping(headings.names), **(mapping or {})}.items() if name
    }
    has_points = all(role in roles for role in NEEDED)
    if not has_points and not all(unit in roles for unit in ACTION_UNITS):
        raise _unusable(path, roles)
    places = places_of(roles, headings.names, path)
    lines, values = read_numbers(headings, list(places.values()))
    values[~(abs(values) < 1e15)] = np.nan
    columns = {"line": lines.astype(np.float64), **dict(zip(places, values.T, strict=True))}
    if "time_ms" in columns:
        columns["time_s"] = columns["time_ms"] / 1000
    notes: list[str] = []
    from_openface = is_openface(headings.names)

    columns["frame"] = _frame_indices(path, columns, times_s, notes, from_openface)
    if times_s is None:
        times_s = _own_times(path, columns, fps or _assumed_fps(columns, from_openface, notes))
    _compare_lengths(path, int(columns["frame"].max()) + 1, len(times_s) - 1, notes)
    faces, own = _one_face(path, columns, face, notes)
    kept = own & (columns.get("success", own) > 0) & (columns["frame"] < len(times_s) - 1)
    if failed := int(own.sum() - (columns.get("success", own)[own] > 0).sum()):
        notes.append(f"Rows where the tracker failed count as missing: {failed}.")

    def by_frame(names: list[str]) -> NDArray[np.float32]:
        table = np.full((len(names), len(times_s) - 1), np.nan, np.float32)
        frames = columns["frame"][kept].astype(np.intp)
        for row, name in zip(table, names, strict=True):
            if name in columns:
                row[frames] = columns[name][kept]
        return table.T

    if not has_points:
        notes.append("It has action units and no points, so no movement can be marked as one-sided.")
        return Tracked(features_of_action_units(times_s, by_frame(list(ACTION_UNITS))), faces, notes)
    is_solid = all(f"{role[:-1]}z" in roles for role in NEEDED) and any(
        f"{POINT_NAMES[k]}_z" in roles for k in NOSE_BASE
    )
    axes = "xyz" if is_solid else "xy"
    points = by_frame([f"{name}_{axis}" for name in POINT_NAMES for axis in axes])
    source: Source = "openface" if from_openface else "points"
    features = features_of_points(source, times_s, points.reshape(len(points), -1, len(axes)))
    return Tracked(features, faces, notes)


def _unusable(path: Path, roles: ColumnMapping) -> BadInput:
    lacking = [role for role in NEEDED if role not in roles]
    if len(lacking) < len(NEEDED):
        return BadInput(f"{path}: has no column for {', '.join(lacking)}.")
    units = [f"AU{unit[2:]}" for unit in ACTION_UNITS if unit not in roles]
    return BadInput(
        f"{path}: has neither points (x_17, y_17, … or X_17, Y_17, Z_17, …) nor {', '.join(units)}. "
        "For another tracker's table, map its columns to the corners of the brows and eyes."
    )


def _refuse_first(path: Path, lines: Floats, cause: str) -> None:
    if len(lines):
        raise BadInput(f"{path}, line {lines.min():.0f}: {cause}")


def _frame_indices(
    path: Path, columns: Columns, times_s: Floats | None, notes: list[str], counts_from_one: bool
) -> Floats:
    frames, lines = columns.get("frame"), columns["line"]
    # From a webcam, OpenFace numbers every frame 0.
    if frames is not None and frames.any():
        whole = (frames >= 0) & (frames <= MAX_ROWS) & (frames == np.rint(frames))
        _refuse_first(path, lines[~whole], f"the frame is not a whole number from 0 to {MAX_ROWS:,}.")
        if frames.min() > 1 and not counts_from_one:
            notes.append(f"It starts at frame {frames.min():.0f}; its frames are taken to count from 1.")
        return frames - min(frames.min(), 1)
    if "time_s" not in columns or not columns["time_s"].any():
        return np.arange(len(lines), dtype=np.float64)
    _refuse_first(path, lines[np.isnan(columns["time_s"])], "has neither a frame nor a time.")
    if times_s is None:
        return np.unique(columns["time_s"], return_inverse=True)[1].astype(np.float64)
    nearest = nearest_edges(columns["time_s"], times_s)
    _refuse_first(path, lines[nearest == len(times_s) - 1], "the time lies beyond the recording's end.")
    return nearest.astype(np.float64)


def _assumed_fps(columns: Columns, from_openface: bool, notes: list[str]) -> float | None:
    """OpenFace stamps a folder of pictures with 0, and some of its versions count a millisecond a frame."""
    if not from_openface or "time_s" not in columns:
        return None
    if np.ptp(np.nan_to_num(columns["time_s"])) * FASTEST_FPS > np.ptp(columns["frame"]):
        return None
    notes.append(
        f"Its timestamps are no real times, so {OPENFACE_FPS} frames a second are assumed. See --fps."
    )
    return OPENFACE_FPS


def _own_times(path: Path, columns: Columns, fps: float | None) -> Floats:
    """Frames without a row, and the end of the last one, are filled in at the pace of the others."""
    edges = np.arange(columns["frame"].max() + 2)
    if fps:
        return edges / fps
    timed = np.flatnonzero(np.isfinite(columns.get("time_s", np.nan * columns["line"])))
    frames, first_rows = np.unique(columns["frame"][timed], return_index=True)
    if len(frames) < 2 or not np.ptp(times := columns["time_s"][timed[first_rows]]):
        raise BadInput(f"{path}: has no times that advance from frame to frame. Give its frame rate (--fps).")
    steps = np.diff(times) / np.diff(frames)
    _refuse_first(
        path,
        columns["line"][timed[first_rows[1:][steps <= 0]]],
        "the time is no later than that of the frame before. With --fps, the times are ignored.",
    )
    step = float(np.mean(steps[steps < 1.5 * np.median(steps)]))
    if not SLOWEST_FPS <= 1 / step <= FASTEST_FPS:
        raise BadInput(
            f"{path}: its frames are {step:.3g} s apart, so its times cannot be seconds. "
            "Map the column as time_ms, or give the frame rate (--fps)."
        )
    beyond = np.minimum(edges - frames[0], 0) + np.maximum(edges - frames[-1], 0)
    filled = np.interp(edges, frames, times) + step * beyond
    if filled[0] < 0 < times[0]:
        filled[: int(frames[0])] = np.linspace(0, times[0], int(frames[0]), endpoint=False)
    return filled - min(filled[0], 0)


def _compare_lengths(path: Path, in_file: int, in_recording: int, notes: list[str]) -> None:
    if in_file > in_recording * (1 + MAX_SURPLUS) + 2:
        raise BadInput(
            f"{path}: has {in_file} frames and the recording {in_recording}. Is it another video's?"
        )
    if in_file != in_recording:
        rest = "count as missing" if in_file < in_recording else "are left out"
        notes.append(
            f"It has {in_file} frames and the recording {in_recording}; "
            f"the last {abs(in_recording - in_file)} {rest}."
        )


def _one_face(
    path: Path, columns: Columns, face: int | None, notes: list[str]
) -> tuple[list[int], NDArray[np.bool_]]:
    """The file's faces, and which rows are the chosen one's."""
    ids = np.nan_to_num(columns.get("face", 0 * columns["line"])).astype(np.int64)
    distinct, places = np.unique(ids, return_inverse=True)
    seen = np.bincount(places, columns["success"] > 0 if "success" in columns else None)
    faces = distinct[np.argsort(-seen, kind="stable")].tolist()
    listed = ", ".join(map(str, sorted(faces)[:10]))
    if face is not None and face not in faces:
        raise BadInput(f"{path}: has no face {face}, only {listed}.")
    if face is None and len(faces) > 1:
        notes.append(f"It has the faces {listed}; face {faces[0]}, which is seen most often, is used.")
    own = ids == (faces[0] if face is None else face)
    order = np.flatnonzero(own)[np.argsort(columns["frame"][own], kind="stable")]
    repeats = order[1:][np.diff(columns["frame"][order]) == 0]
    _refuse_first(path, columns["line"][repeats], "this face has a row for this frame already.")
    return faces, own
