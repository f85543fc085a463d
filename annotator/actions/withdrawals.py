"""Withdrawing a participant, and seeing it through after a crash or a restore."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotator.actions import erasure, ledger
from annotator.actions.audit import record
from annotator.actions.deletions import purge_expired
from annotator.actions.locks import lock_recordings, lock_study
from annotator.core.errors import BadInput
from annotator.models import Job, Member, Participant, Withdrawal
from annotator.reports.withdrawals import Traces

# A worker that was told to stop may write one more file first.
WORKERS_STOP_WITHIN = timedelta(minutes=2)
TRY_AGAIN_AFTER = timedelta(minutes=5)


def _locked_traces(withdrawal: Withdrawal) -> Traces:
    lock_study(withdrawal.study)
    traces = Traces(withdrawal)
    lock_recordings([recording.pk for recording in traces.recordings])
    return traces


def _erase(traces: Traces) -> None:
    withdrawal = traces.withdrawal
    had_workers = traces.study.jobs.filter(state=Job.State.RUNNING).exists()
    withdrawal.due_at = timezone.now() + WORKERS_STOP_WITHIN * had_workers
    withdrawal.save()
    erasure.erase_rows(traces)
    withdrawal.save()


def withdraw_participant(participant: Participant, *, by: Member) -> Withdrawal:
    """Rows and files are gone when this returns. `finish_erasures` then clears the database's free pages."""
    study = participant.study
    withdrawal = Withdrawal(study=study, participant_id=participant.pk, member_id=by.pk)
    with transaction.atomic():
        traces = _locked_traces(withdrawal)
        if traces.participant is None:
            raise BadInput("This participant has been withdrawn already.")
        if study.jobs.filter(kind__in=[Job.Kind.IMPORT, Job.Kind.DEMO], state__in=Job.UNDER_WAY).exists():
            raise BadInput(
                "An import is under way and may bring more of their files. Try again once it ends."
            )
        withdrawal.recordings = sorted(traces.recording_ids)
        withdrawal.fingerprints = sorted(map(withdrawal.fingerprint, traces.checksums))
        withdrawal.erased, withdrawal.downloads = traces.counts(), traces.downloads()
        ledger.enter(withdrawal)
        _erase(traces)
        record(by.user, "participant.withdrawn", withdrawal)
    erasure.erase_files(withdrawal)
    return withdrawal


@transaction.atomic
def admit_files(withdrawal: Withdrawal, *, by: Member) -> None:
    """Let the same files be added again, after new consent or a mistake. No work comes back."""
    Withdrawal.objects.filter(pk=withdrawal.pk).update(admits_files=True)
    record(by.user, "withdrawal.files_admitted", withdrawal)


@transaction.atomic
def _apply(entry: Withdrawal) -> bool:
    lock_study(entry.study)
    stored = Withdrawal.objects.filter(pk=entry.pk).first()
    traces = _locked_traces(stored or entry)
    found = bool(traces.participant or traces.recordings or traces.deletions or traces.ingests)
    if found:
        _erase(traces)
    elif not stored:
        entry.due_at = None
        entry.save()
    if found or not stored:
        record(None, "withdrawal.applied", entry)
    return found


def _finish(withdrawals: list[Withdrawal]) -> None:
    if not withdrawals:
        return
    rows = Withdrawal.objects.filter(pk__in=[one.pk for one in withdrawals])
    # First, so that a failure is not met with another rewrite of the database at every sweep.
    rows.update(due_at=timezone.now() + TRY_AGAIN_AFTER)
    for withdrawal in withdrawals:
        erasure.erase_files(withdrawal)
        erasure.forget_figures(withdrawal.study)
    if erasure.erase_remains():
        rows.update(due_at=None)


def apply_withdrawals_again() -> int:
    """After a restore, outside any transaction. Returns how many participants had to be erased again."""
    stored = list(Withdrawal.objects.all())
    for withdrawal in stored:
        ledger.enter(withdrawal)
    erased = sum(_apply(entry) for entry in [*stored, *ledger.missing_from_database()])
    for withdrawal in Withdrawal.objects.filter(due_at=None):
        erasure.erase_files(withdrawal)
    _finish(list(Withdrawal.objects.exclude(due_at=None)))
    return erased


def finish_erasures() -> None:
    """For the sweeper: complete withdrawals, whatever cut them short, and purge expired deletions."""
    for entry in ledger.missing_from_database():
        _apply(entry)
    _finish(list(Withdrawal.objects.filter(due_at__lte=timezone.now())))
    purge_expired()
