from collections.abc import Iterable

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from annotator.core.intervals import AnyInterval, sided
from annotator.models.base import Opaque
from annotator.models.studies import Study, Task
from annotator.vision.recording_files import RecordingFiles


class Participant(Opaque):
    class Consent(models.TextChoices):
        NOT_RECORDED = "not_recorded"
        ANNOTATIONS = "annotations", "Annotations only"
        PICTURES = "pictures"
        VIDEO = "video", "Video with sound"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    code = models.CharField(max_length=40)
    group = models.CharField(max_length=40, blank=True)
    consent = models.CharField(max_length=20, choices=Consent, default=Consent.NOT_RECORDED)

    class Meta:
        ordering = ["code"]
        constraints = [models.UniqueConstraint("study", Lower("code"), name="one_participant_per_code")]

    def __str__(self) -> str:
        return self.code


class Recording(Opaque):
    """A video or photo that was read to its end. A file that could not be read never gets a row."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="recordings")
    number = models.PositiveIntegerField()
    participant = models.ForeignKey(Participant, models.RESTRICT, null=True, related_name="recordings")
    task = models.ForeignKey(Task, models.RESTRICT, null=True, related_name="recordings")
    visit = models.CharField(max_length=40, blank=True)
    file_name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    is_photo = models.BooleanField(default=False)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    frame_count = models.PositiveIntegerField()
    duration_s = models.FloatField()
    has_sound = models.BooleanField(default=False)
    codec = models.CharField(max_length=40)
    # Both are null until the recording has been tracked; the box stays null when no face was found.
    face_share = models.FloatField(null=True)
    face_box = models.JSONField(null=True)
    # Once true, the plan adds no key frames of its own, even if an admin has removed them all.
    key_frames_chosen = models.BooleanField(default=False)
    has_depth = models.BooleanField(default=False)
    eye_distance_mm = models.FloatField(null=True)
    # The picture shows the participant as a mirror would.
    mirrored = models.BooleanField(default=False)
    trim_first = models.PositiveIntegerField(default=0)
    trim_last = models.PositiveIntegerField(null=True)
    # The frame, x and y at which an admin pointed to the person to follow.
    followed = models.JSONField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "sha256"], name="one_recording_per_file"),
            models.UniqueConstraint(fields=["study", "number"], name="one_recording_per_number"),
            models.CheckConstraint(condition=Q(frame_count__gte=1), name="recording_has_a_frame"),
        ]

    def __str__(self) -> str:
        return self.code

    @property
    def code(self) -> str:
        """What stands for the file name in exports and reports."""
        return f"R{self.number:04}"

    @property
    def trim(self) -> tuple[int, int]:
        """The first and last frame in which repetitions are looked for."""
        return self.trim_first, self.frame_count - 1 if self.trim_last is None else self.trim_last

    def sided(self, intervals: Iterable[AnyInterval]) -> list[AnyInterval]:
        return sided(intervals, mirrored=self.mirrored)

    @property
    def files(self) -> RecordingFiles:
        return RecordingFiles(self.study.folder / self.sha256)


class KeyFrame(Opaque):
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="key_frames", db_index=False)
    frame_index = models.PositiveIntegerField()
    repetition = models.PositiveSmallIntegerField(null=True)
    phase = models.CharField(max_length=20, blank=True)
    # It waits for an admin, and is neither pre-labelled nor handed out.
    proposed = models.BooleanField(default=False)
    # The face's box as an imported data set gave it: left, top, right and bottom.
    box = models.JSONField(null=True)
    # Its still is written and work on it can start, with or without a pre-label.
    prepared = models.BooleanField(default=False)
    # False while the engine's weights are missing; true even if it found no face.
    engine_ran = models.BooleanField(default=False)

    class Meta:
        ordering = ["frame_index"]
        # An admin's home page asks whether there is any of either, and there are seldom many.
        indexes = [
            models.Index(fields=["recording"], condition=Q(proposed=True), name="proposed_key_frames"),
            models.Index(fields=["recording"], condition=Q(engine_ran=False), name="unlabelled_key_frames"),
            # The plan reads all of a study's frames from this alone.
            models.Index(fields=["recording", "proposed", "frame_index"]),
        ]
        constraints = [
            models.UniqueConstraint(fields=["recording", "frame_index"], name="one_key_frame_per_frame")
        ]

    def pre_label_for(self, engine: str) -> "PreLabel | None":
        """The newest proposal that was imported, else that engine's newest, else the newest of any.

        Never a corrected one: those are made when work is opened.
        """
        rank = {engine: 1, PreLabel.IMPORTED: 2}
        plain = [one for one in self.pre_labels.all() if not one.correction]
        return max(plain, key=lambda one: (rank.get(one.engine, 0), one.pk), default=None)


class PreLabel(models.Model):
    """An engine's proposal. Running another engine adds a row and changes none."""

    # Stands in for the engine's name. In place of the weights' checksum there is then that of the import.
    IMPORTED = "imported"

    key_frame = models.ForeignKey(KeyFrame, models.CASCADE, related_name="pre_labels")
    engine = models.CharField(max_length=40)
    weights_sha256 = models.CharField(max_length=64)
    # How the network was run, such as "int8, no flip".
    method = models.CharField(max_length=80, blank=True, default="")
    # The number of the study's learned correction that was applied to the engine's points; 0 for none.
    correction = models.PositiveIntegerField(default=0)
    points = models.JSONField()
    confidence = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key_frame", "engine", "weights_sha256", "correction"],
                name="one_pre_label_per_weights",
            )
        ]
