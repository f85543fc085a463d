from pathlib import Path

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
