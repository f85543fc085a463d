from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotator.models.base import Opaque
from annotator.models.people import Member
from annotator.models.recordings import KeyFrame, Recording
from annotator.models.studies import Study
from annotator.models.work import Assignment, Revision

# The rounds whose answers are compared, reviewed and can be gold.
ANSWERING = (Assignment.Round.FIRST, Assignment.Round.SECOND)


class DisputeRules(models.Model):
    """How far apart a study lets two answers lie."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    nrmse_pct = models.FloatField(default=2.0)
    unmatched_intervals = models.PositiveSmallIntegerField(default=1)
    score_gap = models.PositiveSmallIntegerField(default=2)

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls.objects.filter(study=study).first() or cls(study=study)

    def tolerance(self, kind: str) -> float:
        """The largest disagreement that is not yet a dispute."""
        if kind == Assignment.Kind.LANDMARKS:
            return self.nrmse_pct
        return (self.score_gap if kind == Assignment.Kind.RATING else self.unmatched_intervals) - 1


class ReviewItem(Opaque):
    """What is known of the answers to one key frame or recording, so that no list has to read them."""

    class Sampled(models.TextChoices):
        UNTOUCHED = "untouched", "Sampled: submitted without a correction"
        UNUSUAL = "unusual", "Sampled: among the least usual shapes"
        AT_RANDOM = "at_random", "Sampled at random"

    study = models.ForeignKey(Study, models.CASCADE, related_name="review_items")
    kind = models.CharField(max_length=20, choices=Assignment.Kind)
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="+")
    key_frame = models.OneToOneField(KeyFrame, models.CASCADE, null=True, related_name="+")

    # The sum of the submissions' identifiers. They only grow, so any new answer changes it.
    basis = models.PositiveBigIntegerField(default=0)
    disagreement = models.FloatField(null=True)  # Null with fewer than two answers.
    sampled_as = models.CharField(max_length=20, choices=Sampled, blank=True)
    # The queue's order, highest first: the disagreement, or minus its place in the sample.
    rank = models.FloatField(default=0)

    # In the queue whatever its disagreement: sampled, sent back, proposed on, or answered after a decision.
    requested = models.BooleanField(default=False)
    # The one reviewer who may take it, for as long as they have that role.
    handed_to = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    proposal = models.ForeignKey("Review", models.SET_NULL, null=True, related_name="+")
    decision = models.ForeignKey("Review", models.SET_NULL, null=True, related_name="+")
    settled = models.BooleanField(default=False)  # The decision was made on the present answers.

    class Meta:
        indexes = [
            # The queue's order, and then all that its counts ask of an item, so that they read no row.
            models.Index(
                fields=[
                    *("study", "kind", "-rank", "id"),
                    *("settled", "requested", "disagreement", "basis", "recording", "key_frame"),
                    "handed_to",
                ]
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["recording", "kind"], condition=Q(key_frame=None), name="one_review_item_per_kind"
            )
        ]


class Review(models.Model):
    """One person's turn at an item. What they decide is saved to the assignment like any answer."""

    class State(models.TextChoices):
        HELD = "held"
        GIVEN_UP = "given_up"
        SENT_BACK = "sent_back"
        # By one of the item's own authors. It counts once another of them submits the same.
        PROPOSED = "proposed"
        ADJUDICATED = "adjudicated"
        CONSENSUS = "consensus"

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="review")
    item = models.ForeignKey(ReviewItem, models.CASCADE, related_name="reviews")
    answers = models.ManyToManyField(Revision, related_name="+")
    basis = models.PositiveBigIntegerField()
    is_author = models.BooleanField(default=False)
    # A colleague's proposal for a consensus, which this person is asked to confirm.
    confirms = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    state = models.CharField(max_length=20, choices=State, default=State.HELD)
    held_at = models.DateTimeField(default=timezone.now)  # Renewed while its reviewer is at work.
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item"], condition=Q(state="held"), name="one_reviewer_at_a_time")
        ]


class Remark(models.Model):
    """Why a submission was sent back, pinned to a point or a frame if the reviewer chose one."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="remarks")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="remarks")
    text = models.TextField()
    point = models.PositiveSmallIntegerField(null=True)
    frame_index = models.PositiveIntegerField(null=True)
