"""Ratings from a table with a row for each score or a column for each rater, or from a NeuroFace sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotator.core.errors import BadInput
from annotator.core.rating_summary import Rating
from annotator.core.scale import TOTAL
from annotator.formats.score_rows import (
    ASPECT_NAMES,
    LAYOUTS,
    Entry,
    aspect_key,
    row_reader,
    wide_reader,
    wrong_total,
)
from annotator.formats.tables import NoSuchTable, Spellings, column_key, stream_table

MAX_RATERS = 100
MAX_ASPECTS = 30


@dataclass
class RatingSheets:
    ratings: list[Rating] = field(default_factory=list)
    aspects: dict[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    # Where a stated total is not the sum of its scores. The sum is what counts.
    wrong_totals: list[str] = field(default_factory=list)


def read_entries(path: Path, levels: range, raters: Sequence[str] = ()) -> list[Entry]:
    """`raters` head the columns of a wide table. Nothing else tells them from a column such as visit."""
    try:
        header, rows = stream_table(path, *([list(map(column_key, raters))] if raters else LAYOUTS))
    except NoSuchTable as error:
        hint = "" if raters else " If each rater has a column, name them: --rater Ann --rater Bo."
        raise BadInput(f"{error}{hint}") from None
    entries_of = wide_reader(header, raters) if raters else row_reader(header)
    entries = [entry for row in rows for entry in entries_of(row)]
    if all(entry.score is None for entry in entries):
        raise BadInput(f"{path}: has no scores under its header.")
    if reviewed := next((entry for entry in entries if entry.round == "adjudication"), None):
        raise reviewed.row.error(
            "is a reviewer’s decision, which hides what the raters gave. An export has their own scores in "
            "not_gold/ratings.csv."
        )
    # Beside their aspects, totals have a range of their own and are only checked against the sum.
    totals = {aspect for aspect in {entry.aspect for entry in entries} if aspect_key(aspect) == TOTAL}
    for entry in [entry for entry in entries if entry.aspect not in totals] or entries:
        if entry.score is not None and not (entry.score.is_integer() and int(entry.score) in levels):
            raise entry.row.error(
                f"{entry.score:g} is not a whole score from {levels[0]} to {levels[-1]}. --scale sets "
                "another range."
            )
    return entries


def _known(facts: dict[str, str], subject: str, value: str, entry: Entry, kind: str) -> None:
    """Note whom an item shows, or a participant's group. It may be left empty, but never contradicted."""
    if value and facts.setdefault(subject, value) != value:
        raise entry.row.error(
            f"{subject[:80]!r} has the {kind} {value[:40]!r} here and {facts[subject][:40]!r} before."
        )


def _aspect_keys(entries: list[Entry]) -> tuple[dict[str, str], dict[str, str]]:
    """The key of each aspect as it was typed, and the name of each key."""
    keys: dict[str, str] = {}
    names: dict[str, str] = {}
    for entry in entries:
        if entry.aspect not in keys:
            key = keys[entry.aspect] = aspect_key(entry.aspect)
            names.setdefault(key, ASPECT_NAMES.get(key, entry.aspect))
            if len(names) > MAX_ASPECTS + 1:
                raise entry.row.error(f"more than {MAX_ASPECTS} different aspects, which is the limit.")
    if len(names) > 1:
        names.pop(TOTAL, None)
    return keys, names


def gather_ratings(entries: list[Entry]) -> RatingSheets:
    """The ratings that count, from the entries of one or more files."""
    keys, aspects = _aspect_keys(entries)
    sheets = RatingSheets(aspects=aspects)
    items, people, groups, raters = Spellings(), Spellings(), Spellings(), Spellings()
    participant_of: dict[str, str] = {}
    group_of: dict[str, str] = {}
    answers: dict[tuple[str, str, bool], dict[str, Entry]] = {}
    calibration = {items[entry.item] for entry in entries if entry.is_calibration}
    sheets.left_out["calibration_items"] = len(calibration)
    for entry in entries:
        item, key = items[entry.item], keys[entry.aspect]
        if item in calibration:
            continue
        _known(participant_of, item, people[entry.participant], entry, "participant")
        if item in participant_of:
            _known(group_of, participant_of[item], groups[entry.group], entry, "group")
        answer = answers.setdefault((item, raters[entry.rater], entry.round == "repeat"), {})
        if entry.score is None:
            if key in aspects:
                sheets.left_out["cannot_rate" if entry.row.text("cannot_rate") else "empty_scores"] += 1
        elif answer.setdefault(key, entry) is not entry:
            raise entry.row.error(
                f"{entry.rater[:40]!r} already scored {item[:80]!r} in row {answer[key].row.line}. "
                "Mark a second look as repeat in a column headed round."
            )
    if len({rater for _, rater, _ in answers}) > MAX_RATERS:
        raise BadInput(
            f"{entries[-1].row.header.path}: has more than {MAX_RATERS} raters, which is the limit."
        )
    for (item, rater, is_repeat), answer in answers.items():
        scores = {key: int(entry.score or 0) for key, entry in answer.items() if key in aspects}
        stated = answer.get(TOTAL)
        if stated and len(scores) == len(aspects) and stated.score != sum(scores.values()):
            sheets.wrong_totals.append(wrong_total(stated, sum(scores.values())))
        if scores:
            participant = participant_of.get(item, "")
            sheets.ratings.append(
                Rating(item, participant, group_of.get(participant, ""), rater, is_repeat, scores)
            )
    return sheets
