"""Faces that were placed in another tool, with the key frames that they need."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction

from annotator.actions.audit import record
from annotator.actions.imported_answers import ImportedAnswer, import_answers, outside_member
from annotator.actions.jobs import queue_for_each, queue_planning
from annotator.actions.locks import lock_study
from annotator.core.scheme import POINT_COUNT
from annotator.models import Assignment, Job, KeyFrame, Motion, PreLabel, Recording, Study


class ImportedFace(NamedTuple):
    recording: Recording
    frame_index: int
    author: str
    """Empty for a pre-label."""
    answer: dict[str, Any]
    box: tuple[float, ...] | None


def points_checksum(answer: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(answer["points"]).encode()).hexdigest()


def _key_frames(study: Study, faces: Sequence[ImportedFace]) -> dict[tuple[UUID, int], KeyFrame]:
    recordings = {face.recording.pk for face in faces}
    KeyFrame.objects.filter(recording__in=recordings, proposed=True).delete()
    Motion.objects.filter(recording__in=recordings).update(automatic=False)
    known = {
        (one.recording_id, one.frame_index): one for one in KeyFrame.objects.filter(recording__in=recordings)
    }
    new, boxed = [], []
    for face in faces:
        where = (face.recording.pk, face.frame_index)
        if where not in known:
            known[where] = KeyFrame(recording_id=where[0], frame_index=where[1], box=face.box)
            new.append(known[where])
        elif face.box and known[where].box is None:
            known[where].box = face.box
            boxed.append(known[where])
    KeyFrame.objects.bulk_create(new)
    KeyFrame.objects.bulk_update(boxed, ["box"])
    Recording.objects.filter(pk__in=recordings).update(key_frames_chosen=True)
    queue_for_each(Job.Kind.PRE_LABEL, study, {key_frame.recording_id for key_frame in new})
    return known


@transaction.atomic
def store_faces(study: Study, faces: Sequence[ImportedFace]) -> None:
    lock_study(study)
    key_frames = _key_frames(study, faces)
    by_author: defaultdict[str, list[ImportedAnswer]] = defaultdict(list)
    for face in faces:
        by_author[face.author].append(
            ImportedAnswer(key_frames[face.recording.pk, face.frame_index], face.answer)
        )
    if proposals := by_author.pop("", None):
        PreLabel.objects.bulk_create(
            (
                PreLabel(
                    key_frame_id=key_frame.pk,
                    engine=PreLabel.IMPORTED,
                    weights_sha256=points_checksum(answer),
                    points=answer["points"],
                    confidence=[float(point not in answer["unplaceable"]) for point in range(POINT_COUNT)],
                )
                for key_frame, answer in proposals
            ),
            ignore_conflicts=True,
        )
        record(None, "pre_labels.imported", study, count=len(proposals))
        queue_planning(study)
    for author, answers in by_author.items():
        import_answers(outside_member(study, author), Assignment.Kind.LANDMARKS, answers, by=None)
