from typing import Any

from rest_framework import authentication, exceptions
from rest_framework.request import Request

from annotator.actions.credentials import note_token_use


class TokenAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        # The guard has looked the token up, since it counts each account's requests.
        if not hasattr(request._request, "api_token"):
            return None
        if not (token := request._request.api_token):
            raise exceptions.AuthenticationFailed("The token is wrong, expired or revoked.")
        note_token_use(token)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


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
