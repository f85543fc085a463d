"""Proposing a recording's key frames, and an admin's corrections to what the proposals rest on."""

from django.db import transaction

from annotator.actions.agreement import queue_agreement
from annotator.actions.audit import record
from annotator.actions.jobs import queue_job, queue_planning
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.models import Job, KeyFrame, Motion, Recording, Study, User
from annotator.models.brows import waveform_path
from annotator.models.work import STARTED


def queue_motion(recording: Recording) -> None:
    queue_job(Job.Kind.MOTION, recording.study, recording)


def _basis(recording: Recording) -> str:
    return repr((recording.task_id, recording.trim, recording.followed, recording.face_share))


def _accept(recording: Recording, *, by: User | None) -> None:
    record(by, "key_frames.accepted", recording)
    recording.key_frames.update(proposed=False)
    Recording.objects.filter(pk=recording.pk).update(key_frames_chosen=True)
    queue_job(Job.Kind.PRE_LABEL, recording.study, recording)
    queue_planning(recording.study)


def _may_replace(recording: Recording, motion: Motion) -> bool:
    if not motion.automatic:
        return not recording.key_frames_chosen or recording.key_frames.filter(proposed=True).exists()
    return not recording.assignments.filter(STARTED, key_frame__isnull=False).exists()


def analyse_recording(recording: Recording, *, asked: bool = False) -> None:
    """Sure proposals are accepted at once. Frames that a person chose, or has worked on, always stay."""
    from annotator.reports.motion import findings_of, has_protocol
    from annotator.vision.waveform import ensure_waveform

    if recording.has_sound and recording.task and recording.task.is_speech:
        ensure_waveform(recording.files.proxy, waveform_path(recording))
    inputs, (fields, proposed) = (_basis(recording), recording.mirrored), findings_of(recording)
    with transaction.atomic():
        lock_study(recording.study)
        recording.refresh_from_db()
        if inputs != (_basis(recording), recording.mirrored):
            return  # That change has queued a job of its own.
        motion, _ = Motion.objects.update_or_create(recording=recording, defaults=fields)
        is_new = motion.basis != _basis(recording)
        if is_new:
            motion.basis, motion.confirmed = _basis(recording), False
        if not recording.is_photo and (asked or (is_new and _may_replace(recording, motion))):
            if motion.automatic and not asked:
                recording.key_frames.all().delete()
                recording.key_frames_chosen = False
                recording.save(update_fields=["key_frames_chosen"])
            recording.key_frames.filter(proposed=True).delete()
            rows = (KeyFrame(recording=recording, proposed=True, **one._asdict()) for one in proposed)
            KeyFrame.objects.bulk_create(rows, ignore_conflicts=True)
            is_sure = has_protocol(recording) and not motion.doubts
            motion.automatic = is_sure and not asked and not recording.key_frames_chosen
            if motion.automatic:
                _accept(recording, by=None)
            else:
                queue_planning(recording.study)
        motion.save()


@transaction.atomic
def request_proposals(recording: Recording, *, by: User) -> None:
    record(by, "key_frames.proposals_requested", recording)
    queue_job(Job.Kind.MOTION, recording.study, recording, asked=True)


@transaction.atomic
def accept_proposals(recording: Recording, *, by: User) -> None:
    """It also vouches for the repetitions, whose kinematics then count."""
    lock_study(recording.study)
    Motion.objects.filter(recording=recording).update(confirmed=True)
    _accept(recording, by=by)


@transaction.atomic
def accept_all_waiting(study: Study, *, by: User) -> None:
    """Unseen, so their kinematics still wait."""
    from annotator.reports.setup import waiting_for_review

    lock_study(study)
    for recording in waiting_for_review(study):
        _accept(recording, by=by)


@transaction.atomic
def trim_recording(recording: Recording, first: int, last: int, *, by: User) -> None:
    if not 0 <= first < last < recording.frame_count:
        raise BadInput(
            f"A trim needs a start before its end, within frames 0 to {recording.frame_count - 1}."
        )
    lock_study(recording.study)
    recording.trim_first, recording.trim_last = first, last
    recording.save(update_fields=["trim_first", "trim_last"])
    record(by, "recording.trimmed", recording, first=first, last=last)
    queue_motion(recording)


@transaction.atomic
def mark_mirrored(recording: Recording, mirrored: bool, *, by: User | None) -> None:
    """Answers stay as the picture shows them. Whatever names a side reads this mark."""
    lock_study(recording.study)
    recording.mirrored = mirrored
    recording.save(update_fields=["mirrored"])
    record(by, "recording.mirrored", recording, mirrored=mirrored)
    queue_motion(recording)
    queue_agreement(recording.study)


def check_untouched(recording: Recording) -> None:
    if recording.released.exists() or recording.assignments.filter(STARTED).exists():
        raise BadInput("Another person cannot be followed, because work on this recording has begun.")


@transaction.atomic
def follow_person(recording: Recording, frame_index: int, x: float, y: float, *, by: User) -> None:
    lock_study(recording.study)
    check_untouched(recording)
    if frame_index >= recording.frame_count:
        raise BadInput(f"There is no frame {frame_index}.")
    record(by, "recording.person_chosen", recording, frame=frame_index)
    recording.jobs.filter(kind=Job.Kind.TRACK).exclude(state=Job.State.RUNNING).delete()
    queue_job(Job.Kind.TRACK, recording.study, recording, wanted=[frame_index, x, y])
