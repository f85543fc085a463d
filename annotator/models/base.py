import json
import re
import uuid
from typing import Any

from django.db import models
from django.db.models.functions import Cast
from django.utils import timezone


class PortableJSON(json.JSONEncoder):
    """For what releases hold. SQLite would keep a negative zero, which PostgreSQL cannot.

    A move from the one to the other would then change the release's checksums and its exported bytes.
    """

    def encode(self, o: Any) -> str:
        text = super().encode(o)
        if not re.search(r"-0\.0\b", text):
            return text
        return super().encode(json.loads(text, parse_float=lambda number: float(number) + 0.0))


def as_text(column: str) -> Cast:
    """An identifier that is not parsed, for reads of a whole study. Each database spells it its own way."""
    return Cast(column, models.TextField())


class Opaque(models.Model):
    """A row whose identifier says nothing about its content or its order."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True
