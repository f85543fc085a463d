"""What the timeline tool receives. Suggestions and curves are those that the work started from."""

from typing import TypedDict

from django.urls import reverse

from annotator.core.intervals import LABELS, QUIET, UNSEEN
from annotator.models import Assignment


class Suggestion(TypedDict):
    start_frame: int
    end_frame: int
    label: str
    side: str
    grade: str


class IntervalWork(TypedDict):
    video_url: str
    width: int
    height: int
    has_sound: bool
    times_s: list[float]
    face_box: list[float] | None
    labels: list[str]
    suggestions: list[Suggestion] | None
    unseen: list[list[int]]
    rest_frame: int | None
    curves_url: str | None
    waveform_url: str | None
    eyes_url: str | None


def interval_work(assignment: Assignment) -> IntervalWork:
    recording, start = assignment.recording, assignment.suggestions
    segments = start.read_segments() if start else []
    events = [
        Suggestion(
            start_frame=one.start_frame,
            end_frame=one.end_frame,
            label=one.label,
            side=one.side,
            grade=one.grade,
        )
        for one in segments
        if one.is_event
    ]
    calmest = max(
        (one for one in segments if one.grade == QUIET), key=lambda one: one.frame_count, default=None
    )

    def url(name: str) -> str:
        return reverse(f"api-assignment-{name}", args=[assignment.pk])

    return {
        "video_url": url("video"),
        "width": recording.width,
        "height": recording.height,
        "has_sound": recording.has_sound,
        "times_s": recording.files.times_s().round(6).tolist(),
        "face_box": recording.face_box,
        "labels": list(LABELS),
        "suggestions": events if start else None,
        "unseen": [[one.start_frame, one.end_frame] for one in segments if one.grade == UNSEEN],
        "rest_frame": (calmest.start_frame + calmest.end_frame) // 2 if calmest else None,
        "curves_url": url("curves") if start and start.curves_path.exists() else None,
        "waveform_url": url("waveform") if recording.has_sound else None,
        "eyes_url": url("eyes") if recording.face_box else None,
    }
