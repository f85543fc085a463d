"""What a saved answer must look like."""

import math
from itertools import pairwise
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from rest_framework import serializers

from annotator.api.parsing import Input
from annotator.core.errors import BadInput
from annotator.core.intervals import LABELS, SIDES, Interval, check_intervals
from annotator.core.scale import Scale
from annotator.core.scheme import POINT_COUNT
from annotator.models import Assignment

MAX_REASON = 500
MAX_COMMENT = 5000
MAX_COORDINATE_PX = 100_000
MAX_INTERVALS = 25_000
MAX_REMARKS = 100


class FiniteFloat(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if not math.isfinite(number):
            self.fail("invalid")
        return number


def text(max_length: int) -> serializers.CharField:
    # Kept as typed, so that what comes back equals what was sent.
    return serializers.CharField(max_length=max_length, allow_blank=True, trim_whitespace=False, default="")


class PointNumbers(serializers.ListField):
    child = serializers.IntegerField(min_value=0, max_value=POINT_COUNT - 1)

    def to_internal_value(self, data: Any) -> list[int]:
        return sorted(set(super().to_internal_value(data)))


class FacePoints(serializers.ListField):
    def run_child_validation(self, data: Any) -> Any:
        # Every save comes this way, and a field for each number takes a millisecond.
        if all(
            type(point) is list
            and len(point) == 2
            and all(type(n) in (int, float) and abs(n) <= MAX_COORDINATE_PX for n in point)
            for point in data
        ):
            return [[float(x), float(y)] for x, y in data]
        return super().run_child_validation(data)


class LandmarkAnswer(Input):
    points = FacePoints(
        child=serializers.ListField(
            child=FiniteFloat(min_value=-MAX_COORDINATE_PX, max_value=MAX_COORDINATE_PX),
            min_length=2,
            max_length=2,
        ),
        min_length=POINT_COUNT,
        max_length=POINT_COUNT,
    )
    occluded = PointNumbers(default=list)
    unplaceable = PointNumbers(default=list)
    pinned = PointNumbers(default=list)
    moved = PointNumbers(default=list)
    carried = serializers.BooleanField(default=False)
    unusable = text(MAX_REASON)


class RatingAnswer(Input):
    scores = serializers.DictField(child=serializers.IntegerField(allow_null=True), default=dict)
    cannot_rate = serializers.DictField(child=text(MAX_REASON), default=dict)
    unusable = text(MAX_REASON)
    comment = text(MAX_COMMENT)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        scale: Scale = self.context["scale"]
        scores = {key: score for key, score in attrs["scores"].items() if score is not None}
        reasons = attrs["cannot_rate"]
        if unknown := {*scores, *reasons} - {aspect.key for aspect in scale.aspects}:
            raise serializers.ValidationError(f"The scale has no aspect {min(unknown)!r}.")
        must_be_whole = self.context["submit"] and not attrs["unusable"].strip()
        for aspect in scale.aspects:
            if aspect.key in scores and scores[aspect.key] not in scale.levels:
                cause = f"takes a score from {scale.levels[0]} to {scale.levels[-1]}"
            elif aspect.key in scores and aspect.key in reasons:
                cause = "has both a score and a reason why it cannot be rated"
            elif must_be_whole and aspect.key not in scores and not reasons.get(aspect.key, "").strip():
                cause = "needs a score, or a reason why it cannot be rated"
            else:
                continue
            raise serializers.ValidationError(f"{aspect.name} {cause}.")
        return attrs | {"scores": scores}


class MarkedInterval(Input):
    start_frame = serializers.IntegerField()
    end_frame = serializers.IntegerField()
    label = serializers.ChoiceField(LABELS)  # type: ignore[assignment]
    side = serializers.ChoiceField(SIDES, default="both")


class IntervalAnswer(Input):
    intervals = serializers.ListField(child=MarkedInterval(), max_length=MAX_INTERVALS, default=list)
    rejected = serializers.ListField(
        child=serializers.IntegerField(min_value=0), max_length=4 * MAX_INTERVALS, default=list
    )
    watched = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(min_value=0), min_length=2, max_length=2),
        max_length=MAX_INTERVALS,
        default=list,
    )
    no_events = serializers.BooleanField(default=False)
    unusable = text(MAX_REASON)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        frame_count: int = self.context["frame_count"]
        intervals = sorted(Interval(**marked) for marked in attrs["intervals"])
        try:
            check_intervals(intervals, frame_count)
        except BadInput as error:
            raise serializers.ValidationError(str(error)) from None
        edges = [edge for first, last in attrs["watched"] for edge in (first, last + 0.5)]
        if any(a >= b for a, b in pairwise([*edges, frame_count])):
            raise serializers.ValidationError("Watched stretches must be in order and inside the recording.")
        if intervals and attrs["no_events"]:
            raise serializers.ValidationError("The answer has events, and also says that there are none.")
        if self.context["submit"] and not (intervals or attrs["no_events"] or attrs["unusable"].strip()):
            raise serializers.ValidationError("An answer without events must say “watched, no events”.")
        return attrs | {
            "intervals": [vars(one) for one in intervals],
            "rejected": sorted(set(attrs["rejected"])),
        }


class PinnedRemark(Input):
    answer = serializers.IntegerField(min_value=0)
    text = serializers.CharField(max_length=MAX_COMMENT)
    point = serializers.IntegerField(min_value=0, max_value=POINT_COUNT - 1, allow_null=True, default=None)
    frame_index = serializers.IntegerField(min_value=0, allow_null=True, default=None)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        work: Assignment = self.context["work"]
        if attrs["answer"] >= work.review.answers.count():
            raise serializers.ValidationError("The review has no such answer.")
        if attrs["frame_index" if work.key_frame_id else "point"] is not None:
            raise serializers.ValidationError("A comment is pinned to a point on a face, or else to a frame.")
        if (attrs["frame_index"] or 0) >= work.recording.frame_count:
            raise serializers.ValidationError("The recording has no such frame.")
        return attrs


class SendBack(Input):
    remarks = serializers.ListField(child=PinnedRemark(), max_length=MAX_REMARKS, default=list)


def read_answer(assignment: Assignment, answer: Any, *, submit: bool) -> dict[str, Any]:
    """A review that is submitted with remarks decides nothing, so the rest of it may be unfinished."""
    if assignment.is_review and submit and (sent := SendBack.read(answer, work=assignment))["remarks"]:
        return read_answer(assignment, answer, submit=False) | sent
    if assignment.kind == Assignment.Kind.INTERVALS:
        return IntervalAnswer.read(answer, frame_count=assignment.recording.frame_count, submit=submit)
    if assignment.kind == Assignment.Kind.RATING:
        return RatingAnswer.read(answer, scale=assignment.study.scale, submit=submit)
    return LandmarkAnswer.read(answer)


class AnyAnswer(serializers.DictField):
    """Which kind it must be depends on the assignment, so `read_answer` checks it."""


class AnyAnswerShape(OpenApiSerializerFieldExtension):
    target_class = AnyAnswer

    def map_serializer_field(self, auto_schema: Any, direction: str) -> dict[str, Any]:
        kinds = (LandmarkAnswer, RatingAnswer, IntervalAnswer, SendBack)
        return {"anyOf": [auto_schema.resolve_serializer(kind(), direction).ref for kind in kinds]}


class Save(Input):
    key = serializers.UUIDField()
    based_on = serializers.IntegerField(min_value=0, max_value=2**30)
    answer = AnyAnswer()
    submit = serializers.BooleanField(default=False)
    active_s = FiniteFloat(min_value=0, max_value=10**7, default=0)
