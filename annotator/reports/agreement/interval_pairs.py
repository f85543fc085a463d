"""Agreement between interval files, which come without their videos and so without a frame index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotator.core.bootstrap import undefined
from annotator.core.errors import BadInput
from annotator.core.intervals import SURE_GRADES, Segment
from annotator.core.intervals_agreement import (
    Counts,
    compare_people,
    compare_suggestions,
    summarise_classes,
    summarise_people,
)
from annotator.core.wording import counted
from annotator.formats.interval_files import Meaning, guessed_meanings, guessed_side, joined
from annotator.formats.interval_sets import IntervalSet
from annotator.formats.marks import SIDE_TIERS, Mark, MarkFile, Span
from annotator.formats.tables import column_key

Pair = tuple[MarkFile, MarkFile]
Meanings = dict[tuple[str, str], Meaning]

UNLIKE_RATES, UNLIKE_UNITS = 1.15, 200
NO_RATE = "The files have frames and no seconds; --fps gives these in milliseconds."


@dataclass(frozen=True)
class Reading:
    tiers: Sequence[str]
    labels: Mapping[str, str]
    """By text or by tier."""
    fps: float | None


def compare_sets(
    a: IntervalSet, b: IntervalSet, reading: Reading, participants: Mapping[str, str]
) -> tuple[dict[str, Any], list[str]]:
    """summarise_people, with "classes" where just one side holds suggestions, and notes."""
    pairs, notes = _paired(a, b)
    sides = list(zip(*pairs.values(), strict=True))
    meanings = _meanings(sides, reading, notes)
    graded = [any(mark.grade for file in side for mark in file.marks) for side in sides]
    counts, by_class, lacks_rate, overlaps = [], [], False, 0
    for pair in pairs.values():
        spans, has_rate = _spans(pair, reading.fps)
        lacks_rate |= not has_rate
        edges = [
            0,
            *(file.duration_s for file in pair),
            *(edge for one in spans for two in one for edge in two),
        ]
        times_s = np.unique(np.round(edges if any(edges) else [0, 1], 6))
        segments = [
            _segments(file.marks, np.searchsorted(times_s, np.round(own, 6)).tolist(), meanings)
            for file, own in zip(pair, spans, strict=True)
        ]
        events = [[one for one in own if one.grade in SURE_GRADES] for own in segments]
        sure = list(map(joined, events))
        overlaps += sum(map(len, events)) - sum(map(len, sure))
        notes += _clock_doubts(pair, spans)
        counts.append(compare_people(sure[0], sure[1], times_s, by_time=True))
        if sum(graded) == 1:
            by_class.append(compare_suggestions(segments[graded[1]], sure[graded[0]], times_s, by_time=True))
    if overlaps:
        notes.append(f"Events that overlap one of the same label and side are joined to it: {overlaps}.")
    notes += (f"{file.path}: {note}" for side in sides for file in side for note in file.notes)
    return _summary(counts, by_class, [participants.get(key, key) for key in pairs], lacks_rate), [
        *dict.fromkeys(notes),
        *_cautions(pairs, participants, any(graded)),
    ]


def _summary(
    counts: list[Counts], by_class: list[Counts], people: list[str], lacks_rate: bool
) -> dict[str, Any]:
    summary = summarise_people(counts, people)
    if lacks_rate:
        summary |= {name: undefined(NO_RATE) for name in summary if name.endswith("_ms")}
    return summary | ({"classes": summarise_classes(by_class)} if by_class else {})


def _cautions(pairs: Mapping[str, Pair], participants: Mapping[str, str], any_graded: bool) -> list[str]:
    cautions = ["Suggestions of class D and E are not counted as events."] * any_graded
    if not any_graded and not all(a.duration_s or b.duration_s for a, b in pairs.values()):
        cautions.append("The files do not give the recording's length, so κ stops at the last event's end.")
    if len(pairs) > 1 and (unfiled := sum(key not in participants for key in pairs)):
        cautions.append(
            f"Recordings without a participant ({unfiled}) count as one person each. If someone appears in "
            "several, name the participants with --participants, or the intervals are too narrow."
        )
    return cautions


def _paired(a: IntervalSet, b: IntervalSet) -> tuple[dict[str, Pair], list[str]]:
    if all(len(one.recordings) == 1 and one.path.is_file() for one in (a, b)):
        ((key, first),), (second,) = a.recordings.items(), b.recordings.values()
        return {key: (first, second)}, []
    if not a.recordings.keys() & b.recordings.keys():
        raise BadInput(f"{a.path} and {b.path}: no recording has the same name in both.")
    found = {key: (a.get(key), b.get(key)) for key in sorted(a.recordings | b.recordings)}
    pairs = {key: (first, second) for key, (first, second) in found.items() if first and second}
    notes = []
    for one in (a, b):
        if alone := sorted(one.recordings.keys() - pairs.keys()):
            notes.append(
                f"Left out: {counted(len(alone), 'recording')} that only {one.path} has, such as {alone[0]}."
            )
        if empty := len(pairs.keys() - one.recordings.keys()):
            notes.append(f"Recordings without a row in {one.path} count as having no events there: {empty}.")
    return pairs, notes


def _meanings(sides: Sequence[Sequence[MarkFile]], reading: Reading, notes: list[str]) -> Meanings:
    """The tiers that were asked for, else those with raises or frowns, else all. Other labels stay."""
    files = [file for side in sides for file in side]
    every = MarkFile(
        files[0].path,
        list(dict.fromkeys(tier for file in files for tier in file.tiers)),
        [mark for file in files for mark in file.marks],
    )
    for tier in reading.tiers:
        if tier not in every.tiers:
            raise BadInput(f"--tier {tier}: the files have only {', '.join(every.tiers[:20]) or 'no tier'}.")
    texts = every.texts()
    known: dict[tuple[str, str], Meaning] = {}
    for file in files:
        known |= guessed_meanings(file)
    given = {column_key(text): label.strip().casefold() for text, label in reading.labels.items()}
    for tier, text in texts:
        if (label := given.get(column_key(text), given.get(column_key(tier)))) is not None:
            known[tier, text] = Meaning(label, guessed_side(tier, text))
    brow_tiers = {tier for (tier, _), meaning in known.items() if meaning.label}
    tiers = set(reading.tiers) or (brow_tiers and {*brow_tiers, *SIDE_TIERS.values()}) or set(every.tiers)
    if skipped := sorted({tier for tier, _ in texts} - tiers):
        notes.append(f"Left out: the tiers {', '.join(skipped)}. --tier and --label choose others.")
    # Unrelated tiers, such as words and their phones, must not match each other.
    used = [
        {mark.tier for mark in file.marks if mark.text} & tiers - {*SIDE_TIERS.values()} for file in files
    ]
    by_tier = not brow_tiers and max(map(len, used)) > 1
    meanings = {
        (tier, text): known.get(
            (tier, text), Meaning(f"{tier}: " * by_tier + text.casefold(), guessed_side(tier, ""))
        )
        for tier, text in texts
        if tier in tiers
    }
    if others := sorted({key[1] for key in meanings if key not in known}):
        notes.append(
            f"{counted(len(others), 'label')} other than raise and frown, such as {others[0][:40]!r}, can "
            "match only the same text. --label renames one."
        )
    return {key: meaning for key, meaning in meanings.items() if meaning.label}


def _spans(pair: Pair, fps: float | None) -> tuple[list[list[Span]], bool]:
    """Each mark's start and end, and whether they are seconds. Frames count where both files have them."""
    marks = [mark for file in pair for mark in file.marks]
    by_frames = all(mark.frames for mark in marks)
    rate = fps or _frame_rate(marks)
    for file in pair:
        if not (by_frames or rate or all(mark.seconds for mark in file.marks)):
            raise BadInput(f"{file.path}: has frames and no seconds. Give the frame rate with --fps.")

    def span(mark: Mark) -> Span:
        if mark.seconds and not by_frames:
            return mark.seconds
        first, last = mark.frames or (0, 0)
        return first / (rate or 1), (last + 1) / (rate or 1)

    return [[span(mark) for mark in file.marks] for file in pair], bool(rate) or not (by_frames and marks)


