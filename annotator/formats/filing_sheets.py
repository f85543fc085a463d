"""A lab's sheet of who is in each file, or of each participant's group and consent."""

import re
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

from annotator.core.file_names import FIELDS, Filing
from annotator.formats.score_rows import YES_OR_NO
from annotator.formats.tables import MISSING, Header, NoSuchTable, Row, column_key, stream_tables

# Of several headings for one thing, the first that the sheet has is read.
HEADINGS = {
    "file": (
        *("file", "file_name", "filename", "path", "file_path", "video", "video_file", "video_name"),
        *("photo", "image", "recording"),
    ),
    "participant": (
        *("participant", "participant_id", "participant_code", "subject", "subject_id"),
        *("patient", "patient_id"),
    ),
    "group": ("group", "cohort", "diagnosis"),
    "visit": ("visit", "session", "timepoint", "time_point"),
    "task": ("task",),
    "consent": ("consent",),
    "mirrored": ("mirrored",),
}
PAIRS = (*(("file", field) for field in FIELDS), ("participant", "group"), ("participant", "consent"))
LAYOUTS = [(a, b) for first, second in PAIRS for a in HEADINGS[first] for b in HEADINGS[second]]
CONSENTS = {
    **dict.fromkeys(("", "not_recorded", "no"), ""),
    **dict.fromkeys(("annotations", "annotations_only"), "annotations"),
    **dict.fromkeys(("pictures", "photos", "images"), "pictures"),
    **dict.fromkeys(("video", "videos", "video_with_sound"), "video"),
}


class SheetRow(NamedTuple):
    place: str
    file: str
    filing: Filing
    consent: str
    mirrored: bool
    fault: str  # Why the row cannot be used. What it is about is then refused too, and not guessed at.


def label_in(row: Row, column: str) -> str:
    typed = " ".join(row.text(column).split())
    # A spreadsheet takes a visit or a code for a number, and writes it in its own way.
    if number := re.fullmatch(r"(\d+)[.,](\d+)", typed):
        return f"{number[1]}.{number[2]}" if int(number[2]) else number[1]
    return "" if typed.casefold() in MISSING else typed


def read_filing_sheet(path: Path) -> Iterator[SheetRow]:
    """From every sheet of a workbook, which may list the recordings on one and the people on another."""
    try:
        tables = stream_tables(path, *LAYOUTS)
    except NoSuchTable:
        raise NoSuchTable(
            f"{path}: has no columns that facegold knows. A sheet of recordings needs one headed file and "
            "one headed participant, and may have group, visit, task and consent. A tracker’s file goes on a "
            "recording’s Eyebrows page."
        ) from None
    for header, rows in tables:
        yield from _sheet_rows(
            f"{path}, sheet {header.sheet}" if len(tables) > 1 else str(path), header, rows
        )


def _sheet_rows(place: str, header: Header, rows: Iterator[Row]) -> Iterator[SheetRow]:
    columns = {
        field: next((name for name in names if name in header.places), "")
        for field, names in HEADINGS.items()
    }
    for row in rows:
        if row.is_summary():
            continue
        file, typed = row.text(columns["file"]), label_in(row, columns["consent"])
        filing = Filing(*(label_in(row, columns[field]) for field in FIELDS))
        consent, fault = CONSENTS.get(column_key(typed)), ""
        mirrored = YES_OR_NO.get(label_in(row, columns["mirrored"]).casefold())
        if mirrored is None:
            fault = "Mirrored should be yes, no or empty."
        elif consent is None:
            fault = f"Consent is {typed[:40]!r}. It can be annotations only, pictures, video, or empty."
        elif not all(map(str.isprintable, astuple(filing))):
            fault = "It holds a control character."
        elif not file and (columns["file"] or not filing.participant):
            fault = f"It names no {'file' if columns['file'] else 'participant'}."
        yield SheetRow(f"{place}, row {row.line}", file, filing, consent or "", bool(mirrored), fault)
