"""The XML of dlib's imglab, which holds whole pixels counted from 0."""

from pathlib import Path

import numpy as np

from annotator.core.scheme import POINT_COUNT
from annotator.formats.documents import Element, attributes, xml_elements, xml_text
from annotator.formats.face_points import (
    BadFace,
    as_numbers,
    checked_face,
    corners_of,
    face_or_refusal,
    in_slots,
    slots_of,
    unplaced_of,
    whole,
)
from annotator.formats.records import DataSet, FaceRecord, Found
from annotator.formats.sinks import Sink

# dlib sorts parts by name as text, so 02 needs its zero to come before 10.
PARTS = [f'<part name="{point:02}" x="%d" y="%d"/>\n' for point in range(POINT_COUNT)]
ALL_PARTS = "".join(PARTS)
NAMES, XS, YS = (attributes(f"part/@{name}") for name in ("name", "x", "y"))


def _image(face: FaceRecord) -> str:
    pixels, unplaced = np.floor(face.points + 0.5), unplaced_of(face)
    left, top, right, bottom = map(int, corners_of(pixels))
    box = f'top="{top}" left="{left}" width="{right - left + 1}" height="{bottom - top + 1}"'
    parts = ALL_PARTS
    if unplaced:
        # dlib trains without a part that is left out. It ignores the attribute, which is for reading back.
        box += f' unplaced_parts="{" ".join(f"{point:02}" for point in unplaced)}"'
        parts = "".join(part for point, part in enumerate(PARTS) if point not in unplaced)
        pixels = np.delete(pixels, unplaced, axis=0)
    return (
        f'<image file="{xml_text(face.picture_name)}" width="{face.width}" height="{face.height}">\n'
        f"<box {box}>\n{parts % tuple(pixels.astype(int).ravel().tolist())}</box>\n</image>\n"
    )


def write_dlib(dataset: DataSet, sink: Sink) -> None:
    with sink.text("dlib.xml") as stream:
        stream.write('<?xml version="1.0" encoding="UTF-8"?>\n<dataset>\n')
        stream.write("<name>68 facial landmarks</name>\n<images>\n")
        stream.writelines(map(_image, dataset.faces))
        stream.write("</images>\n</dataset>\n")


def _face(place: str, image: Element, box: Element) -> FaceRecord:
    names, xs, ys = NAMES(box), XS(box), YS(box)
    if not len(names) == len(xs) == len(ys):
        raise BadFace("a part lacks its name, x or y.")
    unplaced = box.get("unplaced_parts", "").split()
    slots = slots_of((*names, *unplaced))
    gaps = ["nan"] * len(unplaced)
    return checked_face(
        place,
        in_slots(as_numbers([xs + gaps, ys + gaps]).T, slots),
        picture=image.attrib["file"],
        width=whole(image.get("width"), "width"),
        height=whole(image.get("height"), "height"),
    )


def read_dlib(path: Path) -> Found:
    for image in xml_elements(path, "dataset", "image"):
        for box in image.iterchildren("box"):
            if box.get("ignore", "0") == "0":
                place = f"{path}, line {box.sourceline} ({image.get('file', '')[:200]!r})"
                yield face_or_refusal(place, _face, image, box)
        image.clear()
