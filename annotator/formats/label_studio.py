"""Label Studio's JSON tasks. A point is a percentage of the picture's size, from its corner."""

import json
import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

import numpy as np

from annotator.core.errors import BadInput
from annotator.formats.documents import json_items, write_json_list
from annotator.formats.face_points import (
    FROM_CORNER,
    NUMBER,
    POINT_NAMES,
    BadFace,
    as_numbers,
    checked_face,
    face_or_refusal,
    in_slots,
    origin_of,
    read_origin,
    rounded,
    slots_of,
    unplaced_of,
    whole,
)
from annotator.formats.records import DataSet, FaceRecord, Found
from annotator.formats.sinks import Sink

LOCAL_FILES = "/data/local-files/"
# Label Studio puts eight random characters before the name of an uploaded file.
UPLOADED = re.compile(r"^.*/upload/\d+/([0-9a-f]{8}-)?")
Result = dict[str, Any]


def _config() -> str:
    def each(tag: str) -> str:
        return "".join(f'    <{tag} value="{name}"/>\n' for name in POINT_NAMES)

    marks = "".join(
        f'  <Header value="{title}"/>\n'
        f'  <Choices name="{name}" toName="image" choice="multiple" layout="select">\n'
        f"{each('Choice')}  </Choices>\n"
        for name, title in (("occluded", "Covered points"), ("unplaced", "Points that cannot be placed"))
    )
    return (
        '<View>\n  <Image name="image" value="$image" zoom="true" zoomControl="true"/>\n'
        f'  <KeyPointLabels name="points" toName="image">\n{each("Label")}  </KeyPointLabels>\n'
        f"{marks}</View>\n"
    )


@lru_cache(maxsize=16)
def _templates(width: int, height: int) -> list[str]:
    return [
        f'{{"id":"p{point}","type":"keypointlabels","from_name":"points","to_name":"image",'
        f'"original_width":{width},"original_height":{height},'
        f'"value":{{"x":{NUMBER},"y":{NUMBER},"width":0.3,"keypointlabels":["{name}"]}}}}'
        for point, name in enumerate(POINT_NAMES)
    ]


def _task(face: FaceRecord) -> str:
    if not (face.width and face.height):
        raise BadInput(f"{face.picture_name}: Label Studio needs the picture's size, which is not known.")
    percent = (rounded(face.points) + FROM_CORNER) * (100 / face.width, 100 / face.height)
    templates, unplaced = _templates(face.width, face.height), unplaced_of(face)
    if unplaced:
        templates = [template for point, template in enumerate(templates) if point not in unplaced]
        percent = np.delete(percent, unplaced, axis=0)
    results = [",".join(templates) % tuple(percent.ravel().tolist())] if templates else []
    for name, points in (("occluded", face.occluded), ("unplaced", unplaced)):
        if points:
            mark = {"id": name, "type": "choices", "from_name": name, "to_name": "image"}
            results.append(json.dumps(mark | {"value": {"choices": [POINT_NAMES[p] for p in points]}}))
    data = json.dumps({"image": f"{LOCAL_FILES}?d={quote(face.picture_name)}"} | origin_of(face))
    return f'{{"data":{data},"annotations":[{{"result":[{",".join(results)}]}}]}}'


def write_label_studio(dataset: DataSet, sink: Sink) -> None:
    sink.put("label_studio_config.xml", _config())
    with sink.text("label_studio.json") as stream:
        write_json_list(stream, map(_task, dataset.faces))


def _picture(data: dict[str, Any]) -> str:
    """The name in the picture's address. The labelling config chooses which field holds that."""
    texts = [value for value in data.values() if isinstance(value, str)]
    address = urlsplit(data.get("image") or data.get("img") or next((t for t in texts if "/" in t), texts[0]))
    if address.path.endswith(LOCAL_FILES):
        return parse_qs(address.query)["d"][0]
    return UPLOADED.sub("", unquote(address.path)).lstrip("/")


def _face(place: str, results: list[Result], marks: dict[str, Any], facts: dict[str, Any]) -> FaceRecord:
    values = [result["value"] for result in results]
    names = [value["keypointlabels"][0] for value in values]
    unplaced = [name for name in marks.get("unplaced", ()) if name not in names]
    names += unplaced
    slots, gaps = slots_of(tuple(names)), [None] * len(unplaced)
    width, height = (whole(results[0][name], name) for name in ("original_width", "original_height"))
    if not (width and height):
        raise BadFace("the picture's size is given as 0.")
    if any(result.get("image_rotation") for result in results):
        raise BadFace("the picture was rotated in Label Studio. Turn it back there, and export again.")
    percent = as_numbers([[value[axis] for value in values] + gaps for axis in "xy"]).T
    return checked_face(
        place,
        in_slots(percent * (width / 100, height / 100) - FROM_CORNER, slots),
        (slots[names.index(name)] for name in marks.get("occluded", ())),
        width=width,
        height=height,
        **facts,
    )


def _task_faces(place: str, task: dict[str, Any]) -> Found:
    picture = _picture(task["data"])
    place = f"{place} ({picture[:200]!r})"
    answers = [answer for answer in task.get("annotations") or () if not answer.get("was_cancelled")]
    facts = {"picture": picture, "is_prediction": not answers, **read_origin(task["data"])}
    for answer in answers or task.get("predictions") or ():
        if not isinstance(answer, dict):
            continue  # An export may list predictions by their ids alone.
        # Several faces in a picture are told apart by the box that their points belong to.
        faces: defaultdict[str | None, list[Result]] = defaultdict(list)
        marks = {}
        for result in answer["result"]:
            if result["type"] == "keypointlabels":
                faces[result.get("parentID")].append(result)
            elif result["type"] == "choices":
                marks[result["from_name"]] = result["value"]["choices"]
        who = answer.get("completed_by")
        extra = {"annotator": str(who.get("id") if isinstance(who, dict) else who)} if who else {}
        for results in faces.values():
            yield face_or_refusal(place, _face, results, marks, facts | {"extra": extra})


def read_label_studio(path: Path) -> Found:
    for number, task in enumerate(json_items(path), 1):
        place = f"{path}, task {number}"
        try:
            yield from _task_faces(place, task)
        except BadFace as cause:
            yield BadInput(f"{place}: {cause}")
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            yield BadInput(f"{place}: not a task with data and results. Export as JSON, not as JSON-MIN.")
