"""Choosing the frames to annotate, and pre-labelling them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import F, Min, Q

from annotator.actions.audit import record
from annotator.actions.corrected_starts import level_picture_of
from annotator.actions.corrections import queue_learning_if_due
from annotator.actions.jobs import queue_for_each, queue_job, queue_planning
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.models import Job, KeyFrame, Motion, PreLabel, Recording, Study, User
from annotator.models.work import STARTED
from annotator.reports.engines import StudyEngine, load_study_engine, study_engine
from annotator.reports.frames import tracked_face
from annotator.vision.engines.catalog import MissingWeights

if TYPE_CHECKING:
    from annotator.vision.engines.interface import Engine

BATCH_FRAMES = 8


def _note_own_choice(recording: Recording) -> None:
    Motion.objects.filter(recording=recording).update(automatic=False)


def create_key_frames(recording: Recording, frames: Iterable[int], *, by: User | None) -> None:
    """Frames that are key frames already stay as they are."""
    wanted = sorted(set(frames))
    if outside := [frame for frame in wanted if not 0 <= frame < recording.frame_count]:
        raise BadInput(
            f"There is no frame {outside[0]}: the frames run from 0 to {recording.frame_count - 1}."
        )
    new = [KeyFrame(recording=recording, frame_index=frame) for frame in wanted]
    KeyFrame.objects.bulk_create(new, ignore_conflicts=True)
    recording.key_frames.filter(frame_index__in=wanted).update(proposed=False)
    if by:
        _note_own_choice(recording)
    else:
        recording.key_frames.filter(proposed=True).delete()
    recording.key_frames_chosen = True
    recording.save(update_fields=["key_frames_chosen"])
    record(by, "key_frames.added", recording, frames=wanted)
    queue_job(Job.Kind.PRE_LABEL, recording.study, recording)


@transaction.atomic
def add_key_frames(recording: Recording, frames: Iterable[int], *, by: User | None) -> None:
    """Create key frames and let them join the study's plan."""
    lock_study(recording.study)
    create_key_frames(recording, frames, by=by)
    queue_planning(recording.study)


@transaction.atomic
def remove_key_frame(key_frame: KeyFrame, *, by: User) -> None:
    lock_study(key_frame.recording.study)
    if key_frame.assignments.filter(STARTED).exists():
        raise BadInput(f"Frame {key_frame.frame_index} stays, because someone has started work on it.")
    record(by, "key_frame.removed", key_frame.recording, frame=key_frame.frame_index)
    _note_own_choice(key_frame.recording)
    key_frame.delete()


@transaction.atomic
def shift_key_frame(key_frame: KeyFrame, to: int, *, by: User) -> None:
    """It keeps its repetition and phase. Its pre-label and unopened work are made anew."""
    recording = key_frame.recording
    remove_key_frame(key_frame, by=by)
    if not 0 <= to < recording.frame_count or recording.key_frames.filter(frame_index=to).exists():
        raise BadInput(f"Frame {to} is outside the recording, or is a key frame already.")
    kept = {name: getattr(key_frame, name) for name in ("repetition", "phase", "proposed")}
    recording.key_frames.create(frame_index=to, **kept)
    if not key_frame.proposed:
        add_key_frames(recording, [to], by=by)


@transaction.atomic
def pre_label_again(study: Study, *, by: User) -> None:
    """Catch up after a change of engine or the arrival of weights. Work that was opened keeps its start."""
    record(by, "study.pre_labelled_again", study)
    recordings = study.recordings.values_list("pk", flat=True)
    queue_for_each(Job.Kind.TRACK, study, list(recordings.filter(face_share=None)))
    queue_for_each(Job.Kind.PRE_LABEL, study, list(recordings.filter(key_frames_chosen=True)))


@transaction.atomic
def choose_engine(study: Study, key: str, *, by: User) -> StudyEngine:
    lock_study(study)
    engine = study_engine(study, key)
    if engine.key != study.engine:
        if engine.saw_withdrawn:
            raise BadInput(f"“{engine.title}” learned from someone who has withdrawn. Fine-tune a new one.")
        study.engine = engine.key
        study.save(update_fields=["engine"])
        record(by, "study.engine_chosen", study, engine=engine.key)
        pre_label_again(study, by=by)
    return engine


def _engine(study: Study) -> "Engine | None":
    try:
        return load_study_engine(study).for_study(study.pk)
    except MissingWeights:
        # The overview tells the admin how to supply them; annotation starts from the mean shape meanwhile.
        return None


def _pre_labels(engine: "Engine", recording: Recording, batch: Sequence[KeyFrame]) -> list[PreLabel]:
    from annotator.vision.engines.upright import locate_near
    from annotator.vision.stills import read_frames

    tracked = {frame.frame_index: tracked_face(recording, frame.frame_index) for frame in batch}
    wanted = [frame for frame in batch if tracked[frame.frame_index] is not None]
    wanted.sort(key=lambda frame: frame.frame_index)  # The order in which they are decoded.
    pictures = dict(read_frames(recording.files, [frame.frame_index for frame in wanted]))
    faces = locate_near(engine, list(pictures.values()), [tracked[index] for index in pictures])
    labels = [
        PreLabel(
            key_frame=frame,
            engine=engine.name,
            weights_sha256=engine.weights_sha256,
            method=face.method,
            points=face.points.astype(float).round(3).tolist(),
            confidence=face.confidence.astype(float).round(3).tolist(),
        )
        for frame, face in zip(wanted, faces, strict=True)
        if face is not None
    ]
    for label in labels:
        level_picture_of(label, pictures[label.key_frame.frame_index])
    return labels


def prepare_key_frames(recording: Recording, progress: Progress) -> None:
    """Write the still and the pre-label of each key frame that lacks them."""
    from annotator.vision.stills import ensure_stills

    engine = _engine(recording.study)
    done = recording.key_frames.filter(prepared=True)
    if engine:
        done = done.filter(pre_labels__engine=engine.name, pre_labels__weights_sha256=engine.weights_sha256)
    turn = Min("assignments__position", filter=Q(assignments__opened_at=None))
    undone = recording.key_frames.filter(proposed=False).exclude(pk__in=done).annotate(turn=turn)
    waiting = list(undone.order_by(F("turn").asc(nulls_last=True), "frame_index"))
    for start in range(0, len(waiting), BATCH_FRAMES):
        batch = waiting[start : start + BATCH_FRAMES]
        ensure_stills(recording.files, [frame.frame_index for frame in batch])
        pre_labels = _pre_labels(engine, recording, batch) if engine else []
        with transaction.atomic():
            # An admin may have removed some of them in the meantime.
            remaining = KeyFrame.objects.filter(pk__in=[frame.pk for frame in batch])
            kept = set(remaining.select_for_update().values_list("pk", flat=True))
            PreLabel.objects.bulk_create(
                [p for p in pre_labels if p.key_frame_id in kept], ignore_conflicts=True
            )
            remaining.update(prepared=True, engine_ran=engine is not None)
        progress((start + len(batch)) / len(waiting))
    # Imported gold, or gold from before a change of engine, can teach as soon as it is pre-labelled.
    if not recording.study.jobs.filter(kind=Job.Kind.PRE_LABEL, state=Job.State.QUEUED).exists():
        queue_learning_if_due(recording.study)
