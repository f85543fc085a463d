"""How pages answer when an action refuses, or a sign-in has run out."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from annotator.core.errors import BadInput


def _back(request: HttpRequest) -> HttpResponse:
    """To the page whose button was pressed."""
    origin = request.headers.get("Referer", "")
    return redirect(origin if url_has_allowed_host_and_scheme(origin, {request.get_host()}) else "home")


class PageErrors(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, BadInput):
            return None
        if "HX-Request" in request.headers:
            return HttpResponse(str(error), status=400, content_type="text/plain; charset=utf-8")
        messages.error(request, str(error))
        return _back(request) if request.method == "POST" else redirect("home")

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # Otherwise the sign-in page would be swapped into a corner of the old one.
        if "HX-Request" in request.headers and response.status_code == 302:
            return HttpResponseClientRefresh()
        return response
