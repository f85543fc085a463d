from django.db import models

from annotator.models.base import Opaque
from annotator.models.recordings import Recording


class BrowSuggestions(Opaque):
    """A detector's or a file's proposal for a recording. A new one adds a row and changes none."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="brow_suggestions")
    method = models.CharField(max_length=40)
    weights_sha256 = models.CharField(max_length=64, blank=True)
    segments = models.JSONField()

    class Meta:
        ordering = ["created_at"]
