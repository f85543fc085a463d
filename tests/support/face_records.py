"""Faces and ratings as the annotation formats take them."""

import numpy as np

from annotator.core.errors import BadInput
from annotator.core.neuroface import SCALE
from annotator.formats.records import DataSet, FaceRecord, RatingRecord
from annotator.formats.registry import FORMATS, read_annotations, sources
from annotator.formats.sinks import Sink

FILING = {"recording": "R0001", "participant": "A002", "group": "PS", "visit": "02", "task": "KISS"}
POINTS = np.arange(136.0).reshape(68, 2) * 1.25
ASPECTS = [aspect.key for aspect in SCALE.aspects]


def a_face(unplaced=(), **facts):
    points = facts.pop("points", POINTS).copy()
    points[list(unplaced)] = np.nan
    usual = FILING | {"frame_index": 7, "time_s": 0.28, "width": 640, "height": 480, "frame_count": 100}
    return FaceRecord(points=points, **usual | facts)


def a_rating(*scores, **facts):
    by_aspect = dict(zip(ASPECTS, scores or (1, 2, 3, 4, 5), strict=True))
    return RatingRecord(**FILING | {"rater": "M1", "scores": by_aspect} | facts)


class FolderSink(Sink):
    def __init__(self, folder):
        self.folder = folder

    def open(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return (self.folder / name).open("xb")


def recognise(path):
    """Of several formats, the one that keeps the most."""
    return next((key for key, _ in sources(path)), None)


def written(folder, key, *records):
    faces, ratings = (
        [one for one in records if isinstance(one, kind)] for kind in (FaceRecord, RatingRecord)
    )
    FORMATS[key].write(DataSet(faces, ratings), FolderSink(folder))
    return folder


def read_all(path):
    """Faces, ratings and the text of refusals."""
    found = list(read_annotations(path))
    faces, ratings, refusals = (
        [one for one in found if isinstance(one, kind)] for kind in (FaceRecord, RatingRecord, BadInput)
    )
    return faces, ratings, [str(refusal) for refusal in refusals]
