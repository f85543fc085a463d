"""What every request passes before its view: idle time, its token, its rate and size, and two-factor."""

from typing import Any

from django.conf import settings
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from annotator.access import accounts, rates, sessions
from annotator.actions.sign_ins import record_time_out
from annotator.models import User

OPEN_WITHOUT_TWO_FACTOR = {
    *("set-up-two-factor", "api-session", "healthz", "sign-in", "sign-out", "mfa_authenticate"),
    *("use-link", "reset-password", "provider-start", "openid_connect_callback"),
}


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def _refusal(request: HttpRequest, status: int, cause: str) -> HttpResponse:
    if is_api(request):
        return JsonResponse({"detail": cause}, status=status)
    return render(request, "accounts/refused.html", {"cause": cause}, status=status)


def _asker(request: HttpRequest) -> User | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if is_api(request) and scheme.lower() == "bearer":
        token = request.api_token = accounts.live_token(secret.strip())  # type: ignore[attr-defined]
        return token.user if token else None
    if not isinstance(request.user, User):
        return None
    if sessions.seconds_left(request) <= 0:
        record_time_out(request.user)
        logout(request)
        return None
    sessions.note_activity(request)
    return request.user


def _too_often(request: HttpRequest, asker: User | None) -> HttpResponse | None:
    if asker:
        wait_s = rates.wait_s("account", asker.pk)
    else:
        kind = "signing in" if request.method == "POST" and not is_api(request) else "signed out"
        wait_s = rates.wait_s(kind, rates.client_address(request))
    if not wait_s:
        return None
    response = _refusal(request, 429, f"There were too many requests. Try again in {wait_s} s.")
    response["Retry-After"] = wait_s
    return response


def _too_large(request: HttpRequest, asker: User | None) -> HttpResponse | None:
    """A page's CSRF check stores a posted file before anyone asks who sent it. The API asks first."""
    length = request.META.get("CONTENT_LENGTH") or ""
    if is_api(request) or not length.isdecimal():
        return None
    if not asker and int(length) > settings.MAX_SIGNED_OUT_BODY_BYTES:
        return _refusal(request, 413, "You are signed out, so that was not taken. Sign in and send it again.")
    if int(length) > settings.MAX_UPLOAD_BYTES:
        return _refusal(request, 413, f"That is over the limit of {settings.MAX_UPLOAD_BYTES // 2**30} GB.")
    return None


class Guard(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        asker = _asker(request)
        request.owes_two_factor = asker and accounts.owes_two_factor(asker)  # type: ignore[attr-defined]
        return _too_often(request, asker) or _too_large(request, asker)

    def process_view(self, request: Any, *_: Any) -> HttpResponse | None:
        if not request.owes_two_factor or request.resolver_match.url_name in OPEN_WITHOUT_TWO_FACTOR:
            return None
        if is_api(request):
            # A tool takes a 403 as it does a 401: it keeps the edit and offers to sign in.
            return _refusal(
                request, 403, "A study of yours requires two-factor codes. Sign in to set them up."
            )
        return redirect("set-up-two-factor")
