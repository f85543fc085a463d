"""The arrays that the timeline draws, as raw little-endian numbers: an hour of them is too slow as JSON."""

from uuid import UUID

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from annotator.access import scope
from annotator.api import media
from annotator.api.schema import binary
from annotator.models import Assignment
from annotator.models.brows import waveform_path

RAW = "application/octet-stream"


def _own(request: Request, assignment_id: UUID) -> Assignment:
    ready = scope.ready_assignments(request.user)
    return get_object_or_404(ready, pk=assignment_id, kind=Assignment.Kind.INTERVALS)


class CurvesView(media.MediaView):
    @extend_schema(responses=binary(RAW))
    def get(self, request: Request, assignment_id: UUID) -> HttpResponseBase:
        start = _own(request, assignment_id).suggestions
        if start is None or not start.curves_path.exists():
            raise Http404
        return media.file_response(request, start.curves_path, RAW)


class WaveformView(media.MediaView):
    @extend_schema(responses=binary(RAW))
    def get(self, request: Request, assignment_id: UUID) -> HttpResponseBase:
        from annotator.vision.waveform import ensure_waveform

        recording = _own(request, assignment_id).recording
        if not recording.has_sound:
            raise Http404
        ensure_waveform(recording.files.proxy, waveform_path(recording))
        return media.file_response(request, waveform_path(recording), RAW)


class EyesView(media.MediaView):
    @extend_schema(responses=binary(RAW))
    def get(self, request: Request, assignment_id: UUID) -> HttpResponseBase:
        from annotator.vision.steadying import eye_positions

        recording = _own(request, assignment_id).recording
        if not recording.face_box:
            raise Http404
        return HttpResponse(eye_positions(recording.files.track).astype("<f4").tobytes(), content_type=RAW)
