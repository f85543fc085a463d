"""One file beside each picture: 300-W's .pts, and the LJSON of landmarker.io and Menpo."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from annotator.core.errors import BadInput
from annotator.core.scheme import PARTS, POINT_COUNT
from annotator.formats.documents import MB, load_json, reading
from annotator.formats.face_points import (
    LINKS,
    NUMBER,
    BadFace,
    as_numbers,
    checked_face,
    face_or_refusal,
    rounded,
)
from annotator.formats.folders import files_under
from annotator.formats.pts import pts_text, read_pts
from annotator.formats.records import DataSet, FaceRecord, Found
from annotator.formats.sinks import Sink
from annotator.vision.suffixes import PHOTO_SUFFIXES

# Version 2 is what landmarker.io saves, and Menpo reads it too.
LJSON = json.dumps(
    {
        "version": 2,
        "labels": [{"label": part.key, "mask": list(part.points)} for part in PARTS],
        "landmarks": {"points": [["N", "N"]] * POINT_COUNT, "connectivity": LINKS},
    },
    separators=(",", ":"),
).replace('"N"', NUMBER)


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]  # noqa: PTH122 (a Path for each of thousands of names is slow)


def write_pts_files(dataset: DataSet, sink: Sink) -> None:
    for face in dataset.faces:
        sink.put(f"{_stem(face.picture_name)}.pts", pts_text(rounded(face.points)))


def write_ljson_files(dataset: DataSet, sink: Sink) -> None:
    for face in dataset.faces:
        text = LJSON % tuple(rounded(face.points)[:, ::-1].ravel().tolist())
        sink.put(f"{_stem(face.picture_name)}.ljson", text.replace("nan", "null") + "\n")


def _pts_face(place: str, path: Path, picture: str) -> FaceRecord:
    with reading(path, MB):
        points = read_pts(path)
    return checked_face(place, points, picture=picture)


def _ljson_groups(document: dict[str, Any]) -> list[Any]:
    match document["version"]:
        case 1:
            return [[mark["point"] for part in document["groups"] for mark in part["landmarks"]]]
        case 2:
            return [document["landmarks"]["points"]]
        case 3:
            return [group["landmarks"]["points"] for group in document["groups"].values()]
    raise BadFace("only versions 1 to 3 of LJSON are known.")


def _ljson_face(place: str, path: Path, picture: str) -> FaceRecord:
    groups = _ljson_groups(load_json(path))
    faces = [points for points in groups if len(points) == POINT_COUNT]
    if len(faces) > 1:
        raise BadFace(f"has {len(faces)} groups of {POINT_COUNT} points. Keep only the one to import.")
    points = as_numbers(faces[0] if faces else max(groups, key=len))
    return checked_face(place, points[..., ::-1], picture=picture)


def _read(path: Path, suffix: str, read_face: Callable[..., FaceRecord]) -> Found:
    is_folder = path.is_dir()
    near = (
        files_under(path)
        if is_folder
        else [f for f in map(path.with_suffix, sorted(PHOTO_SUFFIXES)) if f.exists()]
    )
    pictures = {_stem(str(file)): file.suffix for file in near if file.suffix.lower() in PHOTO_SUFFIXES}
    files = [file for file in near if file.suffix.lower() == suffix] if is_folder else [path]
    if not files:
        raise BadInput(f"{path}: has no {suffix} files.")
    depth = len(path.parts) if is_folder else -1
    for file in files:
        picture = _stem("/".join(file.parts[depth:])) + pictures.get(_stem(str(file)), "")
        yield face_or_refusal(str(file), read_face, file, picture)


def read_pts_files(path: Path) -> Found:
    return _read(path, ".pts", _pts_face)


def read_ljson_files(path: Path) -> Found:
    return _read(path, ".ljson", _ljson_face)
