"""Whose answers a member may see."""

from typing import Any

from django.db.models import QuerySet

from annotator.models import Assignment, Member, Recording


def unanswered(member: Member) -> QuerySet[Assignment]:
    owed = member.assignments.filter(submission=None).exclude(round=Assignment.Round.ADJUDICATION)
    return owed.exclude(state=Assignment.State.HANDED_ON)


def visible_answers(admin: Member) -> QuerySet[Assignment]:
    """The study's submitted work, less every item that this admin still has to answer themselves."""
    waiting = unanswered(admin)
    visible = Assignment.objects.filter(study_id=admin.study_id, submission__isnull=False)
    for kind in Assignment.Kind:
        item = Assignment.item_field(kind)
        visible = visible.exclude(kind=kind, **{f"{item}__in": waiting.filter(kind=kind).values(item)})
    return visible


def marked_blind(admin: Member) -> QuerySet[Assignment, Any]:
    """The recordings whose eyebrows this admin still has to mark without suggestions."""
    blind = unanswered(admin).filter(kind=Assignment.Kind.INTERVALS, start=Assignment.Start.BLANK)
    return blind.values("recording")


def calibration_answers(assignment: Assignment) -> QuerySet[Assignment]:
    """Colleagues' answers to a calibration item, once this person has given their own."""
    if assignment.round != Assignment.Round.CALIBRATION or assignment.submission_id is None:
        return Assignment.objects.none()
    same_item = Assignment.objects.filter(
        kind=assignment.kind,
        round=Assignment.Round.CALIBRATION,
        recording_id=assignment.recording_id,
        key_frame_id=assignment.key_frame_id,
        unaided__isnull=False,
    )
    # By identifier, which is random, so that the order does not say who is who.
    return same_item.exclude(pk=assignment.pk).select_related("unaided").order_by("pk")


def may_see_own_answer(assignment: Assignment) -> bool:
    """An answer is withheld while its hidden repeat is being done, or it could be copied."""
    repeats = Assignment.objects.filter(repeat_of=assignment, opened_at__isnull=False, submission=None)
    # A repeat no longer counts once its original has been sent back.
    return not repeats.filter(informed_at=None).exists()


def measurable(admin: Member) -> QuerySet[Recording]:
    """Kinematics would steer a rating, so an admin sees none of a recording that they still have to rate."""
    to_rate = unanswered(admin).filter(kind=Assignment.Kind.RATING).values("recording")
    return Recording.objects.filter(study_id=admin.study_id).exclude(pk__in=to_rate)
