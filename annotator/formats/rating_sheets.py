"""Ratings from a table with a row for each score, such as facegold's export, or from a NeuroFace sheet."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from annotator.core.errors import BadInput
from annotator.core.neuroface import GROUPS, SCALE
from annotator.core.rating_summary import TOTAL, Rating
from annotator.formats.tables import Row, Spellings, Table, column_key, read_table

MAX_RATERS = 100
MAX_ASPECTS = 30
LAYOUTS = (("item", "rater", "score"), ("recording", "rater", "score"), ("file_name", "symmetry_slp1"))
ONLY_ASPECT = "score"
ASPECT_NAMES = {aspect.key: aspect.name for aspect in SCALE.aspects} | {TOTAL: "Total", ONLY_ASPECT: "Score"}
ASPECT_KEYS = {column_key(name): key for key, name in ASPECT_NAMES.items()} | {"tot": TOTAL}
NEUROFACE_COLUMN = re.compile(r"(.+)_slp_?(\d+)")
YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False, "": False}
ROUNDS = ("first", "repeat", "calibration")


class Entry(NamedTuple):
    """One score as the file gives it."""

    row: Row
    item: str
    participant: str
    group: str
    rater: str
    aspect: str
    score: float | None
    round: str = "first"
    is_calibration: bool = False


@dataclass
class RatingSheets:
    ratings: list[Rating] = field(default_factory=list)
    aspects: dict[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    # Where a stated total is not the sum of its scores. The sum is what counts.
    wrong_totals: list[str] = field(default_factory=list)


def _aspect_key(typed: str) -> str:
    key = column_key(typed) or typed
    return ASPECT_KEYS.get(key, key)


def _long_entries(table: Table) -> Iterator[Entry]:
    item_column = "item" if "item" in table.columns else "recording"
    for row in table.rows:
        score = row.number("score")
        item, rater = row.text(item_column), row.text("rater")
        aspect = row.text("aspect") if "aspect" in table.columns else ONLY_ASPECT
        if not (item and rater and aspect):
            if score is None:
                continue
            lacking = "aspect" if item and rater else "rater" if item else item_column
            raise row.error(f"has a score but no {lacking}.")
        round_name = row.text("round").casefold() or "first"
        if round_name not in ROUNDS:
            raise row.error(f"round is {row.text('round')[:40]!r}, not one of {', '.join(ROUNDS)}.")
        is_calibration = YES_OR_NO.get(row.text("calibration_item").casefold())
        if is_calibration is None:
            raise row.error(f"calibration_item is {row.text('calibration_item')[:40]!r}, not yes or no.")
        labels = (item, row.text("participant"), row.text("group"), rater, aspect)
        yield Entry(row, *labels, score, round_name, is_calibration or round_name == "calibration")


def _neuroface_entries(table: Table, path: Path) -> Iterator[Entry]:
    columns = [found for column in table.columns if (found := NEUROFACE_COLUMN.fullmatch(column))]
    # The data set has a sheet for each group, which only its file name gives.
    group = next((name for name in GROUPS if name.casefold() in column_key(path.stem).split("_")), "")
    for row in table.rows:
        scores = [row.number(found[0]) for found in columns]
        if all(score is None for score in scores) and not row.text("subject_id"):
            continue
        if not row.text("file_name"):
            raise row.error("has no file name.")
        labels = (row.text("file_name"), row.text("subject_id"), row.text("group") or group)
        for found, score in zip(columns, scores, strict=True):
            yield Entry(row, *labels, f"SLP{found[2]}", found[1], score)


def read_entries(path: Path, levels: range) -> list[Entry]:
    table = read_table(path, *LAYOUTS)
    is_long = "rater" in table.columns and "score" in table.columns
    entries = list(_long_entries(table) if is_long else _neuroface_entries(table, path))
    if all(entry.score is None for entry in entries):
        raise BadInput(f"{path}: has no scores under its header.")
    # Beside their aspects, totals have a range of their own and are only checked against the sum.
    totals = {aspect for aspect in {entry.aspect for entry in entries} if _aspect_key(aspect) == TOTAL}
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
            key = keys[entry.aspect] = _aspect_key(entry.aspect)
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
            cause = f"{rater}'s total is {stated.score:g}, but the scores add up to {sum(scores.values())}."
            sheets.wrong_totals.append(str(stated.row.error(cause)))
        if scores:
            participant = participant_of.get(item, "")
            sheets.ratings.append(
                Rating(item, participant, group_of.get(participant, ""), rater, is_repeat, scores)
            )
    return sheets
