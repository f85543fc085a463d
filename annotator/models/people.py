import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from annotator.models.base import Opaque
from annotator.models.studies import Study

ROLES = ("admin", "clinician", "annotator", "reviewer")


class User(AbstractUser):
    name = models.CharField(max_length=120)
    # Names the user in a browser's outbox, where a number could belong to another data folder's user.
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    creates_studies = models.BooleanField(default=False)
    # A demo account exists for the demo study alone and goes with it.
    is_demo = models.BooleanField(default=False)
    # Counting it up ends every session.
    sign_in_epoch = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_per_name")]

    def __str__(self) -> str:
        return self.name or self.username

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}.{self.sign_in_epoch}"


class Member(Opaque):
    """A user in a study. The row stays when they leave, since their answers do."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    number = models.PositiveIntegerField()
    is_admin = models.BooleanField(default=False)
    is_clinician = models.BooleanField(default=False)
    is_annotator = models.BooleanField(default=False)
    is_reviewer = models.BooleanField(default=False)
    # Whoever has once been an admin has seen the participants' groups, and reports say so.
    unblinded = models.BooleanField(default=False)
    left_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "user"], name="one_membership_per_study"),
            models.UniqueConstraint(fields=["study", "number"], name="one_member_per_number"),
            models.CheckConstraint(
                condition=Q(is_admin=False) | Q(unblinded=True), name="admins_are_unblinded"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.user} ({self.code})"

    @property
    def code(self) -> str:
        """What stands for this person in exports and reports."""
        return f"M{self.number:02}"

    @property
    def roles(self) -> list[str]:
        return [role for role in ROLES if getattr(self, f"is_{role}")]


class Link(Opaque):
    """A one-time link that signs a user in, resets their password, or invites someone to a study."""

    token_sha256 = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="invitations")
    invitee = models.CharField(max_length=120, blank=True)
    roles = models.JSONField(default=list)
    resets_password = models.BooleanField(default=False)
    # None for the shell.
    issued_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(user__isnull=True, study__isnull=False)
                | Q(user__isnull=False, study__isnull=True),
                name="link_signs_in_or_invites",
            )
        ]
