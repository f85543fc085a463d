"""Faces as NumPy arrays, in facegold's own coordinates. Nothing is pickled or unpickled."""

import shutil
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from annotator.core.errors import BadInput
from annotator.core.scheme import POINT_COUNT
from annotator.formats.documents import MAX_LOADED_BYTES, check_size
from annotator.formats.face_points import (
    FILING,
    checked_face,
    face_or_refusal,
    filing_of,
    rounded,
    whole,
)
from annotator.formats.records import DataSet, FaceRecord, Found
from annotator.formats.sinks import Sink, packed

COLUMNS = dict.fromkeys(("image", *FILING), "<U") | {
    "frame": "<i8",
    "time_s": "<f8",
    "width": "<i8",
    "height": "<i8",
}
READ = ("points", "occluded", "confidence", *COLUMNS)
NO_FRAME = -1


def write_numpy(dataset: DataSet, sink: Sink) -> None:
    rows, hidden = [], bytearray()
    # An array's header holds its length, so the points wait in a file until they are counted.
    with tempfile.TemporaryFile() as points, packed(sink, "landmarks.npz", zipfile.ZIP_STORED) as arrays:
        for face in dataset.faces:
            points.write(rounded(face.points).astype("<f8").tobytes())
            frame = NO_FRAME if face.frame_index is None else face.frame_index
            rows.append((face.picture_name, *filing_of(face), frame, face.time_s, face.width, face.height))
            hidden += bytes(POINT_COUNT)
            for point in face.occluded:
                hidden[point - POINT_COUNT] = True
        with arrays.open("points.npy") as stream:
            header = {"descr": "<f8", "fortran_order": False, "shape": (len(rows), POINT_COUNT, 2)}
            np.lib.format.write_array_header_1_0(stream, header)
            points.seek(0)
            shutil.copyfileobj(points, stream)
        with arrays.open("occluded.npy") as stream:
            np.save(stream, np.frombuffer(hidden, bool).reshape(-1, POINT_COUNT))
        for column, (name, kind) in enumerate(COLUMNS.items()):
            with arrays.open(f"{name}.npy") as stream:
                np.save(stream, np.array([row[column] for row in rows], kind), allow_pickle=False)


def _load(path: Path) -> dict[str, Any]:
    try:
        check_size(path, path.stat().st_size, MAX_LOADED_BYTES)
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            loaded = np.load(stream, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return {"points": loaded}
            check_size(path, sum(entry.file_size for entry in loaded.zip.infolist()), MAX_LOADED_BYTES)
            return {name: np.asarray(loaded[name]) for name in READ if name in loaded}
    except BadInput:
        raise
    except Exception:  # Damage shows in zipfile, zlib or NumPy, with no common type.
        raise BadInput(f"{path}: damaged, or holds pickled objects, which are not loaded.") from None


def holds_faces(path: Path) -> bool:
    return _load(path).get("points", np.empty(0)).shape[-2:] == (POINT_COUNT, 2)


def _face(
    place: str, arrays: dict[str, Any], index: int, unnamed: dict[str, Any], is_prediction: bool
) -> FaceRecord:
    row = {name: arrays[name][index].item() for name in COLUMNS if name in arrays}
    facts: dict[str, Any] = {name: str(row[name]) for name in FILING if name in row}
    if "image" in row:
        facts["picture"] = str(row["image"])
    if row.get("frame", NO_FRAME) != NO_FRAME:
        facts["frame_index"] = whole(row["frame"], "frame")
    return checked_face(
        place,
        arrays["points"][index].astype(np.float64),
        arrays["occluded"][index].nonzero()[0].tolist() if "occluded" in arrays else (),
        width=whole(row.get("width"), "width"),
        height=whole(row.get("height"), "height"),
        is_prediction=is_prediction,
        time_s=None if np.isnan(time_s := row.get("time_s", np.nan)) else time_s,
        **(facts if "image" in row or "recording" in row else unnamed | facts),
    )


def read_numpy(path: Path) -> Found:
    """Without names, one face is of the picture named like the file, and several are a video's frames."""
    arrays = _load(path)
    points = arrays.get("points", np.empty(0))
    if points.shape[-2:] != (POINT_COUNT, 2) or points.ndim > 3 or points.dtype.kind not in "fiu":
        raise BadInput(f"{path}: should hold points, numbers of shape (faces, 68, 2), not {points.shape}.")
    arrays["points"] = points.reshape(-1, POINT_COUNT, 2)
    count, is_prediction = len(arrays["points"]), arrays.pop("confidence", None) is not None
    for name, array in arrays.items():
        shape = (count, POINT_COUNT) if name == "occluded" else (count,)
        if name != "points" and (array.shape != shape or array.dtype.kind not in "Ubfiu"):
            raise BadInput(f"{path}: {name} should be text or numbers of shape {shape}.")
    for index in range(count):
        unnamed = {"video": path.stem, "frame_index": index} if points.ndim == 3 else {"picture": path.stem}
        # A tracker's array has a place also for a frame in which it found no face.
        if not (is_prediction and np.isnan(arrays["points"][index]).all()):
            yield face_or_refusal(f"{path}, face {index}", _face, arrays, index, unnamed, is_prediction)
