"""A lab's sheet with a row for each participant, or each visit, and a column for each covariate."""

import re
from pathlib import Path
from typing import NamedTuple

from annotator.core.errors import BadInput
from annotator.formats.filing_sheets import HEADINGS, label_in
from annotator.formats.tables import NoSuchTable, Row, column_key, looks_like_a_number, read_table

PARTICIPANT_HEADINGS = (*HEADINGS["participant"], "code", "id")
FILING_HEADINGS = {*PARTICIPANT_HEADINGS, *(name for names in HEADINGS.values() for name in names)}
# Clinical sheets often hold these, and a coded study must not take them in unasked.
IDENTIFYING = re.compile(
    r"(^|_)(\w*name|initials|dob|\w*birth\w*|born|date|address|postcode|zip|\w*phone|e?mail|mrn|id|"
    r"record|notes?|comments?|remarks?)($|_)"
)
MAX_BYTES = 5 * 1024**2


class CovariateSheet(NamedTuple):
    rows: list[tuple[str, str, Row]]  # Participant, visit, and the row.
    titles: dict[str, str]  # As typed, by column key.
    identifying: list[str]

    def holds_numbers(self, column: str) -> bool:
        """Most cells decide, so that one typing slip is pointed out and does not make ages categories."""
        cells = [cell for _, _, row in self.rows if (cell := label_in(row, column))]
        return 2 * sum(map(looks_like_a_number, cells)) > len(cells)


def category_in(row: Row, column: str) -> str:
    """Empty if it is missing. Of glasses or a beard, "none" is an answer."""
    return row.text(column) if row.text(column).casefold() == "none" else label_in(row, column)


def read_covariate_sheet(path: Path, known: set[str]) -> CovariateSheet:
    """A column that looks identifying is read only if its key is among the `known`."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path}: over {MAX_BYTES // 1024**2} MB, the limit for a sheet of covariates.")
    try:
        table = read_table(path, *([name] for name in PARTICIPANT_HEADINGS))
    except NoSuchTable:
        raise BadInput(f"{path}: needs a column headed participant, and one for each covariate.") from None
    if {"covariate", "value"} <= set(table.columns):
        raise BadInput(f"{path}: has a row for each value. It needs a column for each covariate.")
    who, when = (
        next((name for name in names if name in table.columns), "")
        for names in (PARTICIPANT_HEADINGS, HEADINGS["visit"])
    )
    rows = [(label_in(row, who), label_in(row, when), row) for row in table.rows if not row.is_summary()]
    if not rows:
        raise BadInput(f"{path}: has no rows under its header.")
    titles = {column_key(title): " ".join(title.split()) for title in rows[0][2].header.titles}
    filled = [
        key
        for key in table.columns
        if key not in FILING_HEADINGS and any(label_in(row, key) for _, _, row in rows)
    ]
    identifying = [key for key in filled if IDENTIFYING.search(key) and key not in known]
    kept = {key: titles.get(key, key) for key in filled if key not in identifying}
    return CovariateSheet(rows, kept, [titles.get(key, key) for key in identifying])
