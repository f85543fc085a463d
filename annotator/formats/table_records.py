"""Faces and ratings from the rows of a table. A bad row costs only its own face or answer."""

import re
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from annotator.core.errors import BadInput
from annotator.core.geometry import Floats
from annotator.core.scale import TOTAL
from annotator.core.scheme import POINT_COUNT
from annotator.formats.face_points import FILING, BadFace, checked_face, face_or_refusal, whole
from annotator.formats.neuroface_names import filing_in, stem_of
from annotator.formats.records import FaceRecord, RatingRecord
from annotator.formats.score_rows import (
    Entry,
    aspect_key,
    is_long,
    item_column,
    row_reader,
    wrong_total,
)
from annotator.formats.tables import Header, Row, Spellings, stream_table

FACE_LAYOUTS = (("x0", "y0", "x67", "y67"), ("x1", "y1", "x68", "y68"))
FACE_COLUMNS = ("image", *FILING, "frame", "time_s", "width", "height", "occluded")
RATING_COLUMNS = (*FILING, "rater", "round", "aspect", "score", "cannot_rate", "comment")
PICTURE_HEADINGS = ("image", "picture", "file", "file_name", "filename")


def point_columns(first: int) -> list[str]:
    return [f"{axis}{point}" for point in range(first, first + POINT_COUNT) for axis in "xy"]


def numbers_reader(header: Header, columns: Sequence[str]) -> Callable[[Row], Floats]:
    """Reads many columns of a row at once, with NaN for an empty cell."""
    for column in columns:
        if column in header.repeated or column not in header.places:
            how_many = "more than one" if column in header.repeated else "no"
            raise BadInput(f"{header.path}: {how_many} column is headed {column}.")
    cells_of = itemgetter(*(header.places[column] for column in columns))

    def read(row: Row) -> Floats:
        try:
            cells = cells_of(row.cells)
        except IndexError:
            if header.separator:
                raise row.error("has fewer cells than the header. Is the file cut off?") from None
        else:
            if header.comma_is_decimal:
                cells = [cell.replace(",", ".") for cell in cells]
            try:
                return np.array([cell or "nan" for cell in cells] if "" in cells else cells, np.float64)
            except ValueError:
                pass
        return np.array([row.number(column) for column in columns], np.float64)

    return read


def _occluded(row: Row, first: int) -> list[int]:
    typed = row.text("occluded")
    # pandas writes a lone number as 3.0 where other cells of its column are empty.
    words = re.findall(r"[^\s,;]+", typed.removesuffix(".0"))
    if not all(re.fullmatch(r"\d\d?", word) and 0 <= int(word) - first < POINT_COUNT for word in words):
        raise BadFace(f"occluded is {typed[:40]!r}, which is not a list of point numbers such as 36 37.")
    return [int(word) - first for word in words]


def table_faces(path: Path) -> Iterator[FaceRecord | BadInput]:
    """From a row a face. A table that names no picture or recording is of the video that it is named for."""
    header, rows = stream_table(path, *FACE_LAYOUTS)
    first = 0 if "x0" in header.places else 1
    if not first and "x68" in header.places:
        raise BadInput(f"{path}: has columns for more than {POINT_COUNT} points.")
    numbers = numbers_reader(header, point_columns(first))
    picture = next((name for name in PICTURE_HEADINGS if name in header.places), "")
    is_track = not (picture or {"recording", "video", "participant"} & header.places.keys())
    filing = {name: Spellings() for name in (*FILING, "video") if name in header.places}
    known = {*FACE_COLUMNS, *point_columns(first), *filing, picture, *header.repeated}
    others = [name for name in header.places if name not in known]
    is_prediction = is_track and "confidence" in header.places

    def face(place: str, row: Row, points: Floats) -> FaceRecord:
        frame, time_s = row.number("frame"), row.number("time_s")
        if is_track and frame is None:
            raise BadFace("has no frame number, and names no image.")
        facts: dict[str, Any] = {"video": path.stem} if is_track else {}
        return checked_face(
            place,
            points.reshape(POINT_COUNT, 2),
            _occluded(row, first),
            picture=row.text(picture),
            frame_index=None if frame is None else whole(frame, "frame"),
            time_s=time_s,
            width=whole(row.number("width"), "width"),
            height=whole(row.number("height"), "height"),
            is_prediction=is_prediction,
            extra={name: row.text(name) for name in others},
            **facts | {name: spelled[row.text(name)] for name, spelled in filing.items()},
        )

    for row in rows:
        if row.is_summary():
            continue
        try:
            points = numbers(row)
        except BadInput as refusal:
            yield refusal
            continue
        # A tracker writes a row also for a frame in which it found no face.
        if not (is_prediction and np.isnan(points).all()):
            yield face_or_refusal(f"{path}, row {row.line}", face, row, points)


