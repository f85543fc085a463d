from pathlib import Path

from django.db import models
from django.db.models.functions import Lower

from annotator.models.base import Opaque, PortableJSON
from annotator.models.people import Member
from annotator.models.recordings import Participant, Recording
from annotator.models.studies import Study


def exports_folder(study: Study) -> Path:
    return study.folder / "exports"


class Release(Opaque):
    """A frozen selection of revisions. reports/release/snapshot.py gives the shape of what it stores."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=60)
    facts = models.JSONField(encoder=PortableJSON)
    tally = models.JSONField(encoder=PortableJSON)
    # It held a participant who has withdrawn. The others' rows stay, so that it can be reissued.
    is_blocked = models.BooleanField(default=False)
    reissue_of = models.OneToOneField("self", models.SET_NULL, null=True, related_name="reissue")

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint("study", Lower("name"), name="one_release_per_name")]

    def __str__(self) -> str:
        return self.name


class ReleasedRecording(models.Model):
    """How a recording was filed at the freeze, which revisions were taken, and its files' checksums."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="recordings")
    recording = models.ForeignKey(Recording, models.RESTRICT, related_name="released")
    participant = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    split = models.CharField(max_length=20, blank=True)
    part = models.JSONField(encoder=PortableJSON)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["release", "recording"], name="released_once")]


class Export(Opaque):
    """A finished zip. It holds what its owner may see, so only they can download it."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="exports")
    release = models.ForeignKey(Release, models.CASCADE, null=True, related_name="exports")
    choices = models.JSONField()
    size_bytes = models.PositiveBigIntegerField()
    summary = models.JSONField()

    @property
    def path(self) -> Path:
        return exports_folder(self.owner.study) / f"{self.pk}.zip"
