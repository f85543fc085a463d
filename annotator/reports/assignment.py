"""An assignment as its owner receives it. Nothing here may name a file, participant, group or visit."""

from typing import Any, TypedDict
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.urls import reverse

from annotator.access import blinding, scope
from annotator.access.review import queue
from annotator.core.disagreement import Answer
from annotator.models import Assignment, KeyFrame
from annotator.reports.corrections import learned_prior
from annotator.reports.frames import tracked_motion
from annotator.reports.review import (
    Comment,
    ReviewWork,
    events_to_decide,
    ranked_after,
    remarks_for,
    review_work,
)
from annotator.reports.timeline import IntervalWork, interval_work

CONTEXT_FRAMES = 15
Points = list[list[float]]


class StudyInfo(TypedDict):
    id: UUID
    name: str
    synthetic: bool


class TaskInfo(TypedDict):
    code: str
    name: str


class Place(TypedDict):
    position: int
    total: int
    done: int


class Prior(TypedDict):
    slack: float
    row_steps: list[float]
    factor: str


class Start(TypedDict):
    source: str
    engine: str | None
    points: Points | None
    confidence: list[float] | None
    prior: Prior | None


Carry = TypedDict("Carry", {"from": UUID, "motion": Points | None, "answer": Answer | None})


class LandmarkWork(TypedDict):
    image_url: str
    depth_url: str | None
    width: int
    height: int
    frames_before: int
    frames_after: int
    start: Start
    carry: Carry | None


class RatingWork(TypedDict):
    video_url: str | None
    image_url: str | None
    width: int
    height: int
    has_sound: bool
    times_s: list[float]
    face_box: list[float] | None
    scale: dict[str, Any]


class SaveState(TypedDict):
    state: str
    revision: int
    answer: Answer | None


class Work(SaveState):
    id: UUID
    kind: str
    study: StudyInfo
    task: TaskInfo | None
    place: Place
    previous: UUID | None
    next: UUID | None
    active_s: float
    calibration: bool
    mirrored: bool
    feedback: list[Answer]
    remarks: list[Comment]
    review: ReviewWork | None
    landmarks: LandmarkWork | None
    rating: RatingWork | None
    intervals: IntervalWork | None


def _own_answer(assignment: Assignment) -> Answer | None:
    return assignment.latest.answer if assignment.latest and blinding.may_see_own_answer(assignment) else None


def save_state(assignment: Assignment) -> SaveState:
    closed = assignment.state == Assignment.State.HANDED_ON
    return {
        "state": Assignment.State.LOCKED if closed else assignment.state,
        "revision": assignment.latest.number or 0 if assignment.latest else 0,
        "answer": _own_answer(assignment),
    }


def _carry(assignment: Assignment, key_frame: KeyFrame, ready: QuerySet[Assignment]) -> Carry | None:
    # Within one round only: a hidden repeat must not start from the answer that it repeats.
    earlier = ready.filter(
        recording=assignment.recording,
        round=assignment.round,
        key_frame__frame_index__lt=key_frame.frame_index,
    )
    previous = earlier.select_related("key_frame", "latest").order_by("key_frame__frame_index").last()
    # An answer that was changed after seeing a colleague's would carry theirs along.
    if not previous or not previous.key_frame or previous.informed_at:
        return None
    motion = tracked_motion(assignment.recording, previous.key_frame.frame_index, key_frame.frame_index)
    return {"from": previous.pk, "motion": motion, "answer": _own_answer(previous)}


def _landmark_work(assignment: Assignment, key_frame: KeyFrame, ready: QuerySet[Assignment]) -> LandmarkWork:
    recording, pre_label = assignment.recording, assignment.pre_label
    return {
        "image_url": reverse("api-assignment-image", args=[assignment.pk]),
        "depth_url": reverse("api-assignment-depth", args=[assignment.pk]) if recording.has_depth else None,
        "width": recording.width,
        "height": recording.height,
        "frames_before": min(CONTEXT_FRAMES, key_frame.frame_index),
        "frames_after": min(CONTEXT_FRAMES, recording.frame_count - 1 - key_frame.frame_index),
        "start": {
            "source": assignment.start,
            "engine": pre_label.engine if pre_label else None,
            "points": assignment.start_points,
            "confidence": pre_label.confidence if pre_label else None,
            "prior": learned_prior(assignment),
        },
        "carry": None if assignment.is_review else _carry(assignment, key_frame, ready),
    }


