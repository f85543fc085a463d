"""COCO keypoints: x and y from 0, and a flag that is 2 if visible, 1 if covered and 0 if not placed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from annotator.core.errors import BadInput
from annotator.core.scheme import POINT_COUNT
from annotator.formats.documents import load_json, write_json_list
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


def _packed(item: dict[str, Any]) -> dict[str, Any]:
    """As an array, a face takes a quarter of the memory. What does not fit one is refused later."""
    if "image_id" in item and isinstance(item.get("keypoints"), list):
        with suppress(BadFace):
            item["keypoints"] = as_numbers(item["keypoints"]).ravel()
    return item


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


def read_coco(path: Path) -> Found:
    document = load_json(path, _packed)
    try:
        images: dict[str, Any] = {}
        for image in document["images"]:
            key = str(image["id"])
            images[key] = image if images.get(key, image) == image else None
        faces = [item for item in document["annotations"] if item.get("keypoints") is not None]
    except (KeyError, TypeError, AttributeError):
        raise BadInput(
            f"{path}: not COCO, which has a list of images with ids and one of annotations."
        ) from None
    # MMPose's face data sets flag every point 1, and mean by it only that the point is placed.
    marks_covered = any(
        isinstance(item["keypoints"], np.ndarray) and VISIBLE in item["keypoints"][2::3] for item in faces
    )
    for number, annotation in enumerate(faces, 1):
        image = images.get(str(annotation.get("image_id")))
        name = f" ({str(image.get('file_name'))[:200]!r})" if image else ""
        place = f"{path}, annotation {annotation.get('id', number)!r:.40}{name}"
        yield face_or_refusal(place, _face, annotation, image, marks_covered)
