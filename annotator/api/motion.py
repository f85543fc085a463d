"""A recording's repetitions and checks, and what an admin corrects about it."""

from uuid import UUID

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.access import scope
from annotator.actions import motion
from annotator.api.answers import MAX_COORDINATE_PX, FiniteFloat
from annotator.api.parsing import ExactInput, Input
from annotator.api.schema import shape
from annotator.reports.motion import MotionInfo, describe_motion


class Person(Input):
    frame_index = serializers.IntegerField(min_value=0)
    x = FiniteFloat(min_value=0, max_value=MAX_COORDINATE_PX)
    y = FiniteFloat(min_value=0, max_value=MAX_COORDINATE_PX)


class Correction(ExactInput):
    trim = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2, required=False)
    mirrored = serializers.BooleanField(required=False)
    follow = Person(required=False)
    proposals = serializers.ChoiceField(["accept", "renew"], required=False)


class MotionView(APIView):
    @extend_schema(responses={200: shape(MotionInfo)})
    def get(self, request: Request, recording_id: UUID) -> Response:
        return Response(describe_motion(*scope.as_admin_of_recording(request.user, recording_id)))

    @extend_schema(request=Correction, responses={200: shape(MotionInfo)})
    def post(self, request: Request, recording_id: UUID) -> Response:
        admin, recording = scope.as_admin_of_recording(request.user, recording_id)
        wish = Correction.read(request.data)
        with transaction.atomic():
            if "trim" in wish:
                motion.trim_recording(recording, *wish["trim"], by=admin.user)
            if "mirrored" in wish:
                motion.mark_mirrored(recording, wish["mirrored"], by=admin.user)
            if "follow" in wish:
                motion.follow_person(recording, **wish["follow"], by=admin.user)
            if "proposals" in wish:
                act = motion.accept_proposals if wish["proposals"] == "accept" else motion.request_proposals
                act(recording, by=admin.user)
        return Response(describe_motion(admin, recording))