def _rating_work(assignment: Assignment) -> RatingWork:
    recording = assignment.recording
    return {
        "video_url": None if recording.is_photo else reverse("api-assignment-video", args=[assignment.pk]),
        "image_url": reverse("api-assignment-image", args=[assignment.pk]) if recording.is_photo else None,
        "width": recording.width,
        "height": recording.height,
        "has_sound": recording.has_sound,
        "times_s": recording.files.times_s().tolist(),
        "face_box": recording.face_box,
        "scale": assignment.study.scale_definition,
    }


def _interval_work(assignment: Assignment, review: ReviewWork | None) -> IntervalWork:
    work = interval_work(assignment)
    if review:
        work["suggestions"] = events_to_decide(review) or None
    return work


def _place(assignment: Assignment, listed: QuerySet[Assignment]) -> Place:
    counts = listed.aggregate(
        reached=Count("pk", filter=Q(position__lte=assignment.position)),
        total=Count("pk"),
        done=Count("pk", filter=~Q(state=Assignment.State.OPEN)),
    )
    if assignment.is_review:
        # Read once: the tool takes the next item meanwhile, which must count as either held or waiting.
        held = list(listed.filter(state=Assignment.State.OPEN).values_list("review__item", flat=True))
        waiting = queue(assignment.member, assignment.kind).exclude(pk__in=held).count()
        counts["total"] = counts["done"] + len(held) + waiting
    return {"position": counts["reached"], "total": counts["total"], "done": counts["done"]}


def _next(assignment: Assignment, ready: QuerySet[Assignment]) -> UUID | None:
    others = ready.filter(state=Assignment.State.OPEN).exclude(pk=assignment.pk).values_list("pk", flat=True)
    later = Q(position__gt=assignment.position)
    if assignment.is_review:
        others = others.order_by("-review__item__rank", "review__item")
        later = ranked_after(assignment.review.item, through="review__item__")
    return others.filter(later).first() or others.first()


def describe_assignment(assignment: Assignment) -> Work:
    user, study, task = assignment.member.user, assignment.study, assignment.recording.task
    same_list = Q(member=assignment.member, kind=assignment.kind)
    same_list &= scope.REVIEWS if assignment.is_review else ~scope.REVIEWS
    ready = scope.ready_assignments(user).filter(same_list)
    review = review_work(assignment.review) if assignment.is_review else None
    key_frame, is_intervals = assignment.key_frame, assignment.kind == Assignment.Kind.INTERVALS
    return {
        "id": assignment.pk,
        "kind": assignment.kind,
        **save_state(assignment),
        "study": {"id": study.pk, "name": study.name, "synthetic": study.synthetic},
        "task": {"code": task.code, "name": task.name} if task else None,
        "place": _place(assignment, scope.own_assignments(user).filter(same_list)),
        "previous": ready.filter(position__lt=assignment.position).values_list("pk", flat=True).last(),
        "next": _next(assignment, ready),
        "active_s": assignment.latest.active_s if assignment.latest else 0,
        "calibration": assignment.round == Assignment.Round.CALIBRATION,
        "mirrored": assignment.recording.mirrored,
        "feedback": [
            other.unaided.answer for other in blinding.calibration_answers(assignment) if other.unaided
        ],
        "remarks": remarks_for(assignment),
        "review": review,
        "landmarks": _landmark_work(assignment, key_frame, ready) if key_frame else None,
        "rating": _rating_work(assignment) if assignment.kind == Assignment.Kind.RATING else None,
        "intervals": _interval_work(assignment, review) if is_intervals else None,
    }
