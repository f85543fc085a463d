from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.models.base import Opaque
from annotator.models.jobs import Job
from annotator.models.people import Member


class Upload(Opaque):
    """A file on its way in. The length of its part on disk says how much has arrived."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=500)
    size_bytes = models.PositiveBigIntegerField()
    # With name and size, this tells a file that is offered again from another one.
    modified = models.CharField(max_length=40)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "name", "size_bytes", "modified"], name="one_upload_per_file"
            )
        ]

    @property
    def path(self) -> Path:
        return Path(settings.FILE_UPLOAD_TEMP_DIR) / f"{self.pk}.part"

    @property
    def received_bytes(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0


class Import(Opaque):
    """The files that an admin has put on the Import page, and what became or would become of them."""

    owner = models.OneToOneField(Member, models.CASCADE, related_name="+")
    options = models.JSONField(default=dict)
    # What is known of each video and photo, so that a change of options need not read them again.
    probes = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Null from when a job is queued until it has finished.
    report = models.JSONField(null=True)

    @property
    def folder(self) -> Path:
        return Path(settings.FILE_UPLOAD_TEMP_DIR) / f"{self.pk}.import"

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def state(self) -> str:
        if self.report is not None:
            return "done" if self.report["written"] else "checked"
        if self.job is None or self.job.state not in Job.UNDER_WAY:
            return "stopped"
        return "importing" if self.job.kind == Job.Kind.IMPORT else "checking"