def _clock_doubts(pair: Pair, spans: list[list[Span]]) -> list[str]:
    """Signs that the two files do not count time alike, which would pass for poor agreement."""
    both = f"{pair[0].path} and {pair[1].path}"
    first, second = (_frame_rate(file.marks) for file in pair)
    if first and second and max(first, second) > UNLIKE_RATES * min(first, second):
        return [
            f"{both} have {first:.3g} and {second:.3g} frames a second, and are compared by frames. If they "
            "are of different copies of a video, take the columns of frames out of one."
        ]
    if all(spans):
        shorter, longer = sorted(float(np.median([end - start for start, end in own])) for own in spans)
        if longer > UNLIKE_UNITS * shorter:
            return [f"{both} differ vastly in their events' lengths. Head milliseconds start_ms and end_ms."]
    return []


def _frame_rate(marks: Sequence[Mark]) -> float | None:
    """From the latest start, as tables differ in whether the end is the last frame's start or its end."""
    known = [(mark.frames, mark.seconds) for mark in marks if mark.frames and mark.seconds]
    if not known:
        return None
    (first, last), (start_s, end_s) = max(known)
    return first / start_s if first and start_s else (last + 1) / end_s if end_s else None


def _segments(marks: Sequence[Mark], places: list[list[int]], meanings: Meanings) -> list[Segment]:
    return [
        Segment(start, stop - 1, *meanings.get((mark.tier, mark.text), Meaning("")), mark.grade or "A")
        for mark, (start, stop) in zip(marks, places, strict=True)
        if stop > start and (not mark.text or (mark.tier, mark.text) in meanings)
    ]
