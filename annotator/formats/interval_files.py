"""Interval files of any format: reading and writing them, and what their tiers and labels mean."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.core.intervals import (
    BROWS,
    FROWN,
    RAISE,
    SURE_GRADES,
    Interval,
    Segment,
    Side,
    check_intervals,
    frames_between,
)
from annotator.formats.eaf import eaf_text, read_eaf
from annotator.formats.interval_csv import interval_csv_text, read_interval_csv
from annotator.formats.marks import Mark, MarkFile
from annotator.formats.tables import WORKBOOK_SUFFIXES, column_key
from annotator.formats.textgrid import read_textgrid, textgrid_text

SUFFIXES = {"csv": ".csv", "eaf": ".eaf", "textgrid": ".TextGrid"}
READERS = {
    ".eaf": read_eaf,
    ".textgrid": read_textgrid,
    **dict.fromkeys((".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES), read_interval_csv),
}

BROW_WORDS = {"brow", "brows", "eyebrow", "eyebrows", "br", "eb"}
ANYWHERE = {
    **dict.fromkeys(("raise", "raises", "raised", "raising", "au1", "au01", "au2", "au02"), RAISE),
    **dict.fromkeys(("frown", "frowns", "frowned", "frowning", "furrow", "furrowed", "au4", "au04"), FROWN),
}
BESIDE_A_BROW = {"up": RAISE, **dict.fromkeys(("down", "low", "lower", "lowered", "lowering"), FROWN)}
SIDE_WORDS: dict[str, Side] = {"left": "left", "l": "left", "right": "right", "r": "right"}
FILLERS = {"both", "b", "bilateral", "inner", "outer", "c"}
# An interval may end this long after its recording, as clocks and players differ.
OVERRUN_S = 0.5


class Meaning(NamedTuple):
    label: str
    side: Side = "both"


# By tier and text. What is not in it is left out.
Meanings = Mapping[tuple[str, str], Meaning]


def interval_text(
    format_name: str, intervals: Iterable[Interval], times_s: NDArray[np.float64], media: str = ""
) -> str:
    """A whole file, to be stored as UTF-8 with its line ends as they are. Only EAF links to the media."""
    if format_name == "eaf":
        return eaf_text(intervals, times_s, media)
    return {"csv": interval_csv_text, "textgrid": textgrid_text}[format_name](intervals, times_s)


def read_marks(path: Path) -> MarkFile:
    if not path.is_file():
        raise BadInput(f"{path}: {'a folder, not a file' if path.exists() else 'no such file'}.")
    if path.suffix.lower() not in READERS:
        raise BadInput(f"{path}: not an .eaf, .TextGrid, .csv or .xlsx file.")
    return READERS[path.suffix.lower()](path)


def _words(text: str) -> set[str]:
    return set(column_key(text).split("_")) - {""}


def guessed_side(tier: str, text: str) -> Side:
    # OpenFace's AU01_r is an intensity, and not the right side.
    names = [name for name in (text, tier) if not column_key(name).startswith("au0")]
    sides = [{SIDE_WORDS[word] for word in _words(name) & SIDE_WORDS.keys()} for name in names]
    return next((one.pop() for one in sides if len(one) == 1), "both")


def guessed_label(tier: str, text: str) -> str:
    """Empty unless the text, or else the tier's name, says that and no more: "hand raise" is no raise."""
    known = ANYWHERE | (BESIDE_A_BROW if BROW_WORDS & (_words(tier) | _words(text)) else {})
    is_tick = text == tier or column_key(text) in ("", "x", "1", "yes", "a", "b", "c", "d", "e")
    words = _words(tier if is_tick else text) - BROW_WORDS - FILLERS - SIDE_WORDS.keys()
    labels = {known.get(word, "") for word in words if not word.isdigit()}
    return labels.pop() if len(labels) == 1 else ""


def guessed_meanings(file: MarkFile) -> dict[tuple[str, str], Meaning]:
    """Where some tiers are named for the brows, a "raise" on any other is taken for a hand's or a word."""
    found = {
        key: Meaning(label, guessed_side(*key)) for key in file.texts() if (label := guessed_label(*key))
    }
    named = {tier for tier in file.tiers if _words(tier) & (BROW_WORDS | ANYWHERE.keys())}
    return {key: meaning for key, meaning in found.items() if key[0] in named or not named}


