"""A release's gold faces, with what is known about each."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple
from uuid import UUID

import numpy as np

from annotator.core.disagreement import Answer, is_usable, placed_points
from annotator.core.errors import BadInput
from annotator.core.geometry import Floats
from annotator.core.scale import TOTAL, Scale
from annotator.models import Assignment, KeyFrame, Release
from annotator.reports.release.snapshot import Entry, Kind, Part, Round, released_snapshot, with_answers
from annotator.vision.engines.interface import Box, box_around, check_box

Answered = list[tuple[Entry, Answer]]


class GoldFace(NamedTuple):
    """Points are as the picture shows them, with NaN for one that could not be placed."""

    key_frame: UUID
    frame_index: int
    points: Floats
    box: Box
    # The engines whose pre-labels went into it.
    started_from: frozenset[str]
    has_unknown_start: bool
    # An answer that owes nothing to any engine. It may be the gold itself.
    independent: Floats | None


class GoldRecording(NamedTuple):
    part: Part
    faces: list[GoldFace]
    # The raters' mean, by aspect key.
    scores: dict[str, float]


def _true_box(points: Floats, part: Part) -> Box | None:
    """None if the placed points span nothing that an engine could be shown."""
    placed = points[~np.isnan(points[:, 0])]
    if not len(placed):
        return None
    try:
        check_box(box := box_around(placed), part["width"], part["height"])
    except BadInput:
        return None
    return box


def _face(part: Part, key_frame: UUID, answers: Answered) -> GoldFace | None:
    gold, answer = next((pair for pair in answers if pair[0]["gold"]), (None, {}))
    if gold is None or (box := _true_box(points := placed_points(answer), part)) is None:
        return None
    # A decision is made from the answers, and so inherits their starts.
    sources = [entry for entry, _ in answers] if gold["round"] == Round.ADJUDICATION else [gold]
    unprompted = (
        placed_points(own)
        for entry, own in answers
        if entry["start"] == Assignment.Start.MEAN_SHAPE and not own["carried"]
    )
    return GoldFace(
        key_frame,
        gold["frame"] or 0,
        points,
        box,
        frozenset(entry["engine"] for entry in sources if entry["engine"]),
        any(entry["start"] == Assignment.Start.IMPORTED for entry in sources),
        next(unprompted, None),
    )


def _mean_scores(ratings: list[Answer], scale: Scale) -> dict[str, float]:
    given = defaultdict(list)
    for rating in ratings:
        for aspect, score in (rating["scores"] | {TOTAL: scale.total(rating["scores"])}).items():
            if score is not None:
                given[aspect].append(score)
    return {aspect: fmean(scores) for aspect, scores in given.items()}


def gold_recordings(release: Release) -> Iterator[GoldRecording]:
    """Those that have a usable gold face, in the order of their numbers."""
    scale = Scale.from_json(release.facts["scale"])
    rows = KeyFrame.objects.filter(recording__released__release=release).order_by()
    key_frames = {(str(of), at): pk for pk, of, at in rows.values_list("pk", "recording", "frame_index")}
    for part, answers in with_answers(released_snapshot(release).parts):
        by_frame: defaultdict[int, Answered] = defaultdict(list)
        ratings = []
        for entry, answer in zip(part["entries"], answers, strict=True):
            if answer is None:
                raise BadInput(f"The database has lost an answer to {part['recording']}.")
            if entry["kind"] == Kind.LANDMARKS and is_usable(answer):
                by_frame[entry["frame"] or 0].append((entry, answer))
            elif entry["kind"] == Kind.RATING and entry["gold"] and is_usable(answer):
                ratings.append(answer)
        part["entries"] = []
        faces = (_face(part, key_frames[part["id"], frame], own) for frame, own in by_frame.items())
        if found := [face for face in faces if face]:
            yield GoldRecording(part, found, _mean_scores(ratings, scale))
