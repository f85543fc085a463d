"""A small folder in the NeuroFace layout, written without facegold's own writer."""

import numpy as np
import openpyxl
from PIL import Image

from annotator.vision.mean_shape import mean_shape_in
from tests.support.clips import numbered_picture, write_numbered_clip

TITLES = ("Symmetry", "ROM", "Speed", "Variability", "Fatigue", "Tot")
SHEET_HEADER = [
    *("File Name", "Subject ID"),
    *(f"{title} (SLP1)" for title in TITLES),
    None,
    *(f"{title} (SLP2)" for title in TITLES),
]
LANDMARKS_HEADER = ["Frame", *(f"{axis}{point}" for point in range(1, 69) for axis in "xy")]
VIDEOS = [
    ("ALS", "ALS", "A002", "NSM_KISS", "KISS"),
    ("ALS", "ALS", "A002", "DDK_PA", "PA"),
    ("Healthy controls", "HC", "N001", "BBP_NORMAL", "BBP"),
    ("Stroke", "PS", "OP01", "NSM_BROW", "BROW"),
]
FRAMES = (2, 7, 11)


def put(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(", ".join(map(str, row)) + "\r\n" for row in rows))


def put_sheet(path, *rows):
    workbook = openpyxl.Workbook()
    for row in (SHEET_HEADER, *rows):
        workbook.active.append(row)
    workbook.save(path)


def some_face(rng):
    return (mean_shape_in((100, 60, 220, 190)) + rng.normal(0, 2, (68, 2))).round(4)


def write_neuroface_folder(root, first_frame=0, pictures=True):
    """Returns the faces as (points, box) and both raters' scores, by participant, group, task and frame."""
    rng, faces, scores, sheets = np.random.default_rng(5), {}, {}, {}
    for number, (folder, group, person, name, task) in enumerate(VIDEOS):
        stem, here = f"{person}_02_{name}_color", root / folder
        for part in ("Videos", "Frames"):
            (here / part).mkdir(parents=True, exist_ok=True)
        write_numbered_clip(here / f"Videos/{stem}.avi", 12 + number, codec="mpeg4")
        points, boxes = [], []
        for frame in FRAMES:
            face, box = some_face(rng), rng.integers(0, 50, 4) + np.array([50, 20, 220.5, 190])
            faces[person, group, task, frame] = (face.tolist(), box.tolist())
            points.append([frame + first_frame, *face.ravel()])
            boxes.append([frame + first_frame, *box])
            if pictures:
                Image.fromarray(numbered_picture(frame)).save(
                    here / f"Frames/{stem}.avi_{frame + first_frame}.jpg"
                )
        put(here / f"Landmarks_gt/{stem}.txt", LANDMARKS_HEADER, *points)
        put(here / f"Bbox_gt/{stem}_gt.txt", ["Frame", "x1", "y1", "x2", "y2"], *boxes)
        one, two = scores[person, group, task] = rng.integers(1, 6, (2, 5)).tolist()
        sheets.setdefault(group, []).append([f"{stem}.avi", person, *one, sum(one), None, *two, sum(two)])
    for group, rows in sheets.items():
        put_sheet(root / f"SLP_Assessment_{group}.xlsx", *rows)
    return faces, scores


def stored_numbers(study):
    """What write_neuroface_folder returns, read from the study's tables."""
    faces, scores = {}, {}
    for work in study.assignments.exclude(submission=None).order_by("member__number"):
        recording, answer = work.recording, work.submission.answer
        who = (recording.participant.code, recording.participant.group, recording.task.code)
        if work.key_frame:
            faces[*who, work.key_frame.frame_index] = (answer["points"], work.key_frame.box)
        elif work.kind == "rating":
            scores.setdefault(who, []).append([answer["scores"][one.key] for one in study.scale.aspects])
    return faces, scores
