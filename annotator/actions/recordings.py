"""Taking a file in: store it, read it to its end, and only then list it as a recording."""

from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

from django.core.files.move import file_move_safe
from django.db import transaction
from django.db.models import Max

from annotator.actions.audit import record
from annotator.actions.brows import queue_for_participant
from annotator.actions.deletions import retire_numbers, set_aside
from annotator.actions.filing import check_filing, file_recording
from annotator.actions.jobs import queue_job
from annotator.actions.key_frames import add_key_frames
from annotator.actions.leftovers import remove
from annotator.actions.locks import lock_recordings, lock_study
from annotator.actions.tracks import note_track
from annotator.actions.uploads import check_arrived, end_upload
from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput, MissingLibrary
from annotator.core.file_names import Filing, filing_from_name
from annotator.core.outages import is_disk_full
from annotator.core.progress import Progress
from annotator.formats.archives import unpack
from annotator.models import Deletion, Job, Recording, Study, Upload, User
from annotator.models.work import STARTED
from annotator.vision.atomic import flush
from annotator.vision.recording_files import RecordingFiles


class WithdrawnFile(BadInput):
    """No copy of it may stay, not even for another try."""


def _check_not_withdrawn(study: Study, sha256: str) -> None:
    for withdrawal in study.withdrawals.filter(admits_files=False):
        if withdrawal.covers(sha256):
            remove(study.folder / sha256)
            raise WithdrawnFile(
                f"This file was erased when its participant withdrew ({withdrawal.reference})"
            )


def store_original(study: Study, source: Path, sha256: str) -> None:
    with transaction.atomic():
        lock_study(study)
        _check_not_withdrawn(study, sha256)
        # The same file takes the place and the folder of one that was deleted.
        study.deletions.filter(sha256=sha256).delete()
    files = RecordingFiles(study.folder / sha256)
    files.original.parent.mkdir(parents=True, exist_ok=True)
    file_move_safe(str(source), str(files.original), allow_overwrite=True)
    for folder in (files.folder, study.folder):
        flush(folder)


def checksum(path: Path) -> str:
    # An upload is acknowledged next, and its sender may then delete their copy.
    flush(path)
    return sha256_of(path)


def receive_upload(
    study: Study, source: Path, file_name: str, given: Filing, *, by: User | None
) -> Job | str:
    """Move the file into the study and queue its reading. A duplicate gives the first copy's name instead."""
    filing = given | filing_from_name(file_name, set(study.tasks.values_list("code", flat=True)))
    sha256 = checksum(source)
    with transaction.atomic():
        lock_study(study)
        if known := study.recordings.filter(sha256=sha256).first():
            return known.file_name
        earlier = study.jobs.filter(kind=Job.Kind.INGEST, details__sha256=sha256)
        if waiting := earlier.filter(state__in=Job.UNDER_WAY).first():
            return str(waiting.details["file_name"])
        check_filing(study, filing)
        earlier.delete()
        store_original(study, source, sha256)
        job = queue_job(Job.Kind.INGEST, study, sha256=sha256, file_name=file_name, filing=asdict(filing))
        record(by, "recording.uploaded", job)
        return job


def add_upload(upload: Upload, given: Filing) -> Job | str:
    """If the filing is refused the upload stays, so that the file need not be sent again."""
    check_arrived(upload)
    admin = upload.owner
    try:
        outcome = receive_upload(
            admin.study, upload.path, upload.name.rpartition("/")[2], given, by=admin.user
        )
    except WithdrawnFile:
        end_upload(upload)
        raise
    end_upload(upload)
    return outcome


def ingest_recording(
    study: Study,
    sha256: str,
    file_name: str,
    filing: Filing,
    progress: Progress,
    *,
    has_key_frames: bool = False,
) -> Recording:
    from annotator.vision.depth.sources import has_depth, separate_depth
    from annotator.vision.engines.catalog import MissingWeights
    from annotator.vision.ingest import ingest
    from annotator.vision.tracking import track_into

    if known := study.recordings.filter(sha256=sha256).first():
        return known
    files = RecordingFiles(study.folder / sha256)
    try:
        if has_depth(files.original):
            separate_depth(files, unpack)
        with ExitStack() as stack:
            tracker = None
            # Without the tracker's weights a recording can still be rated, and annotated from the mean shape.
            with suppress(MissingWeights):
                tracker = stack.enter_context(track_into(files.track))
            on_frame = (lambda frame: tracker.add(frame.pixels, frame.time_s)) if tracker else None
            facts = ingest(files, on_frame=on_frame, progress=progress)
    except MissingLibrary:
        raise  # The file is sound, and stays for another try.
    except BadInput as error:
        if not is_disk_full(error):
            remove(files.folder)
        raise
    with transaction.atomic():
        lock_study(study)
        # An import may have brought the same file in meanwhile.
        if known := study.recordings.filter(sha256=sha256).first():
            return known
        _check_not_withdrawn(study, sha256)
        number = max(study.recordings.aggregate(last=Max("number"))["last"] or 0, study.last_number_gone) + 1
        recording = Recording(study=study, number=number, sha256=sha256, file_name=file_name, **asdict(facts))
        recording.key_frames_chosen, recording.has_depth = has_key_frames, files.depth.exists()
        note_track(recording)
        recording.save()
        study.jobs.filter(kind=Job.Kind.INGEST, details__sha256=sha256).update(recording=recording)
        record(None, "recording.added", recording)
        file_recording(recording, filing, by=None)
        if recording.is_photo:
            add_key_frames(recording, [0], by=None)
    return recording


@transaction.atomic
def delete_recording(recording: Recording, *, by: User) -> Deletion:
    study = recording.study
    lock_study(study)
    lock_recordings([recording.pk])
    if released := recording.released.first():
        raise BadInput(
            f"{recording.file_name} cannot be deleted, because release {released.release} holds it."
        )
    if recording.assignments.filter(STARTED).exists():
        raise BadInput(f"{recording.file_name} cannot be deleted, because someone has started work on it.")
    retire_numbers(study, [recording])
    queue_for_participant(study, recording.participant_id)
    return set_aside(
        recording, name=recording.file_name, by=by, participant=recording.participant, sha256=recording.sha256
    )


@transaction.atomic
def dismiss_job(job: Job, *, by: User) -> None:
    """Take a failed job off the list, with the upload that it kept for a retry."""
    lock_study(job.study)
    job.refresh_from_db()
    if job.state not in (Job.State.FAILED, Job.State.REFUSED):
        return
    if job.kind == Job.Kind.INGEST:
        study, sha256 = job.study, job.details["sha256"]
        if not any(rows.filter(sha256=sha256).exists() for rows in (study.recordings, study.deletions)):
            remove(study.folder / sha256)
    record(by, "job.dismissed", job)
    job.delete()
