"""Deleting in a way that can be undone for a while, undoing it, and purging what has expired."""

from collections.abc import Iterable
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Model, Q
from django.utils import timezone

from annotator.actions.agreement import queue_agreement
from annotator.actions.audit import record
from annotator.actions.bias import outdate_bias
from annotator.actions.brows import queue_for_participant
from annotator.actions.filing import forget_unused_participants
from annotator.actions.jobs import queue_planning
from annotator.actions.leftovers import remove
from annotator.actions.locks import lock_study
from annotator.actions.shelved_rows import caught_up, put_back, take_out
from annotator.core.errors import BadInput
from annotator.models import Deletion, Recording, Study, Tuning, User
from annotator.models.people import ROLES
from annotator.models.withdrawals import KEPT_FOR

PURGED_AT_ONCE = 10


def _record_outcome(by: User | None, action: str, deletion: Deletion) -> None:
    """Under the identifier of what was deleted, like the entry of its deletion."""
    record(by, action, Deletion(pk=deletion.subject_id, study_id=deletion.study_id), of=deletion.kind)


def retire_numbers(study: Study, recordings: Iterable[Recording]) -> None:
    study.last_number_gone = max([study.last_number_gone, *(recording.number for recording in recordings)])
    study.save(update_fields=["last_number_gone"])


def note_deletion(thing: Model, study: Study, name: str, by: User, **fields: Any) -> Deletion:
    kind = str(thing._meta.verbose_name)
    record(by, f"{kind.replace(' ', '_')}.deleted", thing)
    expiry = timezone.now() + KEPT_FOR
    return study.deletions.create(
        user=by, kind=kind, subject_id=thing.pk, name=name, expires_at=expiry, **fields
    )


@transaction.atomic
def set_aside(thing: Any, *, name: str, by: User, **fields: Any) -> Deletion:
    """Delete a row that has a study, and all that goes with it, and keep them for an undo."""
    lock_study(thing.study)
    if not type(thing).objects.filter(pk=thing.pk).exists():
        raise BadInput(f"{name} has been deleted already.")
    deletion = note_deletion(thing, thing.study, name, by, **fields)
    deletion.rows = take_out(thing)
    deletion.save(update_fields=["rows"])
    return deletion


def catch_up_deletions(study: Study) -> None:
    for deletion in study.deletions.iterator(chunk_size=1):
        if (kept := caught_up(deletion.rows)) != deletion.rows:
            study.deletions.filter(pk=deletion.pk).update(rows=kept)


def _bring_back(deletion: Deletion) -> None:
    rows = caught_up(deletion.rows)
    if str(deletion.subject_id) not in {row["pk"] for row in rows}:
        raise BadInput(f"{deletion.name} cannot come back, because what it belonged to has gone.")
    try:
        put_back(rows)
    except IntegrityError:
        raise BadInput(f"{deletion.name} cannot come back, because another has taken its place.") from None
    queue_for_participant(deletion.study, deletion.participant_id)
    queue_planning(deletion.study)
    queue_agreement(deletion.study)
    outdate_bias(deletion.study)


def _reopen(study: Study) -> None:
    has_a_role = Q(*(Q(**{f"is_{role}": True}) for role in ROLES), _connector=Q.OR)
    study.members.filter(has_a_role).update(left_at=None)
    study.is_deleted = False
    study.save(update_fields=["is_deleted"])


def _lock_unexpired(deletion: Deletion) -> None:
    lock_study(deletion.study)
    if not Deletion.objects.filter(pk=deletion.pk, expires_at__gt=timezone.now()).exists():
        raise BadInput(f"{deletion.name} has been brought back or deleted for good meanwhile.")
    deletion.refresh_from_db(fields=["rows"])


@transaction.atomic
def undo_deletion(deletion: Deletion, *, by: User) -> None:
    _lock_unexpired(deletion)
    if deletion.kind == Deletion.STUDY:
        _reopen(deletion.study)
    else:
        _bring_back(deletion)
    _record_outcome(by, "deletion.undone", deletion)
    deletion.delete()


@transaction.atomic
def expire_now(deletion: Deletion, *, by: User) -> None:
    """The next sweep purges it."""
    _lock_unexpired(deletion)
    Deletion.objects.filter(pk=deletion.pk).update(expires_at=timezone.now())
    _record_outcome(by, "deletion.made_final", deletion)


def purge_study(study: Study) -> None:
    """In short transactions, so that people in other studies can go on saving. The study's row goes last."""
    remove(study.folder)
    study.releases.all().delete()
    while batch := list(study.recordings.values_list("pk", flat=True)[:PURGED_AT_ONCE]):
        Recording.objects.filter(pk__in=batch).delete()
    study.delete()


def purge_expired() -> None:
    """Files go before the row that names them, so the next purge finishes one that was cut short."""
    for deletion in Deletion.objects.filter(expires_at__lte=timezone.now()).defer("rows").reverse():
        with transaction.atomic():
            if not (study := Study.objects.filter(pk=deletion.study_id).first()):
                continue
            lock_study(study)
            # An undo may have begun in time, or the same file may have been added again.
            if not study.deletions.filter(pk=deletion.pk).exists():
                continue
            if deletion.kind != Deletion.STUDY:
                if deletion.sha256:
                    remove(study.folder / deletion.sha256)
                if deletion.kind == Deletion.TUNING:
                    remove(Tuning(pk=deletion.subject_id, study=study).folder)
                _record_outcome(None, "deletion.purged", deletion)
                deletion.delete()
                forget_unused_participants(study)
                continue
        purge_study(study)
        _record_outcome(None, "deletion.purged", deletion)
