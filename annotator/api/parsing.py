"""Reading a request's body and query."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from rest_framework import serializers
from rest_framework.response import Response

Row = TypeVar("Row", bound=Model)


class Input(serializers.Serializer[None]):
    @classmethod
    def read(cls, data: Any, **context: Any) -> dict[str, Any]:
        parsed = cls(data=data, context=context)
        parsed.is_valid(raise_exception=True)
        return dict(parsed.validated_data)


class ExactInput(Input):
    """For a body of optional fields, where a misspelt one would pass for a change that was made."""

    def to_internal_value(self, data: Any) -> Any:
        parsed = super().to_internal_value(data)
        if unknown := data.keys() - self.fields.keys():
            raise serializers.ValidationError({min(unknown)[:40]: f"Not one of {', '.join(self.fields)}."})
        return parsed


class PageQuery(Input):
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)
    offset = serializers.IntegerField(min_value=0, max_value=2**31, default=0)


def paged(rows: QuerySet[Row], query: dict[str, Any], describe: Callable[[Row], Any]) -> Response:
    page = rows[query["offset"] : query["offset"] + query["limit"]]
    return Response({"count": rows.count(), "results": [describe(row) for row in page]})
