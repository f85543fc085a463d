from pathlib import Path
from typing import Any
from uuid import UUID

from django.db import models

from annotator.models.base import Opaque
from annotator.models.recordings import Participant, Recording
from annotator.models.studies import Study

FEATURES = "features"


def feature_folder(recording: Recording) -> Path:
    """What training caches of a recording lies with its media, and so is erased with it."""
    return recording.files.folder / FEATURES


class Learned(Opaque):
    """A model that was fitted on a study's gold."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    participants = models.ManyToManyField(Participant, related_name="+")
    # One of those participants has since been withdrawn.
    saw_withdrawn = models.BooleanField(default=False)

    class Meta:
        abstract = True


def learned_from(participant_id: UUID) -> list[models.QuerySet[Any]]:
    """The models of each kind that learned from this participant."""
    return [kind._base_manager.filter(participants=participant_id) for kind in Learned.__subclasses__()]
