"""A user's studies, and the jobs of those that they run."""

from typing import TypedDict
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.access import scope
from annotator.api.schema import shape
from annotator.reports.assignment import StudyInfo


class Membership(StudyInfo):
    roles: list[str]


class JobInfo(TypedDict):
    kind: str
    state: str
    progress: float
    message: str
    recording: UUID | None


class StudyListView(APIView):
    @extend_schema(responses={200: shape(list[Membership])})
    def get(self, request: Request) -> Response:
        members = scope.memberships(request.user).order_by("study__created_at")
        return Response(
            [
                Membership(id=m.study.pk, name=m.study.name, synthetic=m.study.synthetic, roles=m.roles)
                for m in members
            ]
        )


class JobView(APIView):
    @extend_schema(responses={200: shape(JobInfo)})
    def get(self, request: Request, job_id: UUID) -> Response:
        job = get_object_or_404(scope.managed_jobs(request.user), pk=job_id)
        return Response(
            JobInfo(
                kind=job.kind,
                state=job.state,
                progress=job.progress,
                message=job.message,
                recording=job.recording_id,
            )
        )
