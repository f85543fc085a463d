from django.db import models
from django.utils import timezone

from annotator.models.people import User


class AuditEvent(models.Model):
    """An entry of the log. Triggers from the second migration refuse to change or delete one."""

    class Kind(models.TextChoices):
        SIGN_IN = "sign_in", "Sign-ins and accounts"
        VIEW = "view", "Media views"
        WORK = "work", "Submissions and reviews"
        CHANGE = "change", "Changes"
        ROLE = "role", "Roles and invitations"
        EXPORT = "export", "Exports and downloads"
        ERASURE = "erasure", "Withdrawals and deletions"

    at = models.DateTimeField(default=timezone.now)
    # No constraint, and plain identifiers below, so that the record outlives what it is about.
    user = models.ForeignKey(
        User, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.CHANGE)
    action = models.CharField(max_length=60)
    study_id = models.UUIDField(null=True)
    subject = models.CharField(max_length=80)
    details = models.JSONField(default=dict)

    class Meta:
        # One for each mix of filters, so that a page reads only its own rows.
        indexes = [
            models.Index(fields=["study_id", "at"]),
            models.Index(fields=["study_id", "kind", "at"]),
            models.Index(fields=["study_id", "user", "at"]),
            models.Index(fields=["study_id", "user", "kind", "at"]),
            models.Index(fields=["study_id", "action", "subject"]),
        ]
