"""CVAT's XML 1.1, for images and for video. A face is a skeleton, measured from the picture's corner."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, pairwise
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from annotator.formats.documents import Element, attributes, xml_elements, xml_text
from annotator.formats.face_points import (
    FROM_CORNER,
    LINKS,
    NUMBER,
    POINT_NAMES,
    BadFace,
    as_numbers,
    by_recording,
    checked_face,
    face_or_refusal,
    in_slots,
    rounded,
    slots_of,
    unplaced_of,
    whole,
)
from annotator.formats.records import DataSet, FaceRecord, Found, Media
from annotator.formats.sinks import Sink
from annotator.vision.mean_shape import mean_shape_in

START = '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n'
LABELS, PAIRS = attributes("points/@label"), attributes("points/@points")
OUTSIDE = attributes("points/@outside[.='1']/../@label")
OCCLUDED = attributes("points/@occluded[.='1']/../@label")
IS_SHOWN = attributes("points[not(@outside='1')][1]/@label")
IS_KEY = attributes("points[@keyframe='1'][1]/@label")
VIDEO_FRAME = re.compile(r"frame_(\d{1,9})(\.\w+)?")


@cache
def _drawing() -> str:
    """The skeleton as CVAT's label editor draws it, in a square of 100."""
    at = mean_shape_in((10, 10, 90, 90)).round().astype(int).tolist()
    lines = (
        f'<line x1="{at[a][0]}" y1="{at[a][1]}" x2="{at[b][0]}" y2="{at[b][1]}" data-type="edge" '
        f'data-node-from="{a + 1}" data-node-to="{b + 1}"></line>'
        for a, b in LINKS
    )
    circles = (
        f'<circle r="0.75" cx="{x}" cy="{y}" data-type="element node" data-element-id="{number}" '
        f'data-node-id="{number}" data-label-name="{name}"></circle>'
        for number, (name, (x, y)) in enumerate(zip(POINT_NAMES, at, strict=True), 1)
    )
    return "\n".join(chain(lines, circles))


@cache
def _labels_xml() -> str:
    points = "".join(
        f"<label><name>{name}</name><type>points</type><attributes/><parent>face</parent></label>\n"
        for name in POINT_NAMES
    )
    face = f"<name>face</name><type>skeleton</type><attributes/><svg>{xml_text(_drawing())}</svg>"
    return f"<labels>\n<label>{face}</label>\n{points}</labels>\n"


def _labels_json() -> str:
    """For the Raw tab of a new task's labels: CVAT uploads annotations only for labels that it has."""
    points = [{"name": name, "type": "points", "attributes": []} for name in POINT_NAMES]
    face = {"name": "face", "type": "skeleton", "attributes": [], "sublabels": points, "svg": _drawing()}
    return json.dumps([face], indent=1) + "\n"


@cache
def _template(keyframe: str) -> str:
    point = f'<points label="%s" outside="%%s" occluded="%%s"{keyframe} points="%{NUMBER},%{NUMBER}"/>\n'
    return "".join(point % name for name in POINT_NAMES)


def _points_xml(face: FaceRecord, keyframe: str = "") -> str:
    values: list[Any] = ["0"] * (4 * len(POINT_NAMES))
    values[2::4], values[3::4] = rounded(face.points + FROM_CORNER).T.tolist()
    for point in face.occluded:
        values[4 * point + 1] = "1"
    for point in unplaced_of(face):
        values[4 * point : 4 * point + 4] = "1", "0", 0, 0
    return _template(keyframe) % tuple(values)


def write_cvat_images(dataset: DataSet, sink: Sink) -> None:
    sink.put("cvat_labels.json", _labels_json())
    with sink.text("cvat.xml") as stream:
        stream.write(f"{START}<meta><task><mode>annotation</mode>\n{_labels_xml()}</task></meta>\n")
        for number, face in enumerate(dataset.faces):
            stream.write(
                f'<image id="{number}" name="{xml_text(face.picture_name)}" width="{face.width}" '
                f'height="{face.height}">\n<skeleton label="face" source="manual" z_order="0">\n'
                f"{_points_xml(face)}</skeleton>\n</image>\n"
            )
        stream.write("</annotations>\n")


def _video_name(face: FaceRecord) -> str:
    return f"videos/{face.recording}{PurePosixPath(face.video).suffix or '.mp4'}"


def videos_of(dataset: DataSet) -> Iterator[Media]:
    for first, _ in by_recording(dataset.faces):
        yield Media(_video_name(first), first.recording, None)


def _track(faces: Iterable[FaceRecord]) -> Iterator[str]:
    skeleton = '<skeleton frame="%d" keyframe="1" z_order="0">\n%s</skeleton>\n'
    for face, following in pairwise(chain(faces, [None])):
        assert face is not None
        frame, points = face.frame_index or 0, _points_xml(face, ' keyframe="1"')
        yield skeleton % (frame, points)
        # CVAT would fill the frames up to the next face with points that nobody placed.
        if frame + 1 != (following.frame_index if following else face.frame_count):
            yield skeleton % (frame + 1, points.replace('outside="0"', 'outside="1"'))


