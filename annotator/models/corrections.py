"""What a study has learned from its annotators' corrections."""

from django.db import models
from django.db.models import Q

from annotator.models.learned import Learned
from annotator.models.studies import Study


class Correction(Learned):
    """One version: a correction of an engine's points, a prior for the editor's refit, or both."""

    number = models.PositiveIntegerField()
    engine = models.CharField(max_length=40)
    weights_sha256 = models.CharField(max_length=64)
    # The gold that it learned from.
    revisions = models.JSONField()
    corrects = models.BooleanField()
    regressions = models.BinaryField()
    # Null: the editor keeps its built-in prior.
    prior = models.JSONField(null=True)
    figures = models.JSONField()
    in_use = models.BooleanField(default=False)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_correction_per_number"),
            models.UniqueConstraint(
                fields=["study", "engine"], condition=Q(in_use=True), name="one_correction_in_use"
            ),
        ]

    @property
    def title(self) -> str:
        return f"Learned correction, version {self.number}"


class Learning(models.Model):
    """The state of a study's learning. A study without a row has not tried yet."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    # False after a rollback: new versions are then kept, and wait for an admin.
    adopts = models.BooleanField(default=True)
    # What the latest try began with.
    engine = models.CharField(max_length=40, blank=True)
    weights_sha256 = models.CharField(max_length=64, blank=True)
    submitted_faces = models.PositiveIntegerField(default=0)
    # How it ended, won or lost. The figures are null if there were too few participants.
    figures = models.JSONField(null=True)
    tried_at = models.DateTimeField(null=True)

    @classmethod
    def of(cls, study: Study) -> "Learning":
        return cls.objects.filter(study=study).first() or cls(study=study)
