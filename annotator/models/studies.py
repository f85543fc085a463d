import secrets
from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.core.scale import Scale
from annotator.models.base import Opaque


def new_seed() -> int:
    return secrets.randbelow(2**31)


class Study(Opaque):
    name = models.CharField(max_length=120)
    synthetic = models.BooleanField(default=False)
    seed = models.PositiveIntegerField(default=new_seed)
    engine = models.CharField(max_length=40)
    scale_definition = models.JSONField()
    control_group = models.CharField(max_length=40, blank=True)
    # The highest number of a recording that has gone. Old exports use its code, so it is not given again.
    last_number_gone = models.PositiveIntegerField(default=0)
    # It can still be brought back. Meanwhile all its members count as having left.
    is_deleted = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def scale(self) -> Scale:
        return Scale.from_json(self.scale_definition)

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT) / str(self.pk)


class Task(Opaque):
    """What a participant performs."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="tasks")
    code = models.CharField(max_length=20)
    name = models.CharField(max_length=120)
    is_speech = models.BooleanField(default=False)
    repetitions = models.PositiveSmallIntegerField(default=5)
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["study", "code"], name="one_task_per_code")]

    def __str__(self) -> str:
        return self.code
