"""COCO keypoints: x and y from 0, and a flag that is 2 if visible, 1 if covered and 0 if not placed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from annotator.core.errors import BadInput
from annotator.core.scheme import POINT_COUNT
from annotator.formats.documents import json_members, write_json_list
from annotator.formats.face_points import (
    LINKS,
    NUMBER,
    POINT_NAMES,
    BadFace,
    as_numbers,
    check_count,
    checked_face,
    corners_of,
    face_or_refusal,
    origin_of,
    read_origin,
    rounded,
    unplaced_of,
    whole,
)
from annotator.formats.records import DataSet, FaceRecord, Found
from annotator.formats.sinks import Sink

UNPLACED, COVERED, VISIBLE = 0, 1, 2
CATEGORY = {
    "id": 1,
    "name": "face",
    "supercategory": "person",
    "keypoints": POINT_NAMES,
    "skeleton": [(start + 1, end + 1) for start, end in LINKS],
}
ANNOTATION = (
    '{"id":%d,"image_id":%d,"category_id":1,"iscrowd":0,"num_keypoints":%d,"area":N,"bbox":[N,N,N,N],'
    f'"keypoints":[{",".join(["N,N,%d"] * POINT_COUNT)}]}}'
).replace("N", NUMBER)


def _image(number: int, face: FaceRecord) -> str:
    picture = {"id": number, "file_name": face.picture_name, "width": face.width, "height": face.height}
    return json.dumps(picture | origin_of(face))


def _annotation(number: int, face: FaceRecord) -> str:
    points, unplaced = rounded(face.points), unplaced_of(face)
    left, top, right, bottom = corners_of(points)
    width, height = round(right - left, 6), round(bottom - top, 6)
    triples: list[float] = [VISIBLE] * (3 * POINT_COUNT)
    triples[0::3], triples[1::3] = points.T.tolist()
    for point in face.occluded:
        triples[3 * point + 2] = COVERED
    for point in unplaced:
        triples[3 * point : 3 * point + 3] = 0, 0, UNPLACED
    placed = POINT_COUNT - len(unplaced)
    return ANNOTATION % (number, number, placed, width * height, left, top, width, height, *triples)


def write_coco(dataset: DataSet, sink: Sink) -> None:
    with sink.text("coco.json") as stream:
        # pycocotools cannot load results against a file that has no info.
        stream.write('{"info":{"description":"68 facial landmarks"},"licenses":[],\n')
        stream.write(f'"categories":[{json.dumps(CATEGORY)}],\n"images":')
        write_json_list(stream, (_image(*numbered) for numbered in enumerate(dataset.faces, 1)))
        stream.write(',\n"annotations":')
        write_json_list(stream, (_annotation(*numbered) for numbered in enumerate(dataset.faces, 1)))
        stream.write("}\n")


def _face(place: str, annotation: dict[str, Any], image: Any, marks_covered: bool) -> FaceRecord:
    if image is None:
        raise BadFace("its image_id is not that of exactly one of the file's images.")
    numbers = as_numbers(annotation["keypoints"])
    check_count(numbers.size / 3)
    triples = numbers.reshape(POINT_COUNT, 3)
    points, flags = triples[:, :2], triples[:, 2]
    points[flags == UNPLACED] = np.nan
    return checked_face(
        place,
        points,
        (flags == COVERED).nonzero()[0].tolist() if marks_covered else (),
        picture=str(image["file_name"]),
        width=whole(image.get("width"), "width"),
        height=whole(image.get("height"), "height"),
        is_prediction="score" in annotation,
        **read_origin(image),
    )


def _has_visible(keypoints: Any) -> bool:
    with suppress(BadFace):
        return VISIBLE in as_numbers(keypoints).ravel()[2::3]
    return False


def _is_face(name: str, item: Any) -> bool:
    return name == "annotations" and item.get("keypoints") is not None


def read_coco(path: Path) -> Found:
    # The file is read twice, because its images may come after the annotations.
    images: dict[str, Any] = {}
    # MMPose's face data sets flag every point 1, and mean by it only that the point is placed.
    marks_covered = has_faces = has_others = False
    try:
        for name, item in json_members(path):
            if name == "images":
                key = str(item["id"])
                images[key] = item if images.get(key, item) == item else None
            elif _is_face(name, item):
                has_faces = True
                marks_covered |= not marks_covered and _has_visible(item["keypoints"])
            else:
                has_others |= name == "annotations"
    except (KeyError, TypeError, AttributeError):
        raise BadInput(f"{path}: not COCO, which lists images with ids, and annotations.") from None
    if has_others and not has_faces:
        raise BadInput(f"{path}: its annotations have no keypoints.")
    faces = (item for name, item in json_members(path) if _is_face(name, item))
    for number, annotation in enumerate(faces, 1):
        image = images.get(str(annotation.get("image_id")))
        name = f" ({str(image.get('file_name'))[:200]!r})" if image else ""
        place = f"{path}, annotation {annotation.get('id', number)!r:.40}{name}"
        yield face_or_refusal(place, _face, annotation, image, marks_covered)
