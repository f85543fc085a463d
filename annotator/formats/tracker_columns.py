"""Which column of a tracker's table holds what. OpenFace's are known; a mapping names any other's."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from annotator.core.brows.features import BROW_CORNERS, EYE_CORNERS, POINT_NAMES, SCHEME_NUMBERS
from annotator.core.errors import BadInput
from annotator.formats.tables import column_key, read_table

# A column's heading by its role.
ColumnMapping = Mapping[str, str]

ACTION_UNITS = ("au01_r", "au02_r", "au04_r")
USUAL_HEADINGS = {
    "frame": ("frame", "frame_index", "frame_number"),
    "time_s": ("timestamp", "time_s", "time"),
    "time_ms": ("time_ms", "timestamp_ms"),
    "success": ("success", "confidence"),
    "face": ("face_id", "face"),
}
ROLES = (*USUAL_HEADINGS, *(f"{name}_{axis}" for name in POINT_NAMES for axis in "xyz"), *ACTION_UNITS)
NEEDED = tuple(f"{POINT_NAMES[k]}_{axis}" for k in BROW_CORNERS + EYE_CORNERS for axis in "xy")
# By a scheme's number of points: how many of the 68 it lacks before the brows. IntraFace has 49 and no jaw.
LEFT_OUT = {70: 0, 68: 0, 66: 0, 51: 17, 49: 17}
NUMBERED = re.compile(r"([xyz])_?(\d{1,3})|(?:p|pt|point)?_?(\d{1,3})_?([xyz])")


def is_openface(headings: Sequence[str]) -> bool:
    return {"timestamp", "confidence", "success"} <= set(map(column_key, headings))


def guessed_mapping(headings: Sequence[str]) -> dict[str, str]:
    """What the headings give away: OpenFace's, the roles' own names, and the numbers of a known scheme."""
    # OpenFace has x_0 in pixels and X_0 in millimetres, and only the capital goes with Z_0.
    by_key = {column_key(name): name for name in sorted(headings, key=lambda name: name[:1].isupper())}
    mapping = {role: by_key[role] for role in ROLES if role in by_key}
    for role, usual in USUAL_HEADINGS.items():
        if found_keys := [key for key in usual if key in by_key]:
            mapping[role] = by_key[found_keys[0]]
    numbered = {
        (int(found[2] or found[3]), found[1] or found[4]): name
        for key, name in by_key.items()
        if (found := NUMBERED.fullmatch(key))
    }
    numbers = {number for number, _ in numbered}
    if len(numbers) in LEFT_OUT and max(numbers) - min(numbers) == len(numbers) - 1:
        shift = min(numbers) - LEFT_OUT[len(numbers)]
    elif is_openface(headings):
        shift = 0
    else:
        return mapping
    return mapping | {
        f"{name}_{axis}": numbered[number + shift, axis]
        for name, number in zip(POINT_NAMES, SCHEME_NUMBERS, strict=True)
        for axis in "xyz"
        if (number + shift, axis) in numbered
    }


def places_of(mapping: ColumnMapping, headings: Sequence[str], path: Path) -> dict[str, int]:
    """Of two columns with one heading the later counts, which in OpenFace's files is the one in 3D."""
    places = {column_key(name): place for place, name in enumerate(headings)}
    places |= {name: place for place, name in enumerate(headings)}
    found = {}
    for role, heading in mapping.items():
        if (place := places.get(heading, places.get(column_key(heading)))) is None:
            raise BadInput(f"{path}: has no column headed {heading[:40]!r}, which should hold {role}.")
        found[role] = place
    return found


def read_mapping(path: Path) -> dict[str, str]:
    """From a table with the columns role and column."""
    mapping: dict[str, str] = {}
    for row in read_table(path, ("role", "column")).rows:
        role = column_key(row.text("role"))
        if role not in ROLES:
            raise row.error(f"there is no role {role[:40]!r}. They are named like {NEEDED[0]} and time_s.")
        if mapping.setdefault(role, row.text("column")) != row.text("column"):
            raise row.error(f"{role} has a column already.")
    return mapping
