"""What all landmark formats do alike: checking a face that was read, and the numbers and names written."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, groupby, pairwise
from typing import Any

import numpy as np

from annotator.core.errors import BadInput
from annotator.core.geometry import Floats
from annotator.core.scheme import CONTOURS, PARTS, POINT_COUNT
from annotator.formats.pts import MAX_COORDINATE_PX
from annotator.formats.records import DataSet, FaceRecord, Filed, Media

# Rounding undoes the error that a format's shift or scale adds, so a number returns exactly as it left.
DECIMALS = 6
NUMBER = "%.12g"
POINTS_TEXT = ",".join([NUMBER] * 2 * POINT_COUNT)
MAX_COUNT = 10**9
# Tools that draw on a canvas count from the picture's corner, half a pixel before the first centre.
FROM_CORNER = 0.5
POINT_NAMES = tuple(f"{part.key}_{point:02}" for part in PARTS for point in part.points)
LINKS = tuple(link for contour in CONTOURS for link in pairwise(contour))
FILING = ("recording", "participant", "group", "visit", "task")


class BadFace(Exception):
    """Why one face cannot be used, without saying where it is."""


def face_or_refusal(place: str, read: Callable[..., FaceRecord], *source: Any) -> FaceRecord | BadInput:
    """`read(place, *source)`, which may take the file's structure on trust."""
    try:
        return read(place, *source)
    except BadInput as refusal:
        return refusal
    except BadFace as cause:
        return BadInput(f"{place}: {cause}")
    except KeyError as name:
        return BadInput(f"{place}: {name} is missing.")
    except (TypeError, ValueError, IndexError, AttributeError, ArithmeticError):
        return BadInput(f"{place}: a value is missing, or is not of the kind that the format prescribes.")


def check_count(count: float) -> None:
    if count != POINT_COUNT:
        raise BadFace(f"should have {POINT_COUNT} points, but has {count:g}.")


def as_numbers(values: Any) -> Floats:
    try:
        return np.array(values, dtype=np.float64)
    except (ValueError, TypeError, OverflowError):
        raise BadFace("a coordinate is missing or is not a number.") from None


def checked_face(place: str, points: Floats, occluded: Iterable[int] = (), **facts: Any) -> FaceRecord:
    """The record of points that are already in facegold's coordinates."""
    check_count(len(points))
    if points.shape != (POINT_COUNT, 2):
        raise BadFace("each point should be an x and a y.")
    hidden = sorted(set(occluded))
    if not np.abs(points).max() <= MAX_COORDINATE_PX:
        unplaced = np.isnan(points)
        if unplaced.all():
            raise BadFace("has no placed point.")
        if len(halves := np.flatnonzero(unplaced[:, 0] != unplaced[:, 1])):
            raise BadFace(f"point {halves[0]} has only one of x and y.")
        if np.nanmax(np.abs(points)) > MAX_COORDINATE_PX:
            raise BadFace(f"a point lies more than {MAX_COORDINATE_PX:,.0f} pixels away.")
        hidden = [point for point in hidden if not unplaced[point, 0]]
    return FaceRecord(place=place, points=points.round(DECIMALS), occluded=tuple(hidden), **facts)


def whole(value: Any, name: str) -> int:
    """A size or a frame number. One that is not given is 0."""
    try:
        number = float(value or 0)
    except (TypeError, ValueError, OverflowError):
        number = -1
    if not (0 <= number <= MAX_COUNT and number % 1 == 0):
        raise BadFace(f"{name} is {str(value)[:40]!r}, which is not a whole number from 0.")
    return int(number)


@lru_cache(maxsize=64)
def slots_of(names: tuple[str, ...]) -> list[int]:
    """Which point each name means: the last number in it, counted from 0 or from 1."""
    check_count(len(names))
    numbers = [int((re.findall(r"\d{1,9}", name) or [-1])[-1]) for name in names]
    first = min(numbers)
    if first not in (0, 1) or sorted(numbers) != list(range(first, first + POINT_COUNT)):
        raise BadFace("the names of its points should be numbered 0 to 67 or 1 to 68, each number once.")
    return [number - first for number in numbers]


def in_slots(points: Floats, slots: list[int]) -> Floats:
    ordered = np.empty_like(points)
    ordered[slots] = points
    return ordered


def rounded(points: Floats) -> Floats:
    return points.round(DECIMALS) + 0.0  # Adding zero turns -0 into 0.


def unplaced_of(face: FaceRecord) -> list[int]:
    return np.isnan(face.points[:, 0]).nonzero()[0].tolist()


def corners_of(points: Floats) -> list[float]:
    """Left, top, right and bottom of the placed points."""
    corners = np.fmin.reduce(points).tolist() + np.fmax.reduce(points).tolist()
    return corners if corners[0] == corners[0] else [0.0] * 4


def filing_of(record: Filed) -> list[str]:
    return [record.recording, record.participant, record.group, record.visit, record.task]


def origin_of(face: FaceRecord) -> dict[str, Any]:
    """Where a picture is from, for formats that have room for fields of our own."""
    known = dict(zip(FILING, filing_of(face), strict=True), frame=face.frame_index, time_s=face.time_s)
    return {name: value for name, value in known.items() if value not in ("", None)}


def read_origin(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of origin_of. Without a recording, the same names are someone else's fields."""
    if not isinstance(fields.get("recording"), str):
        return {}
    frame, time_s = fields.get("frame"), fields.get("time_s")
    return {name: unicodedata.normalize("NFC", str(fields.get(name) or "")).strip() for name in FILING} | {
        "frame_index": None if frame is None else whole(frame, "frame"),
        "time_s": None if time_s is None else float(time_s),
    }


def by_recording(faces: Iterable[FaceRecord]) -> Iterator[tuple[FaceRecord, Iterator[FaceRecord]]]:
    """The first face of each recording, and all its faces."""
    for _, own in groupby(faces, lambda face: face.recording):
        first = next(own)
        yield first, chain([first], own)  # noqa: B031 (what is left of it)


def pictures_of(dataset: DataSet) -> Iterator[Media]:
    last = ""
    for face in dataset.faces:
        if face.picture_name != last:
            last = face.picture_name
            yield Media(last, face.recording, face.frame_index or 0)


def points_text(face: FaceRecord) -> str:
    """x and y of each point with commas between, and nan for what is not placed."""
    return POINTS_TEXT % tuple(rounded(face.points).ravel().tolist())
