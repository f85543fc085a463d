"""Recordings and their key frames, for a study's admins."""

from typing import Any, TypedDict
from uuid import UUID

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.access import scope
from annotator.actions.key_frames import add_key_frames, remove_key_frame, shift_key_frame
from annotator.actions.recordings import add_upload
from annotator.api import media
from annotator.api.parsing import ExactInput, Input, PageQuery, paged
from annotator.api.schema import binary, page_of, shape
from annotator.core.file_names import Filing
from annotator.reports import recording as report
from annotator.reports.frames import even_frames

MAX_KEY_FRAMES_AT_ONCE = 1000
PREVIEW_SIDE_PX = 480


class Queued(TypedDict):
    job: UUID


class Duplicate(TypedDict):
    duplicate_of: str


class NewRecording(ExactInput):
    upload = serializers.UUIDField()
    participant = serializers.CharField(max_length=40, allow_blank=True, default="")
    group = serializers.CharField(max_length=40, allow_blank=True, default="")
    visit = serializers.CharField(max_length=40, allow_blank=True, default="")
    task = serializers.CharField(max_length=20, allow_blank=True, default="")


class KeyFrameChoice(Input):
    frames = serializers.ListField(
        child=serializers.IntegerField(), min_length=1, max_length=MAX_KEY_FRAMES_AT_ONCE, required=False
    )
    evenly = serializers.IntegerField(min_value=1, max_value=MAX_KEY_FRAMES_AT_ONCE, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give either frames or evenly.")
        return attrs


class Shift(Input):
    frame_index = serializers.IntegerField(min_value=0, max_value=2**31 - 1)


class RecordingListView(APIView):
    @extend_schema(parameters=[PageQuery], responses={200: page_of(report.RecordingSummary)})
    def get(self, request: Request, study_id: UUID) -> Response:
        study = scope.as_admin(request.user, study_id).study
        recordings = scope.managed_recordings(request.user).filter(study=study)
        return paged(recordings, PageQuery.read(request.query_params.dict()), report.summarise_recording)

    @extend_schema(request=NewRecording, responses={202: shape(Queued), 200: shape(Duplicate)})
    def post(self, request: Request, study_id: UUID) -> Response:
        admin = scope.as_admin(request.user, study_id)
        fields = NewRecording.read(request.data)
        upload = get_object_or_404(admin.uploads, pk=fields.pop("upload"))
        outcome = add_upload(upload, Filing(**fields))
        if isinstance(outcome, str):
            return Response(Duplicate(duplicate_of=outcome))
        return Response(Queued(job=outcome.pk), status=202)


class RecordingView(APIView):
    @extend_schema(responses={200: shape(report.RecordingDetail)})
    def get(self, request: Request, recording_id: UUID) -> Response:
        return Response(report.describe_recording(scope.managed_recording(request.user, recording_id)))


class VideoView(media.MediaView):
    @extend_schema(responses=binary("video/mp4"))
    def get(self, request: Request, recording_id: UUID) -> HttpResponseBase:
        return media.video_response(request, scope.managed_recording(request.user, recording_id))


class ThumbnailView(media.MediaView):
    @extend_schema(responses=binary("image/jpeg"))
    def get(self, request: Request, recording_id: UUID) -> HttpResponseBase:
        return media.file_response(
            request, scope.managed_recording(request.user, recording_id).files.thumbnail, "image/jpeg"
        )


class FrameView(media.MediaView):
    @extend_schema(responses=binary("image/jpeg"))
    def get(self, request: Request, recording_id: UUID, frame_index: int) -> HttpResponseBase:
        return media.frame_response(
            scope.managed_recording(request.user, recording_id), frame_index, longest_side_px=PREVIEW_SIDE_PX
        )


class KeyFrameListView(APIView):
    @extend_schema(responses={200: shape(list[report.KeyFrameInfo])})
    def get(self, request: Request, recording_id: UUID) -> Response:
        return Response(report.describe_key_frames(scope.managed_recording(request.user, recording_id)))

    @extend_schema(request=KeyFrameChoice, responses={200: shape(list[report.KeyFrameInfo])})
    def post(self, request: Request, recording_id: UUID) -> Response:
        recording = scope.managed_recording(request.user, recording_id)
        choice = KeyFrameChoice.read(request.data)
        frames = choice.get("frames") or even_frames(recording, choice["evenly"])
        add_key_frames(recording, frames, by=scope.signed_in(request.user))
        return Response(report.describe_key_frames(recording))


class KeyFrameView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, recording_id: UUID, frame_index: int) -> Response:
        key_frame = get_object_or_404(
            scope.managed_recording(request.user, recording_id).key_frames, frame_index=frame_index
        )
        remove_key_frame(key_frame, by=scope.signed_in(request.user))
        return Response(status=204)

    @extend_schema(request=Shift, responses={200: shape(list[report.KeyFrameInfo])})
    def patch(self, request: Request, recording_id: UUID, frame_index: int) -> Response:
        recording = scope.managed_recording(request.user, recording_id)
        key_frame = get_object_or_404(recording.key_frames, frame_index=frame_index)
        shift_key_frame(key_frame, Shift.read(request.data)["frame_index"], by=scope.signed_in(request.user))
        return Response(report.describe_key_frames(recording))
