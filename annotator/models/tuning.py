"""Fine-tuned engines."""

from pathlib import Path

from django.db import models

from annotator.models.jobs import Job
from annotator.models.learned import Learned


class Tuning(Learned):
    """An engine that was fine-tuned on a study's gold, or is being."""

    class Protocol(models.TextChoices):
        FOLDS = "folds", "Hold out a fifth of the participants at a time"
        LOSO = "loso", "Leave one participant out, within each group (LOSO)"
        LTGO = "ltgo", "Train on one group, test on the others (LTGO)"

    number = models.PositiveIntegerField()
    base = models.CharField(max_length=40)
    base_sha256 = models.CharField(max_length=64)
    protocol = models.CharField(max_length=20, choices=Protocol)
    epochs = models.PositiveSmallIntegerField()
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="tuning")
    # The revisions that it learns from, fixed at the start so that a resumed run goes on with the same.
    revisions = models.JSONField(default=list)
    # For each model that it trains, the mean loss of each epoch so far.
    losses = models.JSONField(default=dict)
    # nRMSE before and after on participants who were held out, by group.
    held_out = models.JSONField(null=True)
    is_ready = models.BooleanField(default=False)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_tuning_per_number")]

    @property
    def key(self) -> str:
        return f"tuned-{self.number}"

    @property
    def title(self) -> str:
        return f"{'FAN' if self.base == 'fan' else 'Slim'}, fine-tuned ({self.number})"

    @property
    def folder(self) -> Path:
        return self.study.folder / "tuned" / str(self.pk)

    @property
    def weights_path(self) -> Path:
        return self.folder / ("fan.pth" if self.base == "fan" else "slim.onnx")
