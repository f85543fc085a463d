"""What EAF, TextGrid and CSV files of intervals have in common: texts on tiers, between two times."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.core.intervals import Interval, Segment, Side

MAX_BYTES = 64 * 1024**2
MAX_SECONDS = 1e7
# A tier cannot hold two intervals at once, and the two brows can.
SIDE_TIERS: dict[Side, str] = {"both": "both brows", "left": "left brow", "right": "right brow"}
CLASS_TIER = "suggestion class"

Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Mark:
    """It has seconds, frames (the last one included) or both."""

    tier: str
    text: str
    seconds: Span | None
    frames: tuple[int, int] | None = None
    grade: str = ""
    """A to E, N or X in a file of suggestions. N and X have no text."""
    score: float = 0.0
    recording: str = ""
    """In a table that names each row's."""


@dataclass(frozen=True)
class MarkFile:
    path: Path
    tiers: list[str]
    marks: list[Mark]
    duration_s: float = 0.0
    """0 where the file does not say."""
    media: str = ""
    """The name of the video that it links to."""
    notes: list[str] = field(default_factory=list)

    def texts(self) -> Counter[tuple[str, str]]:
        """How often each tier holds each text."""
        return Counter((mark.tier, mark.text) for mark in self.marks if mark.text)


def on_tiers(
    intervals: Iterable[Interval], times_s: NDArray[np.float64]
) -> dict[str, list[tuple[Span, str]]]:
    """A tier for each side and, if they are suggestions, one for their classes. Each is in order."""
    tiers: dict[str, list[tuple[Span, str]]] = {name: [] for name in SIDE_TIERS.values()}
    for one in sorted(intervals, key=lambda one: one.start_frame):
        if one.label:
            tiers[SIDE_TIERS[one.side]].append((one.seconds(times_s), one.label))
        if isinstance(one, Segment):
            tiers.setdefault(CLASS_TIER, []).append((one.seconds(times_s), one.grade))
    return tiers


def with_classes(marks: Sequence[Mark]) -> list[Mark]:
    """Undoes on_tiers for suggestions. An event that a person has since moved or added has no class."""
    classes = {mark.seconds: mark.text for mark in marks if mark.tier == CLASS_TIER}
    if not classes:
        return list(marks)
    events = [
        Mark(mark.tier, mark.text, mark.seconds, grade=grade if grade in tuple("ABCDE") else "")
        for mark in marks
        for grade in [classes.get(mark.seconds, "")]
        if mark.tier != CLASS_TIER
    ]
    return events + [
        Mark("", "", span, grade=grade) for span, grade in classes.items() if grade in ("N", "X")
    ]
