"""The scores in one row of a table: a single one, or all of a recording's as in a NeuroFace sheet."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from annotator.core.errors import BadInput
from annotator.core.neuroface import GROUPS, SCALE
from annotator.core.scale import TOTAL
from annotator.formats.tables import Header, Row, column_key

LAYOUTS = (("item", "rater", "score"), ("recording", "rater", "score"), ("file_name", "symmetry_slp1"))
ONLY_ASPECT = "score"
ASPECT_NAMES = {aspect.key: aspect.name for aspect in SCALE.aspects} | {TOTAL: "Total", ONLY_ASPECT: "Score"}
ASPECT_KEYS = {column_key(name): key for key, name in ASPECT_NAMES.items()} | {"tot": TOTAL}
NEUROFACE_COLUMN = re.compile(r"(.+)_slp_?(\d+)")
YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False, "": False}
ROUNDS = ("first", "repeat", "calibration", "adjudication")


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


def aspect_key(typed: str) -> str:
    key = column_key(typed) or typed
    return ASPECT_KEYS.get(key, key)


def item_column(header: Header) -> str:
    return "item" if "item" in header.places else "recording"


def is_long(header: Header) -> bool:
    return "rater" in header.places and "score" in header.places


def _long_entries(row: Row) -> list[Entry]:
    if not row.text("rater") and row.is_summary():
        return []
    return _entries(row, row.text(item_column(row.header)), row.text("rater"), row.number("score"))


def _entries(row: Row, item: str, rater: str, score: float | None) -> list[Entry]:
    aspect = row.text("aspect") if "aspect" in row.header.places else ONLY_ASPECT
    if not (item and rater and aspect):
        if score is None:
            return []
        lacking = "aspect" if item and rater else "rater" if item else item_column(row.header)
        raise row.error(f"has a score but no {lacking}.")
    round_name = row.text("round").casefold() or "first"
    if round_name not in ROUNDS:
        raise row.error(f"round is {row.text('round')[:40]!r}, not one of {', '.join(ROUNDS)}.")
    is_calibration = YES_OR_NO.get(row.text("calibration_item").casefold())
    if is_calibration is None:
        raise row.error(f"calibration_item is {row.text('calibration_item')[:40]!r}, not yes or no.")
    labels = (item, row.text("participant"), row.text("group"), rater, aspect)
    return [Entry(row, *labels, score, round_name, is_calibration or round_name == "calibration")]


def _neuroface_entries(columns: list[re.Match[str]], group: str, row: Row) -> list[Entry]:
    if not row.text("subject_id") and row.is_summary():
        return []
    scores = [row.number(found[0]) for found in columns]
    if all(score is None for score in scores) and not row.text("subject_id"):
        return []
    if not row.text("file_name"):
        raise row.error("has no file name.")
    labels = (row.text("file_name"), row.text("subject_id"), row.text("group") or group)
    return [
        Entry(row, *labels, f"SLP{found[2]}", found[1], score)
        for found, score in zip(columns, scores, strict=True)
    ]


def row_reader(header: Header) -> Callable[[Row], list[Entry]]:
    if is_long(header):
        return _long_entries
    columns = [found for column in header.places if (found := NEUROFACE_COLUMN.fullmatch(column))]
    # The data set has a sheet for each group, which only its file name gives.
    words = column_key(header.path.stem).split("_")
    group = next((name for name in GROUPS if name.casefold() in words), "")
    return partial(_neuroface_entries, columns, group)


def wide_reader(header: Header, raters: Sequence[str]) -> Callable[[Row], list[Entry]]:
    """For a table with a column for each rater. Without a column of items, each row is one."""
    has_items = item_column(header) in header.places
    if "aspect" in header.places and not has_items:
        raise BadInput(f"{header.path}: has a column of aspects, so it needs one headed item too.")
    names = {key: header.titles[header.places[key]].strip() for key in map(column_key, raters)}

    def entries(row: Row) -> list[Entry]:
        if row.is_summary():
            return []
        item = row.text(item_column(header)) if has_items else f"{header.path}, row {row.line}"
        return [entry for key, name in names.items() for entry in _entries(row, item, name, row.number(key))]

    return entries


def wrong_total(stated: Entry, total: int) -> str:
    cause = f"{stated.rater}'s total is {stated.score:g}, but the scores add up to {total}."
    return str(stated.row.error(cause))
