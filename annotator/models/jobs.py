from django.db import models

from annotator.models.base import Opaque
from annotator.models.people import Member
from annotator.models.recordings import Recording
from annotator.models.studies import Study


class Job(Opaque):
    """Background work. This row is the truth; the Celery message only wakes a worker."""

    class Kind(models.TextChoices):
        INGEST = "ingest", "Reading"
        IMPORT_CHECK = "import_check", "Checking an import"
        IMPORT = "import", "Importing"
        TRACK = "track", "Tracking"
        MOTION = "motion", "Finding repetitions in"
        PRE_LABEL = "pre_label", "Pre-labelling"
        BROWS = "brows", "Suggesting eyebrow events"
        BROW_REFIT = "brow_refit", "Refitting the eyebrow detector"
        LEARN = "learn", "Learning from corrections"
        FINE_TUNE = "fine_tune", "Fine-tuning"
        BIAS = "bias", "Scoring engines"
        PLAN = "plan", "Handing out new work"
        AGREEMENT = "agreement", "Measuring agreement"
        REVIEW = "review", "Filling the review queue"
        RELEASE = "release", "Freezing a release"
        EXPORT = "export", "Exporting"
        DEMO = "demo", "Making the demo"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        # The input was at fault, so trying again cannot help.
        REFUSED = "refused"

    UNDER_WAY = (State.QUEUED, State.RUNNING)

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=20, choices=Kind)
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="jobs")
    details = models.JSONField(default=dict)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    heartbeat_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        indexes = [models.Index(fields=["state", "study"])]


class AgreementReport(models.Model):
    """The agreement figures as one admin may see them: without items that they have yet to answer."""

    viewer = models.OneToOneField(Member, models.CASCADE, related_name="agreement_report")
    figures = models.JSONField()
    computed_at = models.DateTimeField(auto_now=True)
