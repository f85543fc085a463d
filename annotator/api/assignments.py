"""A member's own work."""

from typing import TypedDict
from uuid import UUID

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.access import scope
from annotator.actions.answers import open_assignment, save_answer
from annotator.api import media
from annotator.api.answers import Save, read_answer
from annotator.api.parsing import Input, PageQuery, paged
from annotator.api.schema import binary, page_of, shape
from annotator.models import Assignment
from annotator.reports.assignment import CONTEXT_FRAMES, SaveState, Work, describe_assignment, save_state


class Listed(TypedDict):
    id: UUID
    kind: str
    state: str


class Saved(TypedDict):
    revision: int
    state: str


class SetAside(SaveState):
    code: str
    detail: str


class ListQuery(PageQuery):
    kind = serializers.ChoiceField(Assignment.Kind.values, required=False)
    state = serializers.ChoiceField(["open", "submitted", "locked"], required=False)


class ImageQuery(Input):
    offset = serializers.IntegerField(min_value=-CONTEXT_FRAMES, max_value=CONTEXT_FRAMES, default=0)


class AssignmentListView(APIView):
    @extend_schema(parameters=[ListQuery], responses={200: page_of(Listed)})
    def get(self, request: Request, study_id: UUID) -> Response:
        member = scope.as_member(request.user, study_id)
        query = ListQuery.read(request.query_params.dict())
        chosen = {field: query[field] for field in ("kind", "state") if field in query}
        ready = scope.ready_assignments(request.user).filter(member=member, **chosen)
        rows = ready.exclude(scope.REVIEWS).order_by("kind", "position").only("kind", "state")
        return paged(rows, query, lambda row: Listed(id=row.pk, kind=row.kind, state=row.state))


class AssignmentView(APIView):
    @extend_schema(responses={200: shape(Work)})
    def get(self, request: Request, assignment_id: UUID) -> Response:
        assignment = get_object_or_404(scope.ready_assignments(request.user), pk=assignment_id)
        open_assignment(assignment)
        return Response(describe_assignment(assignment))


class RevisionsView(APIView):
    @extend_schema(request=Save, responses={201: shape(Saved), 409: shape(SetAside)})
    def post(self, request: Request, assignment_id: UUID) -> Response:
        assignment = get_object_or_404(scope.savable_assignments(request.user), pk=assignment_id)
        save = Save.read(request.data)
        save["answer"] = read_answer(assignment, save["answer"], submit=save["submit"])
        revision = save_answer(assignment, **save)
        if revision.number is not None:
            state = Assignment.State.SUBMITTED if revision.submitted else Assignment.State.OPEN
            return Response(Saved(revision=revision.number, state=state), status=201)
        current = save_state(assignment)
        if current["state"] == Assignment.State.LOCKED:
            code, detail = "locked", "This assignment can no longer be changed."
        else:
            code, detail = "conflict", "This assignment was changed somewhere else, perhaps in another tab."
        return Response(SetAside(code=code, detail=detail, **current), status=409)


class ImageView(media.MediaView):
    @extend_schema(parameters=[ImageQuery], responses=binary("image/*"))
    def get(self, request: Request, assignment_id: UUID) -> HttpResponseBase:
        assignment = get_object_or_404(scope.ready_assignments(request.user), pk=assignment_id)
        if not assignment.key_frame and not assignment.recording.is_photo:
            raise Http404
        frame_index = assignment.key_frame.frame_index if assignment.key_frame else 0
        if offset := ImageQuery.read(request.query_params.dict())["offset"]:
            return media.frame_response(assignment.recording, frame_index + offset)
        return media.still_response(request, assignment.recording, frame_index)


class DepthView(media.MediaView):
    @extend_schema(responses=binary("image/png"))
    def get(self, request: Request, assignment_id: UUID) -> HttpResponseBase:
        ready = scope.ready_assignments(request.user).filter(recording__has_depth=True)
        key_frame = get_object_or_404(ready, pk=assignment_id).key_frame
        if not key_frame:
            raise Http404
        return media.depth_response(key_frame.recording, key_frame.frame_index)


class VideoView(media.MediaView):
    @extend_schema(responses=binary("video/mp4"))
    def get(self, request: Request, assignment_id: UUID) -> HttpResponseBase:
        with_video = scope.ready_assignments(request.user).exclude(kind=Assignment.Kind.LANDMARKS)
        return media.video_response(request, get_object_or_404(with_video, pk=assignment_id).recording)
