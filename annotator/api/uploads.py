"""Sending files in pieces, for a study's admins."""

from typing import IO, TypedDict, cast
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.access import scope
from annotator.actions.imports import add_files
from annotator.actions.uploads import Offer, begin_uploads, receive_piece
from annotator.api.parsing import Input
from annotator.api.schema import shape
from annotator.models import Upload

MAX_OFFERS_AT_ONCE = 500


class Arrived(TypedDict):
    id: UUID
    received_bytes: int


class OfferedFile(Input):
    name = serializers.CharField(max_length=500, trim_whitespace=False)
    size_bytes = serializers.IntegerField(min_value=0)
    modified = serializers.CharField(max_length=40)


class Offers(Input):
    files = serializers.ListField(child=OfferedFile(), min_length=1, max_length=MAX_OFFERS_AT_ONCE)


class PieceQuery(Input):
    offset = serializers.IntegerField(min_value=0, default=0)


class FinishedUploads(Input):
    uploads = serializers.ListField(
        child=serializers.UUIDField(), min_length=1, max_length=MAX_OFFERS_AT_ONCE
    )


def _arrived(upload: Upload) -> Arrived:
    return Arrived(id=upload.pk, received_bytes=upload.received_bytes)


class UploadListView(APIView):
    @extend_schema(request=Offers, responses={200: shape(list[Arrived])})
    def post(self, request: Request, study_id: UUID) -> Response:
        admin = scope.as_admin(request.user, study_id)
        offers = [Offer(**file) for file in Offers.read(request.data)["files"]]
        return Response([_arrived(upload) for upload in begin_uploads(admin, offers)])


class UploadView(APIView):
    @extend_schema(
        parameters=[PieceQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={200: shape(Arrived), 409: shape(Arrived)},
    )
    def put(self, request: Request, upload_id: UUID) -> Response:
        upload = get_object_or_404(scope.own_uploads(request.user), pk=upload_id)
        offset = PieceQuery.read(request.query_params.dict())["offset"]
        if offset > upload.received_bytes:
            return Response(_arrived(upload), status=409)
        if request.stream:
            receive_piece(
                upload, offset, int(request.headers["Content-Length"]), cast(IO[bytes], request.stream)
            )
        return Response(_arrived(upload))


class ImportFilesView(APIView):
    @extend_schema(request=FinishedUploads, responses={204: None})
    def post(self, request: Request, study_id: UUID) -> Response:
        admin = scope.as_admin(request.user, study_id)
        # One that is gone was added by an earlier try of this request.
        if uploads := list(admin.uploads.filter(pk__in=FinishedUploads.read(request.data)["uploads"])):
            add_files(admin, uploads)
        return Response(status=204)
