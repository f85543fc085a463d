from django.urls import get_resolver
from drf_spectacular.validation import validate_schema

from tests.support import studies as make


def test_the_description_is_valid_and_covers_every_route(study):
    schema = make.client_for(make.admin_of(study)).get("/api/schema/").json()

    validate_schema(schema)
    assert len(schema["paths"]) == len(get_resolver("annotator.api.urls").url_patterns)
