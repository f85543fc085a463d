"""Every error leaves the API as {"detail": one line}."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from rest_framework import exceptions
from rest_framework.response import Response

from annotator.core.errors import BadInput


def _causes(detail: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(detail, dict):
        for field, inner in detail.items():
            yield from _causes(inner, path if field == "non_field_errors" else (*path, str(field)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _causes(inner, path)
    else:
        yield f"{'.'.join(path)}: {detail}" if path else str(detail)


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF imports this module while it is still loading its own views.
    from rest_framework.views import exception_handler

    if isinstance(error, BadInput):
        return Response({"detail": str(error)}, status=400)
    if isinstance(error, exceptions.ValidationError):
        return Response({"detail": next(_causes(error.detail))}, status=400)
    if isinstance(error, RecursionError | RequestDataTooBig):
        return Response({"detail": "The request is too large or too deeply nested."}, status=400)
    if isinstance(error, ObjectDoesNotExist):
        # Deleted by someone else while this request was under way.
        error = exceptions.NotFound()
    return exception_handler(error, context)
