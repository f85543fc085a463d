"""Intervals as a table, a row each. Frames count from 0, and the last one is included."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.core.intervals import EVENT_GRADES, QUIET, SIDES, UNSEEN, Interval, Segment
from annotator.formats.marks import MAX_SECONDS, SIDE_TIERS, Mark, MarkFile
from annotator.formats.tables import MAX_ROWS, MISSING, Row, read_table, write_csv

COLUMNS = ("start_s", "end_s", "start_frame", "end_frame", "label", "side", "class", "score")
FRAMES = ("start_frame", "end_frame")
# The headings of a start and an end, and how many of their unit make a second. The last two are ELAN's.
TIMES = {
    ("start_s", "end_s"): 1,
    ("start_ms", "end_ms"): 1000,
    ("start", "end"): 1,
    ("start_time", "end_time"): 1,
    ("onset", "offset"): 1,
    ("tmin", "tmax"): 1,
    ("begin_time_ss_msec", "end_time_ss_msec"): 1,
    ("begin_time_msec", "end_time_msec"): 1000,
}
TEXTS = ("label", "annotation", "text", "type")
RECORDINGS = ("recording", "video", "file")
CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2}(?:\.\d{1,9})?)")


def read_interval_csv(path: Path) -> MarkFile:
    table = read_table(path, *((*edges, text) for text in TEXTS for edges in (*TIMES, FRAMES)))
    text_column, recording_column = (
        next((name for name in names if name in table.columns), "") for names in (TEXTS, RECORDINGS)
    )
    times = next((pair for pair in TIMES if set(pair) <= set(table.columns)), None)
    marks, unlabelled = [], 0
    for row in table.rows:
        text, grade = row.text(text_column), row.text("class").upper()
        if text.casefold() in MISSING:
            text = ""
        seconds, frames = _seconds(row, times) if times else None, _frames(row)
        if not seconds and not frames:
            raise row.error("has no start and end.")
        if not frames and seconds and seconds[0] == seconds[1]:
            raise row.error("ends when it starts.")
        if grade not in (EVENT_GRADES if text else (QUIET, UNSEEN)):
            grade = ""
        if text or grade:
            score = (row.number("score") or 0) if grade else 0
            marks.append(Mark(_tier(row), text, seconds, frames, grade, score, row.text(recording_column)))
        else:
            unlabelled += 1
    notes = [f"Rows without a label are left out: {unlabelled}."] if unlabelled else []
    return MarkFile(path, list(dict.fromkeys(mark.tier for mark in marks if mark.text)), marks, notes=notes)


def _tier(row: Row) -> str:
    typed = row.text("side").casefold().rstrip(".")
    if typed in MISSING:
        return row.text("tier") or SIDE_TIERS["both"]
    for side in SIDES:
        if typed in (side, side[0]):
            return ", ".join(filter(None, (row.text("tier"), SIDE_TIERS[side])))
    raise row.error(f"side is {typed[:40]!r}; it can be left, right or both.")


def _edges(row: Row, names: Sequence[str], values: Sequence[float | None], most: float) -> list[float]:
    edges = [value for value in values if value is not None]
    if len(edges) == 1:
        raise row.error(f"{names[values.index(None)]} is empty.")
    if edges and edges[1] < edges[0]:
        raise row.error(f"{names[1]} is before {names[0]}.")
    if edges and (edges[0] < 0 or edges[1] > most):
        raise row.error(f"{names[0]} and {names[1]} must lie between 0 and {most:,.0f}.")
    return edges


def _seconds(row: Row, names: tuple[str, str]) -> tuple[float, float] | None:
    def time_s(name: str) -> float | None:
        if clock := CLOCK.fullmatch(row.text(name)):
            return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3])
        number = row.number(name)
        return None if number is None else number / TIMES[names]

    edges = _edges(row, names, [time_s(name) for name in names], MAX_SECONDS)
    return (edges[0], edges[1]) if edges else None


def _frames(row: Row) -> tuple[int, int] | None:
    edges = _edges(row, FRAMES, [row.number(name) for name in FRAMES], MAX_ROWS)
    if not all(edge.is_integer() for edge in edges):
        raise row.error("frames must be whole numbers.")
    return (int(edges[0]), int(edges[1])) if edges else None


def interval_csv_text(intervals: Iterable[Interval], times_s: NDArray[np.float64]) -> str:
    """A person's intervals have no class and no score."""

    def cells(one: Interval) -> list[object]:
        graded = (one.grade, round(one.score, 2)) if isinstance(one, Segment) else (None, None)
        seconds = (round(edge, 6) for edge in one.seconds(times_s))
        return [*seconds, one.start_frame, one.end_frame, one.label, one.label and one.side, *graded]

    stream = io.StringIO(newline="")
    write_csv(stream, COLUMNS, map(cells, sorted(intervals, key=lambda one: (one.start_frame, one.side))))
    return stream.getvalue()
