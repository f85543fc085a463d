from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware

POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
View = Callable[[HttpRequest], HttpResponse]


def private_responses(get_response: View) -> View:
    """Pages load nothing from elsewhere, and a shared computer's cache keeps no patient's picture."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return respond


def kept_session_cookie(get_response: View) -> View:
    """Django deletes a dead session's cookie. In a late reply, that would hit the next user's."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        cookie = response.cookies.get(settings.SESSION_COOKIE_NAME)
        if cookie is not None and not cookie.value:
            del response.cookies[settings.SESSION_COOKIE_NAME]
        return response

    return respond


class AddedSlash(CommonMiddleware):
    """After the usual 301, a script's POST would be sent again as a GET, and seem to have succeeded."""

    class response_redirect_class(HttpResponsePermanentRedirect):
        status_code = 308
