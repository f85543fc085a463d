"""Everything that the landmark editor knows about faces in general."""

import hashlib
import json
from functools import cache
from typing import Any

from django.utils.decorators import method_decorator
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.core import point_guide, scheme
from annotator.vision import refit
from annotator.vision.mean_shape import mean_shape_in


@cache
def face_model() -> dict[str, Any]:
    return {
        "parts": [{"key": part.key, "name": part.name, "points": [*part.points]} for part in scheme.PARTS],
        "contours": scheme.CONTOURS,
        "mirror": scheme.MIRROR,
        "arcs": point_guide.ARCS,
        "anchors": point_guide.ANCHORS,
        "facing": point_guide.FACING,
        "lip_edges": point_guide.LIP_EDGES,
        "descriptions": [description._asdict() for description in point_guide.DESCRIPTIONS],
        "mean_shape": mean_shape_in((0, 0, 1, 1)).round(4).tolist(),
        "held_apart": refit.HELD_APART,
        "priors": refit.priors(),
    }


@cache
def _version() -> str:
    return hashlib.sha256(json.dumps(face_model()).encode()).hexdigest()[:16]


class FaceModelView(APIView):
    """The 68-point scheme with each point's name, the mean shape, and the priors for refitting."""

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @method_decorator([cache_control(private=True, no_cache=True), etag(lambda request: _version())])
    def get(self, request: Request) -> Response:
        return Response(face_model())
