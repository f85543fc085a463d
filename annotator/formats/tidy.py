"""Tidy tables, as CSV files or as the sheets of a workbook: a row for each face, and one for each score."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from annotator.core.errors import BadInput
from annotator.core.scale import TOTAL
from annotator.core.scheme import POINT_COUNT
from annotator.formats.face_points import DECIMALS, NUMBER, filing_of, points_text, rounded
from annotator.formats.records import Cell, DataSet, FaceRecord, Found, RatingRecord
from annotator.formats.score_rows import LAYOUTS
from annotator.formats.sinks import Sink
from annotator.formats.table_records import (
    FACE_COLUMNS,
    FACE_LAYOUTS,
    RATING_COLUMNS,
    point_columns,
    table_faces,
    table_ratings,
)
from annotator.formats.tables import EXCEL_ENCODING, NoSuchTable, csv_start, stream_tables, write_csv
from annotator.formats.workbooks import EMPTY_CELL, NUMBER_CELL, cells_xml, write_workbook

POINT_CELLS = NUMBER_CELL % NUMBER * 2 * POINT_COUNT


def _face_table(faces: Iterable[FaceRecord]) -> tuple[list[str], Iterator[tuple[list[Cell], FaceRecord]]]:
    """The header, and for each face the cells that come before its points."""
    rest = iter(faces)
    first = next(rest, None)
    extra = list(first.extra) if first else []

    def cells(face: FaceRecord) -> list[Cell]:
        time_s = None if face.time_s is None else round(float(face.time_s), DECIMALS)
        size, occluded = (face.width or None, face.height or None), " ".join(map(str, face.occluded))
        known = (face.picture_name, *filing_of(face), face.frame_index, time_s, *size, occluded)
        return [*known, *(face.extra[name] for name in extra)]

    rows = ((cells(face), face) for face in chain([first] if first else [], rest))
    return [*FACE_COLUMNS, *extra, *point_columns(0)], rows


def _rating_table(ratings: Iterable[RatingRecord]) -> tuple[list[str], Iterator[list[Cell]]]:
    rest = iter(ratings)
    first = next(rest, None)
    extra = list(first.extra) if first else []

    def rows() -> Iterator[list[Cell]]:
        for rating in chain([first] if first else [], rest):
            whose, more = (*filing_of(rating), rating.rater, rating.round), [rating.extra[n] for n in extra]
            for aspect, score in {**rating.scores, TOTAL: rating.total}.items():
                yield [*whose, aspect, score, rating.cannot_rate.get(aspect), rating.comment, *more]

    return [*RATING_COLUMNS, *extra], rows()


def write_csv_tables(dataset: DataSet, sink: Sink) -> None:
    header, rows = _face_table(dataset.faces)
    with sink.text("landmarks.csv", EXCEL_ENCODING) as stream:
        write_csv(stream, header, ())
        stream.writelines(
            f"{csv_start(cells)},{points_text(face).replace('nan', '')}\r\n" for cells, face in rows
        )
    with sink.text("ratings.csv", EXCEL_ENCODING) as stream:
        write_csv(stream, *_rating_table(dataset.ratings))


def _face_xml(cells: list[Cell], face: FaceRecord) -> str:
    points = POINT_CELLS % tuple(rounded(face.points).ravel().tolist())
    return cells_xml(cells) + points.replace(NUMBER_CELL % "nan", EMPTY_CELL)


def write_xlsx_tables(dataset: DataSet, sink: Sink) -> None:
    def faces() -> Iterator[str]:
        header, rows = _face_table(dataset.faces)
        yield cells_xml(header)
        yield from (_face_xml(*row) for row in rows)

    def ratings() -> Iterator[str]:
        header, rows = _rating_table(dataset.ratings)
        yield cells_xml(header)
        yield from map(cells_xml, rows)

    write_workbook(sink, "annotations.xlsx", {"landmarks": faces(), "ratings": ratings()})


def holds_annotations(path: Path) -> bool:
    with suppress(NoSuchTable):
        return bool(stream_tables(path, *FACE_LAYOUTS, *LAYOUTS))
    return False


def read_tables(path: Path) -> Found:
    """A workbook may hold both tables."""
    found = False
    for records in (table_faces(path), table_ratings(path, *LAYOUTS)):
        with suppress(NoSuchTable):
            yield from records
            found = True
    if not found:
        raise BadInput(
            f"{path}: found neither the columns x0, y0 … x67, y67 of landmarks, "
            "nor recording, rater and score of ratings."
        )