def _rating(entries: list[Entry], spelled: dict[str, Spellings]) -> RatingRecord | None:
    by_key: dict[str, Entry] = {}
    for entry in entries:
        if (earlier := by_key.setdefault(aspect_key(entry.aspect), entry)).score != entry.score:
            raise entry.row.error(
                f"{entry.rater[:40]!r} gave {entry.item[:80]!r} another score in row {earlier.row.line}."
            )
    stated = by_key.pop(TOTAL, None) if len(by_key) > 1 else None
    for entry in by_key.values():
        if entry.score is not None and not entry.score.is_integer():
            raise entry.row.error(f"{entry.score:g} is not a whole score.")
    scores = {key: None if entry.score is None else int(entry.score) for key, entry in by_key.items()}
    reasons = {key: why for key, entry in by_key.items() if (why := entry.row.text("cannot_rate"))}
    given = [score for score in scores.values() if score is not None]
    if not (given or reasons):
        return None
    note = ""
    if stated and stated.score is not None and len(given) == len(scores) and stated.score != sum(given):
        note = wrong_total(stated, sum(given))
    entry = entries[0]
    row = entry.row
    filing = {"participant": entry.participant, "group": entry.group}
    if is_long(row.header):
        filing |= {"visit": row.text("visit"), "task": row.text("task"), "recording": entry.item}
        known = (*RATING_COLUMNS, "item", *row.header.repeated)
        extra = {name: row.text(name) for name in row.header.places if name not in known}
    else:
        stem, extra = stem_of(entry.item), {}
        filing = filing_in(stem) | {name: label for name, label in filing.items() if label}
        filing |= {"recording": stem, "video": entry.item}
    facts: dict[str, Any] = {name: spelled[name][label] for name, label in filing.items()}
    return RatingRecord(
        rater=spelled["rater"][entry.rater],
        scores=scores,
        round=entry.round,
        cannot_rate=reasons,
        comment=next(filter(None, (entry.row.text("comment") for entry in entries)), ""),
        note=note,
        extra=extra,
        place=f"{row.header.path}, row {row.line}",
        **facts,
    )


def table_ratings(path: Path, *layouts: Sequence[str]) -> Iterator[RatingRecord | BadInput]:
    """An answer's rows may lie anywhere in the table. Totals are only checked, never kept."""
    header, rows = stream_table(path, *layouts)
    entries_of = row_reader(header)
    spelled = {name: Spellings() for name in (*FILING, "video", "rater", "round")}
    answers: dict[tuple[str, str, str], list[Entry]] = {}
    spoilt = set()

    def key(item: str, rater: str, round_name: str) -> tuple[str, str, str]:
        return spelled["recording"][item], spelled["rater"][rater], spelled["round"][round_name or "first"]

    for row in rows:
        try:
            for entry in entries_of(row):
                item = entry.item if is_long(header) else stem_of(entry.item)
                answers.setdefault(key(item, entry.rater, entry.round), []).append(entry)
        except BadInput as refusal:
            spoilt.add(key(row.text(item_column(header)), row.text("rater"), row.text("round")))
            yield refusal
    for whose, entries in answers.items():
        try:
            if whose not in spoilt and (rating := _rating(entries, spelled)):
                yield rating
        except BadInput as refusal:
            yield refusal
