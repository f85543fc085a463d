"""Whose answers a member may see."""

from django.db.models import Q, QuerySet

from annotator.models import Assignment, Member


def unanswered(member: Member) -> QuerySet[Assignment]:
    return member.assignments.filter(submission=None).exclude(state=Assignment.State.HANDED_ON)


def visible_answers(admin: Member) -> QuerySet[Assignment]:
    """The study's submitted work, less every item that this admin still has to answer themselves."""
    waiting = unanswered(admin)
    hidden_faces = Q(key_frame__in=waiting.filter(kind=Assignment.Kind.LANDMARKS).values("key_frame"))
    hidden_ratings = Q(
        kind=Assignment.Kind.RATING,
        recording__in=waiting.filter(kind=Assignment.Kind.RATING).values("recording"),
    )
    submitted = Assignment.objects.filter(study_id=admin.study_id, submission__isnull=False)
    return submitted.exclude(hidden_faces).exclude(hidden_ratings)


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
    return not repeats.exists()
