"""Shapes for the OpenAPI description, taken from the types that the code itself uses."""

from typing import Any

from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.types import OpenApiTypes


class CookieScheme(SessionScheme):
    target_class = "annotator.api.authentication.SessionAuthentication"


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "annotator.api.authentication.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "An API token from your account page."}


def shape(hint: Any) -> dict[str, Any]:
    return resolve_type_hint(hint)


def page_of(hint: Any) -> dict[str, Any]:
    return {"type": "object", "properties": {"count": shape(int), "results": shape(list[hint])}}


def binary(media_type: str) -> dict[tuple[int, str], OpenApiTypes]:
    return {(200, media_type): OpenApiTypes.BINARY}
