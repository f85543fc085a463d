"""Withdrawn participants and deletions that can still be undone."""

import hashlib
from datetime import timedelta

from django.db import models
from django.utils import timezone

from annotator.models.base import Opaque
from annotator.models.people import User
from annotator.models.recordings import Participant
from annotator.models.releases import Release
from annotator.models.studies import Study

KEPT_FOR = timedelta(days=30)


class Withdrawal(Opaque):
    """All that stays of a participant: random identifiers, counts and dates."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="withdrawals")
    # Plain identifiers: a restored database may be older than what they name.
    member_id = models.UUIDField(null=True)
    participant_id = models.UUIDField()
    recordings = models.JSONField(default=list)
    fingerprints = models.JSONField(default=list)
    erased = models.JSONField(default=dict)
    # Each has "at", "member", "release" and "what"; reports/withdrawals.py makes them.
    downloads = models.JSONField(default=list)

    releases = models.ManyToManyField(Release, related_name="withdrawals")
    marked_models = models.JSONField(default=list)
    # The participant has consented anew, or the wrong one was withdrawn.
    admits_files = models.BooleanField(default=False)
    # When the last traces are to be removed. Null once they have been.
    due_at = models.DateTimeField(null=True, default=timezone.now)

    class Meta:
        ordering = ["-created_at"]

    @property
    def reference(self) -> str:
        """For the lab's own enrolment records, which alone can say who it was."""
        return f"W-{self.pk.hex[:8].upper()}"

    def fingerprint(self, sha256: str) -> str:
        """Recognises a file that is offered again, and matches no checksum in any export."""
        return hashlib.sha256(f"{self.pk}{sha256}".encode()).hexdigest()

    def covers(self, sha256: str) -> bool:
        return self.fingerprint(sha256) in self.fingerprints


class Deletion(Opaque):
    """Rows that were taken out of their tables, so that no query has to leave them out. Files stay put."""

    STUDY, RECORDING, TUNING = "study", "recording", "tuning"

    study = models.ForeignKey(Study, models.CASCADE, related_name="deletions")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=40)
    subject_id = models.UUIDField()
    name = models.CharField(max_length=255)
    # In Django's serialisation. A study keeps its rows, and loses its members instead.
    rows = models.JSONField(default=list)
    expires_at = models.DateTimeField()
    # Of a recording.
    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="deletions")
    sha256 = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["-created_at"]
