"""What a user signs in with, besides a password and allauth's tables."""

from django.db import models

from annotator.models.base import Opaque
from annotator.models.people import User
from annotator.models.studies import Study


class ApiToken(Opaque):
    """Lets a script act as its owner. The token itself is stored nowhere."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=80)
    token_sha256 = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    used_on = models.DateField(null=True)

    class Meta:
        ordering = ["created_at"]


class TwoFactorRule(models.Model):
    """While this row exists, the study's members must use two-factor codes."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="two_factor_rule")
