from django.db import models
from django.db.models.functions import Lower

from annotator.models.base import Opaque
from annotator.models.recordings import KeyFrame
from annotator.models.releases import Release
from annotator.models.studies import Study


class PredictionSet(Opaque):
    """One method's points on a study's key frames, for the bias report."""

    class Origin(models.TextChoices):
        ENGINE = "engine"
        IMPORTED = "imported"
        # Fine-tuned without the participant, or without the group, that each frame shows.
        LOSO = "loso"
        LTGO = "ltgo"

    study = models.ForeignKey(Study, models.CASCADE, related_name="prediction_sets")
    name = models.CharField(max_length=80)
    origin = models.CharField(max_length=20, choices=Origin)
    # The engine that made them, or that fine-tuning started from. Empty for imported points.
    engine = models.CharField(max_length=40, blank=True)
    # That engine's, before any fine-tuning.
    weights_sha256 = models.CharField(max_length=64, blank=True)
    # The group whose faces a LTGO model was trained on.
    trained_on = models.CharField(max_length=40, blank=True)
    # The release whose gold gave an engine its boxes. Sets of any other origin serve every release.
    release = models.ForeignKey(Release, models.CASCADE, null=True, related_name="prediction_sets")

    HELD_OUT = (Origin.LOSO, Origin.LTGO)

    class Meta:
        # The report tells methods apart by name, so an undo must not bring back a namesake.
        constraints = [
            models.UniqueConstraint(
                "study", Lower("name"), condition=models.Q(origin="imported"), name="one_import_per_name"
            )
        ]


class Prediction(models.Model):
    prediction_set = models.ForeignKey(PredictionSet, models.CASCADE, related_name="predictions")
    key_frame = models.ForeignKey(KeyFrame, models.CASCADE, related_name="predictions")
    # As the picture shows them, like a pre-label's. Null: no face was found.
    points = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["prediction_set", "key_frame"], name="one_prediction_per_frame")
        ]


class BiasReport(models.Model):
    """A release's figures. They hold participants' means, so a withdrawal deletes the row."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="bias_reports")
    release = models.OneToOneField(Release, models.CASCADE, related_name="bias_report")
    engines = models.JSONField(default=list)
    # It goes up whenever something that the figures rest on changes.
    version = models.PositiveIntegerField(default=1)
    figures = models.JSONField(default=dict)
    figures_version = models.PositiveIntegerField(default=0)
    computed_at = models.DateTimeField(null=True)

    @property
    def is_current(self) -> bool:
        return self.figures_version == self.version
