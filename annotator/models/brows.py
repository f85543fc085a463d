from pathlib import Path

from django.db import models

from annotator.core.intervals import UNSEEN, Segment
from annotator.models.base import Opaque
from annotator.models.recordings import Recording
from annotator.models.studies import Study


def brow_folder(recording: Recording) -> Path:
    return recording.files.folder / "brows"


def waveform_path(recording: Recording) -> Path:
    return brow_folder(recording) / "waveform.u8"


class BrowSuggestions(Opaque):
    """A detector's or a file's proposal for a recording. A new one adds a row and changes none."""

    FROM_FILE = "file"

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="brow_suggestions")
    method = models.CharField(max_length=40)
    weights_sha256 = models.CharField(max_length=64, blank=True)
    # The fields of each Segment. Empty for a recording that has no track.
    segments = models.JSONField()
    # Of classes A to C, so that a list need not read the segments.
    sure_events = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["created_at"]

    @property
    def curves_path(self) -> Path:
        """The raise curve and then the frown curve, as little-endian float32. Only a detector writes it."""
        return brow_folder(self.recording) / f"{self.pk}.f32"

    @property
    def saw_a_face(self) -> bool:
        return any(segment["grade"] != UNSEEN for segment in self.segments)

    def read_segments(self) -> list[Segment]:
        return [Segment(**segment) for segment in self.segments]


class BrowMethod(models.Model):
    """How a study's suggestions are made. A study without a row has the defaults."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    method = models.CharField(max_length=40, default="fitted")
    # Null: the weights that come with the product.
    weights = models.JSONField(null=True)
    # The recordings whose gold those weights have seen.
    fitted_on = models.JSONField(default=list)
    # A participant among them has since been withdrawn.
    saw_withdrawn = models.BooleanField(default=False)
    # The latest refit, until an admin adopts or discards it.
    proposal = models.JSONField(null=True)

    @classmethod
    def of(cls, study: Study) -> "BrowMethod":
        return cls.objects.filter(study=study).first() or cls(study=study)


class TrackerImport(Opaque):
    """Another tracker's points, which stand in for the recording's own track when suggestions are made."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="tracker_import")
    file_name = models.CharField(max_length=255)
    notes = models.JSONField(default=list)

    @property
    def features_path(self) -> Path:
        return brow_folder(self.recording) / f"{self.pk}.npz"
