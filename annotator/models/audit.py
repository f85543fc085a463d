from django.db import models

from annotator.models.people import User


class AuditEvent(models.Model):
    at = models.DateTimeField(auto_now_add=True)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=60)
    # Plain identifiers, so that the record outlives what it is about.
    study_id = models.UUIDField(null=True, db_index=True)
    subject = models.CharField(max_length=80)
    details = models.JSONField(default=dict)
