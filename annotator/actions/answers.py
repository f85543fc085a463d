"""Opening an assignment and saving answers to it."""

from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from annotator.access.blinding import calibration_answers
from annotator.actions import reviews
from annotator.actions.audit import record
from annotator.actions.corrected_starts import starting_pre_label
from annotator.actions.hurrying import hurry_pre_labels
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_recordings, transaction_in_turn
from annotator.actions.review_items import refresh_item
from annotator.models import Assignment, Job, KeyFrame, Member, Recording, Revision, User
from annotator.models.review import ANSWERING
from annotator.reports.frames import tracked_box


def _lock(assignment: Assignment) -> None:
    lock_recordings([assignment.recording_id])
    assignment.refresh_from_db(from_queryset=Assignment.objects.select_for_update())


def _fix_start(assignment: Assignment, key_frame: KeyFrame) -> None:
    from annotator.vision.mean_shape import default_box, mean_shape_in

    if assignment.start == Assignment.Start.PRE_LABEL:
        assignment.pre_label = starting_pre_label(assignment.study, key_frame)
    if assignment.pre_label:
        assignment.start_points = assignment.pre_label.points
        return
    recording = key_frame.recording
    box = tracked_box(recording, key_frame.frame_index) or default_box(recording.width, recording.height)
    assignment.start = Assignment.Start.MEAN_SHAPE
    assignment.start_points = mean_shape_in(box).astype(float).round(3).tolist()


def _fix_suggestions(assignment: Assignment) -> None:
    # Locked, so that a job which has newer ones cannot remove these meanwhile.
    newest = assignment.recording.brow_suggestions.select_for_update().last()
    if newest and newest.saw_a_face:
        assignment.suggestions = newest
    else:
        assignment.start = Assignment.Start.BLANK


def _mark_opened(assignment: Assignment) -> None:
    if assignment.is_review:
        reviews.note_review_opened(assignment)
    elif assignment.key_frame:
        _fix_start(assignment, assignment.key_frame)
    elif assignment.start == Assignment.Start.SUGGESTIONS:
        _fix_suggestions(assignment)
    assignment.opened_at = timezone.now()
    if reviews.has_reviewed(assignment):
        assignment.informed_at = assignment.opened_at
    fixed = ["start", "start_points", "pre_label", "suggestions", "opened_at", "informed_at"]
    assignment.save(update_fields=fixed)
    if assignment.repeat_of_id:
        Assignment.objects.filter(pk=assignment.repeat_of_id).update(state=Assignment.State.LOCKED)


def open_assignment(assignment: Assignment) -> None:
    """Note what its owner is about to be shown: a start, a hidden repeat, or colleagues' answers."""
    if assignment.opened_at is None:
        if assignment.key_frame:
            hurry_pre_labels(assignment)
            if assignment.start == Assignment.Start.PRE_LABEL:
                # Corrected before the lock is taken, so that nobody's save waits for it.
                starting_pre_label(assignment.study, assignment.key_frame)
        with transaction_in_turn():
            _lock(assignment)
            if assignment.opened_at is None:
                _mark_opened(assignment)
    if assignment.informed_at is None and calibration_answers(assignment).exists():
        Assignment.objects.filter(pk=assignment.pk).update(informed_at=timezone.now())
    if assignment.is_review:
        reviews.renew_hold(assignment)
        # So that the tool can fetch it ahead.
        reviews.take_next(assignment.member, assignment.kind, after=assignment.review.item)


def mark_informed(
    member: Member, *, key_frame: KeyFrame | None = None, brows_of: Recording | None = None
) -> None:
    """This member is shown others' answers to one item or to all: later changes are not unaided."""
    answered = member.assignments.filter(informed_at=None, submission__isnull=False)
    if key_frame:
        answered = answered.filter(key_frame=key_frame)
    if brows_of:
        answered = answered.filter(recording=brows_of, kind=Assignment.Kind.INTERVALS)
    answered.update(informed_at=timezone.now())


@transaction_in_turn()
def save_answer(
    assignment: Assignment, *, key: UUID, based_on: int, answer: dict[str, Any], submit: bool, active_s: float
) -> Revision:
    """Store the answer. It becomes the latest, and gets a number, only if it builds on the latest."""
    _lock(assignment)
    # One query, and without the answers, finds both an earlier try of this save and the latest number.
    known = Revision.objects.filter(Q(assignment=assignment, key=key) | Q(pk=assignment.latest_id))
    numbers = dict(known.values_list("key", "number"))
    if key in numbers:
        return assignment.revisions.get(key=key)
    if assignment.opened_at is None:
        _mark_opened(assignment)
    latest_number = next(iter(numbers.values()), 0)
    editable = assignment.state in (Assignment.State.OPEN, Assignment.State.SUBMITTED)
    revision = Revision.objects.create(
        assignment=assignment,
        key=key,
        number=based_on + 1 if editable and based_on == latest_number else None,
        answer=answer,
        submitted=submit,
        active_s=active_s,
        points_moved=len(answer["moved"]) if "moved" in answer else None,
    )
    if revision.number is None:
        return revision
    assignment.latest = revision
    assignment.state = Assignment.State.SUBMITTED if submit else Assignment.State.OPEN
    if submit:
        assignment.submission = revision
    if assignment.is_review:
        reviews.renew_hold(assignment)
        if submit:
            reviews.conclude_review(assignment, revision)
    elif submit:
        if assignment.informed_at is None:
            assignment.unaided = revision
        record(
            User.objects.get(memberships=assignment.member_id),
            "assignment.submitted",
            assignment,
            revision=revision.number,
        )
        queue_job(Job.Kind.AGREEMENT, assignment.study)
    assignment.save(update_fields=["latest", "state", "submission", "unaided"])
    if submit and assignment.round in ANSWERING:
        refresh_item(assignment)
    return revision
