import uuid

from django.db import models
from django.utils import timezone


class Opaque(models.Model):
    """A row whose identifier says nothing about its content or its order."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True
