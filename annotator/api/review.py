"""The review queue. A review that has been taken is fetched and saved like any other assignment."""

from typing import TypedDict
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.access import review as access
from annotator.actions.review_items import MAX_SAMPLE, ensure_items, request_sample
from annotator.actions.reviews import take_item, take_next
from annotator.api.parsing import Input, PageQuery, paged
from annotator.api.schema import page_of, shape
from annotator.models import Assignment
from annotator.reports.review import reason_for


class Waiting(TypedDict):
    id: UUID
    reason: str


class Taken(TypedDict):
    assignment: UUID | None


class OfKind(Input):
    kind = serializers.ChoiceField(Assignment.Kind.values)


class QueueQuery(OfKind, PageQuery):
    pass


class Take(OfKind):
    item = serializers.UUIDField(required=False)


class Sample(OfKind):
    count = serializers.IntegerField(min_value=1, max_value=MAX_SAMPLE)


class QueueView(APIView):
    @extend_schema(parameters=[QueueQuery], responses={200: page_of(Waiting)})
    def get(self, request: Request, study_id: UUID) -> Response:
        reviewer = access.as_reviewer(request.user, study_id)
        query = QueueQuery.read(request.query_params.dict())
        ensure_items(reviewer.study)
        items = access.queue(reviewer, query["kind"]).order_by("-rank", "pk")
        return paged(items, query, lambda item: Waiting(id=item.pk, reason=reason_for(item)))

    @extend_schema(request=Take, responses={200: shape(Taken)})
    def post(self, request: Request, study_id: UUID) -> Response:
        reviewer = access.as_reviewer(request.user, study_id)
        wanted = Take.read(request.data)
        if "item" in wanted:
            work = take_item(
                reviewer, reviewer.study.review_items.get(pk=wanted["item"], kind=wanted["kind"])
            )
        else:
            work = take_next(reviewer, wanted["kind"])
        return Response(Taken(assignment=work.pk if work else None))


class SampleView(APIView):
    @extend_schema(request=Sample, responses={202: None})
    def post(self, request: Request, study_id: UUID) -> Response:
        request_sample(access.as_reviewer_or_admin(request.user, study_id), **Sample.read(request.data))
        return Response(status=202)
