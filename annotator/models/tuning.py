"""Fine-tuned engines."""

from pathlib import Path

from django.db import models

from annotator.models.jobs import Job
from annotator.models.learned import FEATURES, Learned, feature_folder
from annotator.models.recordings import Recording


class Tuning(Learned):
    """An engine that was fine-tuned on a study's gold, or is being."""

    class Protocol(models.TextChoices):
        HOLD_OUT = "hold_out", "Hold out a fifth of the participants"
        LOSO = "loso", "Leave one participant out, within each group (LOSO)"
        LTGO = "ltgo", "Train on one group, test on the others (LTGO)"

    number = models.PositiveIntegerField()
    base = models.CharField(max_length=40)
    base_sha256 = models.CharField(max_length=64, blank=True)
    protocol = models.CharField(max_length=20, choices=Protocol)
    epochs = models.PositiveSmallIntegerField()
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="tuning")
    # The revisions that it learns from, fixed at the start so that a resumed run goes on with the same.
    revisions = models.JSONField(default=list)
    faces = models.PositiveIntegerField(default=0)
    models_to_train = models.PositiveIntegerField(default=1)
    estimate_s = models.FloatField(null=True)
    started_at = models.DateTimeField(null=True)
    # For each model so far, its title and the mean loss of each epoch.
    losses = models.JSONField(default=list)
    # The rows of the table of errors before and after, on participants who were held out.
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

    def feature_folder(self, recording: Recording) -> Path:
        return feature_folder(recording) / str(self.pk)

    def feature_folders(self) -> list[Path]:
        """Found on disk, so that those of deleted recordings are among them."""
        return list(self.study.folder.glob(f"*/{FEATURES}/{self.pk}"))
