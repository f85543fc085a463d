"""What a person is told when the disk is full or the database is away.

As Django's error views, these also see what fails in middleware, such as the saving of a session.
"""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from annotator.core.outages import DISK_FULL, outage_behind
from webapp.guard import is_api


def _explained(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if not (message := outage_behind(error)):
        return None
    status, title = (507, "The disk is full") if message == DISK_FULL else (503, "The database is away")
    if is_api(request):
        return JsonResponse({"detail": message}, status=status)
    if "HX-Request" in request.headers:
        return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")
    # Without the request, whose user and messages would be read from the database.
    return HttpResponse(render_to_string("outage.html", {"title": title, "message": message}), status=status)


def server_error(request: HttpRequest) -> HttpResponse:
    return _explained(request, sys.exception()) or defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django blames the request for a session that it could not save, and a tool would drop that edit."""
    return _explained(request, exception) or defaults.bad_request(request, exception)