def write_cvat_videos(dataset: DataSet, sink: Sink) -> None:
    sink.put("cvat/labels.json", _labels_json())
    for first, faces in by_recording(dataset.faces):
        recording = first.recording
        with sink.text(f"cvat/{recording}.xml") as stream:
            stream.write(
                f"{START}<meta><task><name>{xml_text(recording)}</name><size>{first.frame_count}</size>"
                f"<mode>interpolation</mode>\n{_labels_xml()}<original_size><width>{first.width}</width>"
                f"<height>{first.height}</height></original_size></task>\n"
                f"<source>{xml_text(_video_name(first))}</source></meta>\n"
                '<track id="0" label="face" source="manual">\n'
            )
            stream.writelines(_track(faces))
            stream.write("</track>\n</annotations>\n")


def _pairs(pairs: list[str]) -> Any:
    if any(pair.count(",") != 1 for pair in pairs):
        raise BadFace("each point should be an x and a y.")
    return as_numbers(",".join(pairs).split(",")).reshape(-1, 2) - FROM_CORNER


def _face(place: str, shape: Element, frame: Any, facts: dict[str, Any]) -> FaceRecord:
    """From a shape of 68 points, or from an element whose children are single points."""
    if shape.tag == "points":
        points, occluded = _pairs(shape.attrib["points"].split(";")), []
    else:
        labels, pairs = LABELS(shape), PAIRS(shape)
        if len(labels) != len(pairs):
            raise BadFace("a point lacks its label or its place.")
        slots = slots_of(tuple(labels))
        points = in_slots(_pairs(pairs), slots)
        if outside := OUTSIDE(shape):
            points[[slots[labels.index(label)] for label in outside]] = np.nan
        occluded = [slots[labels.index(label)] for label in OCCLUDED(shape)]
    counts = {name: whole(facts.get(name), name) for name in ("width", "height", "frame_count")}
    frame_index = None if frame is None else whole(frame, "frame")
    return checked_face(place, points, occluded, frame_index=frame_index, **(facts | counts))


def _videos(meta: Element) -> dict[str | None, dict[str, Any]]:
    """What is known of each task's video, by the task_id that a project's tracks and images carry."""
    videos = {}
    for task in meta.iter("task", "job"):
        if task.findtext("mode") == "interpolation":
            is_whole = task.findtext("start_frame", "0") == "0" and not task.findtext("frame_filter")
            videos[None if task.getparent() is meta else task.findtext("id")] = {
                "video": task.findtext("source") or meta.findtext("source") or task.findtext("name") or "",
                "width": task.findtext("original_size/width") or meta.findtext("original_size/width"),
                "height": task.findtext("original_size/height") or meta.findtext("original_size/height"),
                "frame_count": task.findtext("size") if is_whole and task.tag == "task" else 0,
            }
    return videos


def _image_faces(path: Path, image: Element, video: dict[str, Any]) -> Found:
    name = image.get("name", "")
    frame = VIDEO_FRAME.fullmatch(name) if video else None
    facts = video | {"picture": name, "width": image.get("width"), "height": image.get("height")}
    shapes = list(image.iterchildren("skeleton", "points"))
    # Without a skeleton, people give each of the 68 points a label and a shape of its own.
    if len(shapes) > 1 and all(s.tag == "points" and ";" not in s.get("points", "") for s in shapes):
        shapes = [image]
    for shape in shapes:
        place = f"{path}, line {shape.sourceline} ({name[:200]!r})"
        by_model = {"is_prediction": shape.get("source") == "auto"}
        yield face_or_refusal(place, _face, shape, frame and frame[1], facts | by_model)


def _track_faces(path: Path, track: Element, shapes: Iterable[Element], video: dict[str, Any]) -> Found:
    facts = video | {"video": video.get("video") or path.stem, "is_prediction": track.get("source") == "auto"}
    for shape in shapes:
        is_shown = IS_SHOWN(shape) if shape.tag == "skeleton" else shape.get("outside") != "1"
        # Between key frames CVAT writes its own interpolation, which is nobody's answer.
        if is_shown and (shape.get("keyframe") == "1" or IS_KEY(shape)):
            frame = shape.get("frame") or "missing"
            place = f"{path}, line {shape.sourceline} (frame {frame[:20]})"
            yield face_or_refusal(place, _face, shape, frame, facts)


def read_cvat(path: Path) -> Found:
    videos: dict[str | None, dict[str, Any]] = {}
    for element in xml_elements(path, "annotations", "meta", "image", "skeleton", "track"):
        owner = element.getparent() if element.tag == "skeleton" else element
        video = videos.get(owner.get("task_id")) or videos.get(None, {})
        if element.tag == "meta":
            videos = _videos(element)
        elif element.tag == "image":
            yield from _image_faces(path, element, video)
        elif owner.tag == "track":
            shapes = element.iterchildren("points") if element is owner else [element]
            yield from _track_faces(path, owner, shapes, video)
        else:
            continue  # A skeleton is read with its image.
        element.clear()
