"""Frames that someone is about to open are pre-labelled first."""

from django.db.models import Q

from annotator.actions.jobs import hurry
from annotator.models import Assignment, Job

# Enough for the engine to stay ahead of a quick annotator.
AHEAD = 12


def hurry_pre_labels(wanted: Assignment) -> None:
    """For this piece of landmark work, and for what follows it in its owner's list."""
    waiting = Job.objects.filter(study=wanted.study_id, kind=Job.Kind.PRE_LABEL, state=Job.State.QUEUED)
    if not waiting.exists():
        return
    unopened = Assignment.objects.filter(
        member=wanted.member_id, kind=wanted.kind, state=Assignment.State.OPEN, opened_at=None
    )
    # The editor goes on from where one is, and then back to what was passed over.
    in_turn = unopened.alias(is_behind=Q(position__lt=wanted.position)).order_by("is_behind", "position")
    recordings = list(in_turn.values_list("recording", flat=True)[:AHEAD])
    hurry(waiting.filter(recording__in=recordings))
    hurry(waiting.filter(recording__in=recordings[:1]))
