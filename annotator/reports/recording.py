"""A recording as its study's admins receive it."""

from typing import TypedDict
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.urls import reverse

from annotator.models import Assignment, Recording
from annotator.models.work import STARTED


class RecordingSummary(TypedDict):
    id: UUID
    code: str
    file_name: str
    participant: str | None
    group: str | None
    visit: str
    task: str | None
    is_photo: bool
    width: int
    height: int
    frame_count: int
    duration_s: float
    has_sound: bool
    has_depth: bool
    face_share: float | None
    face_box: list[float] | None
    video_url: str | None


class RecordingDetail(RecordingSummary):
    times_s: list[float]


class KeyFrameInfo(TypedDict):
    id: UUID
    frame_index: int
    time_s: float
    repetition: int | None
    phase: str
    proposed: bool
    prepared: bool
    engine: str | None
    points: list[list[float]] | None
    started: bool


def summarise_recording(recording: Recording) -> RecordingSummary:
    participant = recording.participant
    return {
        "id": recording.pk,
        "code": recording.code,
        "file_name": recording.file_name,
        "participant": participant.code if participant else None,
        "group": participant.group if participant else None,
        "visit": recording.visit,
        "task": recording.task.code if recording.task else None,
        "is_photo": recording.is_photo,
        "width": recording.width,
        "height": recording.height,
        "frame_count": recording.frame_count,
        "duration_s": recording.duration_s,
        "has_sound": recording.has_sound,
        "has_depth": recording.has_depth,
        "face_share": recording.face_share,
        "face_box": recording.face_box,
        "video_url": None if recording.is_photo else reverse("api-recording-video", args=[recording.pk]),
    }


def describe_recording(recording: Recording) -> RecordingDetail:
    return {**summarise_recording(recording), "times_s": recording.files.times_s().tolist()}


def describe_key_frames(recording: Recording) -> list[KeyFrameInfo]:
    times_s = recording.files.times_s()
    started = Exists(Assignment.objects.filter(STARTED, key_frame=OuterRef("pk")))
    described: list[KeyFrameInfo] = []
    for frame in recording.key_frames.annotate(started=started).prefetch_related("pre_labels"):
        pre_label = frame.pre_label_for(recording.study.engine)
        described.append(
            {
                "id": frame.pk,
                "frame_index": frame.frame_index,
                "time_s": float(times_s[frame.frame_index]),
                "repetition": frame.repetition,
                "phase": frame.phase,
                "proposed": frame.proposed,
                "prepared": frame.prepared,
                "engine": pre_label.engine if pre_label else None,
                "points": pre_label.points if pre_label else None,
                "started": frame.started,
            }
        )
    return described