def intervals_in(
    file: MarkFile, times_s: NDArray[np.float64], meanings: Meanings | None = None
) -> list[Interval]:
    """The file as a person's answer on a recording's frames, unchanged or refused. D and E are no events."""
    events = [one for one in _events(file, times_s, meanings) if one.grade in SURE_GRADES]
    intervals = [Interval(one.start_frame, one.end_frame, one.label, one.side) for one in joined(events)]
    try:
        check_intervals(intervals, len(times_s) - 1)
    except BadInput as error:
        raise BadInput(f"{file.path}: {error}") from None
    return intervals


def suggestions_in(
    file: MarkFile, times_s: NDArray[np.float64], meanings: Meanings | None = None
) -> tuple[list[Segment], list[str]]:
    """The file's events as suggestions, and notes. Of two on one brow, the earlier keeps the overlap."""
    free_from, kept, cut = dict.fromkeys(BROWS, 0), [], 0
    for one in joined(_events(file, times_s, meanings)):
        brows = list(filter(one.moves, BROWS))
        start = max(one.start_frame, *(free_from[brow] for brow in brows))
        cut += start > one.start_frame
        if start <= one.end_frame:
            kept.append(replace(one, start_frame=start))
            free_from |= dict.fromkeys(brows, one.end_frame + 1)
    overlaps = [f"Events that overlap an earlier one on the same brow are cut short or left out: {cut}."]
    return sorted(kept), file.notes + overlaps * bool(cut)


def _events(file: MarkFile, times_s: NDArray[np.float64], meanings: Meanings | None) -> list[Segment]:
    """Without meanings, the guessed ones are used. An event that has no class is of class A."""
    if len(names := {mark.recording for mark in file.marks}) > 1:
        raise BadInput(f"{file.path}: holds {len(names)} recordings. Give a file for this one alone.")
    if meanings is None:
        meanings = guessed_meanings(file)
        if file.texts() and not meanings:
            raise BadInput(f"{file.path}: no tier has raises or frowns. Say which labels stand for them.")
        tiers = {tier for tier, _ in meanings}
        for tier, text in file.texts():
            if tier in tiers and (tier, text) not in meanings:
                raise BadInput(f"{file.path}: say what {text[:40]!r} on the tier {tier[:40]!r} stands for.")
    return [
        Segment(*_frames(file, mark, times_s), *meanings[mark.tier, mark.text], mark.grade or "A", mark.score)
        for mark in file.marks
        if (mark.tier, mark.text) in meanings
    ]


def _frames(file: MarkFile, mark: Mark, times_s: NDArray[np.float64]) -> tuple[int, int]:
    """A row's frames count before its seconds."""
    if mark.frames:
        (first, last), count = mark.frames, len(times_s) - 1
        # One past the end is a common slip.
        if first >= count or last > count:
            raise BadInput(f"{file.path}: frames {first} to {last} lie outside frames 0 to {count - 1}.")
        return first, min(last, count - 1)
    start_s, end_s = mark.seconds or (0, 0)
    if start_s >= times_s[-1] or end_s <= 0 or end_s > times_s[-1] + OVERRUN_S:
        raise BadInput(
            f"{file.path}: {mark.text[:40]!r} at {start_s:g} to {end_s:g} s lies outside the recording, "
            f"which ends at {times_s[-1]:g} s."
        )
    first, last = frames_between([start_s], [end_s], times_s)[0].tolist()
    return first, last


def joined(intervals: Sequence[Segment]) -> list[Segment]:
    """Overlapping ones of one label and side become one, as when AU1 and AU2 both stand for a raise."""
    result: list[Segment] = []
    latest: dict[tuple[str, Side], int] = {}
    for one in sorted(intervals):
        place = latest.get((one.label, one.side))
        if place is not None and result[place].end_frame >= one.start_frame:
            result[place] = replace(result[place], end_frame=max(result[place].end_frame, one.end_frame))
        else:
            latest[one.label, one.side] = len(result)
            result.append(one)
    return result
