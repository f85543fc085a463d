"""Another program's file for one recording: tracked points, or intervals as suggestions or as an answer."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from django.db import transaction

from annotator.actions.answers import mark_informed
from annotator.actions.audit import record
from annotator.actions.brows import add_suggestions
from annotator.actions.imported_answers import ImportedAnswer, import_answers, outside_member
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.intervals import Segment
from annotator.formats.interval_files import Meanings, intervals_in, suggestions_in
from annotator.formats.marks import MarkFile
from annotator.models import Assignment, BrowSuggestions, Job, Member, Recording, TrackerImport, User
from annotator.reports.brow_gold import answer_of
from annotator.vision.atomic import replacing


def import_tracker_file(
    recording: Recording, path: Path, *, mapping: Mapping[str, str], face: int | None, by: User
) -> TrackerImport:
    from annotator.core.brows.signals import usable_frames
    from annotator.formats.tracker_files import read_tracker_file

    tracked = read_tracker_file(path, recording.files.times_s(), mapping=mapping, face=face)
    if not usable_frames(tracked.features).any():
        raise BadInput(f"{path}: no row shows a face that is turned to the camera.")
    with transaction.atomic():
        _forget_tracker_file(recording)
        row = TrackerImport.objects.create(recording=recording, file_name=path.name, notes=tracked.notes)
        row.features_path.parent.mkdir(exist_ok=True)
        with replacing(row.features_path) as target:
            tracked.features.save(target)
        record(by, "brows.tracker_imported", recording)
    return row


@transaction.atomic
def use_own_track(recording: Recording, *, by: User) -> None:
    _forget_tracker_file(recording)
    record(by, "brows.own_track_used", recording)


def _forget_tracker_file(recording: Recording) -> None:
    lock_study(recording.study)
    for old in TrackerImport.objects.filter(recording=recording):
        transaction.on_commit(partial(old.features_path.unlink, missing_ok=True))
        old.delete()
    queue_job(Job.Kind.BROWS, recording.study, recording, over_file=True)


def import_as_suggestions(recording: Recording, file: MarkFile, meanings: Meanings, *, by: User) -> list[str]:
    """Returns notes for the person who gave the file."""
    segments, notes = suggestions_in(file, recording.files.times_s(), meanings)
    if not segments:
        raise BadInput(f"{file.path}: nothing in it is set to be a raise or a frown.")
    store_suggestions(recording, segments, by=by)
    return notes


@transaction.atomic
def store_suggestions(recording: Recording, segments: list[Segment], *, by: User | None) -> None:
    lock_study(recording.study)
    add_suggestions(recording, recording.sided(segments), BrowSuggestions.FROM_FILE)
    record(by, "brows.suggestions_imported", recording, count=len(segments))


def import_as_answer(
    recording: Recording, file: MarkFile, meanings: Meanings, *, author: str, no_events: bool, by: User
) -> int:
    """Returns the number of events. An answer cannot be taken back, so an empty one has to be meant."""
    intervals = intervals_in(file, recording.files.times_s(), meanings)
    if not intervals and not no_events:
        raise BadInput(
            f"{file.path}: nothing in it is set to be a raise or a frown. If the person saw none, say so."
        )
    answer = ImportedAnswer(recording, answer_of(recording.sided(intervals), recording.frame_count))
    with transaction.atomic():
        member = outside_member(recording.study, author)
        if not import_answers(member, Assignment.Kind.INTERVALS, [answer], by=by):
            raise BadInput(
                f"{recording.code} has an answer by {author} already, or two by other people. "
                "An import replaces nobody’s work."
            )
    return len(intervals)


@transaction.atomic
def note_download(admin: Member, recording: Recording, *, shows_an_answer: bool) -> None:
    if shows_an_answer:
        mark_informed(admin, brows_of=recording)
    record(admin.user, "brows.downloaded", recording)
