from typing import Any

from rest_framework import authentication
from rest_framework.request import Request


class SessionAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        # A tab names the user who opened it, and must not act for the next one on a shared computer.
        expected = request.headers.get("X-Facegold-User")
        if expected and expected != str(getattr(request._request.user, "key", "")):
            return None
        return super().authenticate(request)

    def authenticate_header(self, request: Request) -> str:
        # Makes an expired sign-in a 401, which a tool can tell from a refusal.
        return "Session"
