from django.db import models
from django.db.models import Q

from annotator.models.base import Opaque, PortableJSON
from annotator.models.brows import BrowSuggestions
from annotator.models.people import Member
from annotator.models.recordings import KeyFrame, PreLabel, Recording
from annotator.models.studies import Study, Task

# Assignments that a person may have edits for, saved or not, and that are therefore never deleted.
STARTED = Q(opened_at__isnull=False) | Q(latest__isnull=False)
CURRENT = ~Q(state="handed_on")


def marked_unusable(answer_lookup: str) -> Q:
    return Q(**{f"{answer_lookup}__unusable__regex": r"\S"})


def _rounds_of(item: str, kind: str) -> list[models.UniqueConstraint]:
    both_rounds = Q(kind=kind, round__in=["first", "second"]) & CURRENT
    return [
        models.UniqueConstraint(
            fields=[item, "round"], condition=both_rounds, name=f"{kind}_one_person_a_round"
        ),
        models.UniqueConstraint(
            fields=[item, "member"], condition=both_rounds, name=f"{kind}_one_round_a_person"
        ),
    ]


class Assignment(Opaque):
    """One person's piece of work on one item: a key frame for landmarks, else a recording."""

    class Kind(models.TextChoices):
        LANDMARKS = "landmarks"
        RATING = "rating", "Ratings"
        INTERVALS = "intervals", "Eyebrows"

    class Round(models.TextChoices):
        CALIBRATION = "calibration"
        FIRST = "first"  # Every rater's own rating is a first round.
        SECOND = "second"
        REPEAT = "repeat"
        ADJUDICATION = "adjudication"

    class Start(models.TextChoices):
        PRE_LABEL = "pre_label", "Pre-label"
        MEAN_SHAPE = "mean_shape"
        SUGGESTIONS = "suggestions"
        BLANK = "blank"
        IMPORTED = "imported"  # Made in another tool, from a start that is not known.

    class State(models.TextChoices):
        OPEN = "open"
        SUBMITTED = "submitted"
        LOCKED = "locked"
        # Taken from someone who could not finish it. The row stays so that their drafts do.
        HANDED_ON = "handed_on"

    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments")
    kind = models.CharField(max_length=20, choices=Kind)
    round = models.CharField(max_length=20, choices=Round)
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="assignments")
    key_frame = models.ForeignKey(KeyFrame, models.CASCADE, null=True, related_name="assignments")
    repeat_of = models.OneToOneField("self", models.CASCADE, null=True, related_name="repeat")
    position = models.PositiveIntegerField()
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)

    # What the work starts from, which is fixed when it is first opened.
    start = models.CharField(max_length=20, choices=Start, blank=True)
    start_points = models.JSONField(null=True)
    pre_label = models.ForeignKey(PreLabel, models.RESTRICT, null=True, related_name="+")
    suggestions = models.ForeignKey(BrowSuggestions, models.RESTRICT, null=True, related_name="assignments")
    opened_at = models.DateTimeField(null=True)
    # When this person was first shown someone else's answer to the item.
    informed_at = models.DateTimeField(null=True)

    latest = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")
    submission = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")
    # The last submission before informed_at: the one that reliability figures use.
    unaided = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["position"]
        indexes = [
            models.Index(fields=["member", "kind", "position"]),
            models.Index(fields=["recording", "kind", "key_frame"]),
            models.Index(fields=["study", "kind", "round", "state"]),
            # Counts of a whole study's work read this alone.
            models.Index(fields=["study", "member", "kind", "state", "round", "submission"]),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(kind="landmarks", key_frame__isnull=False)
                | (~Q(kind="landmarks") & Q(key_frame__isnull=True)),
                name="only_landmarks_have_a_key_frame",
            ),
            models.CheckConstraint(
                condition=Q(round="repeat", repeat_of__isnull=False)
                | (~Q(round="repeat") & Q(repeat_of__isnull=True)),
                name="only_repeats_have_an_original",
            ),
            *_rounds_of(item="key_frame", kind="landmarks"),
            *_rounds_of(item="recording", kind="intervals"),
            models.UniqueConstraint(
                fields=["recording", "member", "round"],
                condition=Q(kind="rating") & CURRENT & ~Q(round="adjudication"),
                name="one_rating_per_rater_and_round",
            ),
        ]

    @classmethod
    def item_field(cls, kind: str) -> str:
        return "key_frame" if kind == cls.Kind.LANDMARKS else "recording"

    @property
    def same_item(self) -> Q:
        return Q(recording=self.recording_id, kind=self.kind, key_frame=self.key_frame_id)

    @property
    def is_review(self) -> bool:
        return self.round == self.Round.ADJUDICATION


class Revision(models.Model):
    """A saved answer. Rows are only ever added; docs/api.md gives the answer's shape for each kind."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="revisions")
    key = models.UUIDField()
    # Null for a save that came too late or built on a stale revision: it is kept, and counts for nothing.
    number = models.PositiveIntegerField(null=True)
    answer = models.JSONField(encoder=PortableJSON)
    submitted = models.BooleanField(default=False)
    active_s = models.FloatField(default=0)
    points_moved = models.PositiveSmallIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        # The check before a freeze looks for these, and would otherwise read every answer.
        indexes = [models.Index(fields=["id"], condition=Q(points_moved=0), name="untouched_faces")]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "key"], name="one_revision_per_key"),
            models.UniqueConstraint(fields=["assignment", "number"], name="one_revision_per_number"),
        ]


class Plan(models.Model):
    """The rules by which a study's work is handed out, now and as recordings arrive."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="plan")
    annotators = models.ManyToManyField(Member, related_name="+", blank=True)
    even_key_frames = models.PositiveSmallIntegerField(default=3)
    double_pct = models.PositiveSmallIntegerField(default=15)
    second_start = models.CharField(
        max_length=20, choices=Assignment.Start, default=Assignment.Start.MEAN_SHAPE
    )
    landmark_repeat_pct = models.PositiveSmallIntegerField(default=0)
    calibration_faces = models.PositiveSmallIntegerField(default=0)
    clinicians = models.ManyToManyField(Member, related_name="+", blank=True)
    unrated_tasks = models.ManyToManyField(Task, related_name="+", blank=True)
    raters_per_recording = models.PositiveSmallIntegerField(null=True, blank=True)  # Null: all of them.
    rating_repeat_pct = models.PositiveSmallIntegerField(default=10)
    calibration_recordings = models.PositiveSmallIntegerField(default=0)
    brow_annotators = models.ManyToManyField(Member, related_name="+", blank=True)
    tasks_without_brows = models.ManyToManyField(Task, related_name="+", blank=True)
    brow_double_pct = models.PositiveSmallIntegerField(default=15)
    brow_second_start = models.CharField(
        max_length=20, choices=Assignment.Start, default=Assignment.Start.BLANK
    )

    # Where each kind of work keeps its people, and the tasks that it leaves out.
    PEOPLE = {"landmarks": "annotators", "rating": "clinicians", "intervals": "brow_annotators"}
    TASKS_LEFT_OUT = {"rating": "unrated_tasks", "intervals": "tasks_without_brows"}

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(double_pct__lte=100, brow_double_pct__lte=100)
                & Q(landmark_repeat_pct__lte=100, rating_repeat_pct__lte=100),
                name="shares_are_percentages",
            )
        ]
