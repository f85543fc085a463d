"""The annotation formats by key, and which of them a file or folder is in."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from annotator.core.errors import BadInput
from annotator.formats.coco import read_coco, write_coco
from annotator.formats.cvat import read_cvat, videos_of, write_cvat_images, write_cvat_videos
from annotator.formats.dlib_xml import read_dlib, write_dlib
from annotator.formats.documents import MAX_STREAMED_BYTES, reading, xml_root
from annotator.formats.face_files import read_ljson_files, read_pts_files, write_ljson_files, write_pts_files
from annotator.formats.face_points import pictures_of
from annotator.formats.folders import files_under
from annotator.formats.label_studio import read_label_studio, write_label_studio
from annotator.formats.neuroface_folder import Folder, neuroface_media, read_neuroface, write_neuroface
from annotator.formats.numpy_arrays import holds_faces, read_numpy, write_numpy
from annotator.formats.records import DataSet, Found, Media, at_least_one, or_refusal
from annotator.formats.sinks import Sink
from annotator.formats.tables import UNREAD_WORKBOOK_SUFFIXES, WORKBOOK_SUFFIXES
from annotator.formats.tidy import holds_annotations, read_tables, write_csv_tables, write_xlsx_tables


class Format(NamedTuple):
    title: str
    write: Callable[[DataSet, Sink], None]
    read: Callable[[Path], Found]
    media: Callable[[DataSet], Iterator[Media]]


# Those that keep the most come first.
FORMATS: dict[str, Format] = {
    "csv": Format("Tidy CSV", write_csv_tables, read_tables, pictures_of),
    "xlsx": Format("Excel workbook", write_xlsx_tables, read_tables, pictures_of),
    "coco": Format("COCO keypoints", write_coco, read_coco, pictures_of),
    "numpy": Format("NumPy arrays", write_numpy, read_numpy, pictures_of),
    "label_studio": Format("Label Studio JSON", write_label_studio, read_label_studio, pictures_of),
    "neuroface": Format("NeuroFace layout", write_neuroface, read_neuroface, neuroface_media),
    "cvat": Format("CVAT XML for images", write_cvat_images, read_cvat, pictures_of),
    "cvat_video": Format("CVAT XML for video", write_cvat_videos, read_cvat, videos_of),
    "ljson": Format("landmarker.io LJSON", write_ljson_files, read_ljson_files, pictures_of),
    "pts": Format("300-W .pts", write_pts_files, read_pts_files, pictures_of),
    "dlib": Format("dlib XML", write_dlib, read_dlib, pictures_of),
}
FILE_PER_FACE = {".pts": "pts", ".ljson": "ljson"}
XML_ROOTS = {"annotations": "cvat", "dataset": "dlib"}
# What tells the JSON formats apart within the start of a file, which may be far too large to parse twice.
JSON_SIGNS = {
    "label_studio": re.compile(rb'"result"\s*:\s*\[|"keypointlabels"|\[\s*\{\s*("id"[^{]*)?"data"\s*:\s*\{'),
    "coco": re.compile(rb'"(images|annotations)"\s*:\s*\[\s*[{\]]|"supercategory"'),
    "ljson": re.compile(rb'"landmarks"\s*:\s*(\{[^{]*"(points|connectivity)"|\[\s*\{\s*"point")'),
}
START_BYTES = 256 * 1024
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")


def _file_format(path: Path) -> str | None:
    """Raises BadInput for a file that is too damaged to tell."""
    suffix = path.suffix.lower()
    if suffix == ".xml":
        return XML_ROOTS.get(xml_root(path))
    if suffix == ".json":
        with reading(path, MAX_STREAMED_BYTES), path.open("rb") as stream:
            start = stream.read(START_BYTES)
        if b"\0" in start:
            raise BadInput(f"{path}: not UTF-8 text.")
        return next((key for key, sign in JSON_SIGNS.items() if sign.search(start)), None)
    if suffix in (".npy", ".npz"):
        return "numpy" if holds_faces(path) else None
    if suffix in (*WORKBOOK_SUFFIXES, *TEXT_SUFFIXES) and holds_annotations(path):
        return "xlsx" if suffix in WORKBOOK_SUFFIXES else "csv"
    return FILE_PER_FACE.get(suffix)


def _survey(path: Path) -> tuple[list[tuple[str, Path]], list[BadInput]]:
    is_folder = path.is_dir()
    files = files_under(path) if is_folder else [path]
    found: dict[tuple[str, Path], None] = {}
    damaged = []
    if is_folder and (folder := Folder(path, files)).is_neuroface:
        found["neuroface", path] = None
        taken = folder.tables
        files = [file for file in files if file not in taken]
    for file in files:
        suffix = file.suffix.lower()
        try:
            if key := _file_format(file):
                found[key, path if suffix in FILE_PER_FACE else file] = None
        except OSError as error:
            damaged.append(BadInput(f"{file}: cannot be read ({error.strerror})."))
        except BadInput as refusal:
            if not (is_folder and suffix == ".txt"):  # Notes come in any encoding.
                damaged.append(refusal)
    return sorted(found, key=lambda source: list(FORMATS).index(source[0])), damaged


def sources(path: Path) -> list[tuple[str, Path]]:
    """The format's key and the path to give its reader, for all annotations in a file or under a folder."""
    return _survey(path)[0]


def read_annotations(path: Path) -> Found:
    """From all sources. In a folder, a file that cannot be read is yielded as a refusal."""
    found, damaged = _survey(path)
    if path.is_dir() and (found or damaged):
        yield from damaged
        for key, source in found:
            yield from or_refusal(FORMATS[key].read(source))
    elif found:
        yield from at_least_one(FORMATS[found[0][0]].read(path), path)
    elif damaged:
        raise damaged[0]
    elif not path.exists():
        raise BadInput(f"{path}: no such file.")
    elif path.suffix.lower() in (*WORKBOOK_SUFFIXES, *TEXT_SUFFIXES, *UNREAD_WORKBOOK_SUFFIXES):
        yield from read_tables(path)  # Which says what is lacking.
    else:
        raise BadInput(
            f"{path}: holds no annotations as NeuroFace, .pts, COCO, dlib, CVAT, Label Studio (JSON, not "
            "JSON-MIN), LJSON, CSV, XLSX or NumPy arrays of shape (faces, 68, 2)."
        )
