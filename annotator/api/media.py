"""Sending pictures and video. Replies carry no name, date or tag by which a recording could be recognised."""

import re
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.views import APIView

from annotator.access.scope import signed_in
from annotator.access.sending import whole_file_response
from annotator.actions.audit import record_view
from annotator.models import Assignment, Recording
from annotator.reports import pictures

# A player that is paused must not hold a thread, so a range is cut to what is sent at once.
MAX_RANGE_BYTES = 4 * 1024**2


class AnyAccept(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class MediaView(APIView):
    """Answers with its own media type, whatever the request accepts; errors stay JSON. Views are logged."""

    content_negotiation_class = AnyAccept

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if response.status_code < 300 and request.method == "GET":
            _log_view(request, **kwargs)
        return super().finalize_response(request, response, *args, **kwargs)


def _log_view(
    request: Request, recording_id: UUID | None = None, assignment_id: UUID | None = None, **_: Any
) -> None:
    user = signed_in(request.user)
    if assignment_id:
        work = get_object_or_404(Assignment.objects.select_related("recording"), pk=assignment_id)
        # A hidden repeat gets an entry like any other rating. The frames of a recording share one.
        own = {} if work.key_frame_id else {"assignment": str(work.pk)}
        record_view(user, work.recording, work=work.kind, **own)
        return
    recording = get_object_or_404(Recording.objects.select_related("study"), pk=recording_id)
    is_thumbnail = request.resolver_match and request.resolver_match.url_name == "api-recording-thumbnail"
    record_view(user, recording.study if is_thumbnail else recording)


def file_response(request: Request, path: Path, content_type: str) -> HttpResponseBase:
    if settings.MEDIA_ACCEL_PREFIX:
        return whole_file_response(path, content_type)
    asked = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", request.headers.get("Range", ""))
    if not asked or not any(asked.groups()):
        whole = whole_file_response(path, content_type)
        whole["Accept-Ranges"] = "bytes"
        return whole
    size = path.stat().st_size
    if asked[1]:
        first, last = int(asked[1]), min(int(asked[2] or size), size - 1)
    else:
        first, last = max(0, size - int(asked[2])), size - 1
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    last = min(last, first + MAX_RANGE_BYTES - 1)
    with path.open("rb") as file:
        file.seek(first)
        content = file.read(last - first + 1)
    headers = {"Accept-Ranges": "bytes", "Content-Range": f"bytes {first}-{last}/{size}"}
    return HttpResponse(content, content_type=content_type, status=206, headers=headers)


def video_response(request: Request, recording: Recording) -> HttpResponseBase:
    if recording.is_photo:
        raise Http404
    return file_response(request, recording.files.proxy, "video/mp4")


def still_response(request: Request, recording: Recording, frame_index: int) -> HttpResponseBase:
    return file_response(request, pictures.still_path(recording, frame_index), "image/png")


def frame_response(
    recording: Recording, frame_index: int, *, longest_side_px: int | None = None
) -> HttpResponse:
    if not 0 <= frame_index < recording.frame_count:
        raise Http404
    jpeg = pictures.frame_jpeg(recording, frame_index, longest_side_px)
    return HttpResponse(jpeg, content_type="image/jpeg")


def depth_response(recording: Recording, frame_index: int) -> HttpResponse:
    return HttpResponse(pictures.depth_png(recording, frame_index), content_type="image/png")
