"""How long the browser's sign-in has left."""

from typing import TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.access import sessions
from annotator.api.authentication import SessionAuthentication
from annotator.api.schema import shape


class TimeLeft(TypedDict):
    seconds_left: float


class SessionView(APIView):
    authentication_classes = [SessionAuthentication]

    @extend_schema(responses={200: shape(TimeLeft)})
    def get(self, request: Request) -> Response:
        return Response(TimeLeft(seconds_left=sessions.seconds_left(request._request)))

    @extend_schema(request=None, responses={200: shape(TimeLeft)})
    def post(self, request: Request) -> Response:
        """Like every write, this counts as activity."""
        return self.get(request)
