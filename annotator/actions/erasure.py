"""The steps of a withdrawal: rows, files, and what the database keeps of deleted rows."""

import time

from django.apps import apps
from django.conf import settings
from django.db import OperationalError, connection
from django.db.models import Q

from annotator.actions.agreement import queue_agreement
from annotator.actions.corrections import queue_learning
from annotator.actions.deletions import catch_up_deletions, retire_numbers
from annotator.actions.filing import forget_unused_participants
from annotator.actions.jobs import queue_job, queue_planning
from annotator.actions.leftovers import remove
from annotator.actions.scratch import remove_abandoned_scratch
from annotator.core.room import check_room
from annotator.formats.data_folders import EARLIER_DATABASES
from annotator.models import (
    AgreementReport,
    AuditEvent,
    BrowMethod,
    Export,
    Import,
    Job,
    Learning,
    Study,
    Upload,
    Withdrawal,
)
from annotator.models.releases import exports_folder
from annotator.reports.withdrawals import Traces

# They read the whole study, so one that is running may hold the participant in its memory.
STARTED_AGAIN = (
    *(Job.Kind.AGREEMENT, Job.Kind.BIAS, Job.Kind.BROW_REFIT, Job.Kind.LEARN),
    *(Job.Kind.PLAN, Job.Kind.RELEASE, Job.Kind.REVIEW),
)

OLDER_TRANSACTIONS_WAIT_S = 30
# A writer counts in any database of the server, and a reader only in this one.
NOTHING_OLDER_IS_OPEN = """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) > %(now)s::xid8 AND NOT EXISTS (
        SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND age(backend_xmin) >= age(%(now)s::xid8::xid)
    )"""


def _stop_jobs(traces: Traces) -> None:
    """A worker stops when it next reports progress, and what it would still commit is checked under lock."""
    study = traces.study
    theirs = [job.pk for job in (*traces.ingests, *traces.mentioning_jobs())]
    learning = Q(tuning__participants=traces.withdrawal.participant_id, state__in=Job.UNDER_WAY)
    importing = Q(kind__in=[Job.Kind.IMPORT_CHECK, Job.Kind.IMPORT])
    study.jobs.filter(Q(pk__in=theirs) | learning | importing).delete()
    running = study.jobs.filter(state=Job.State.RUNNING)
    running.filter(kind__in=STARTED_AGAIN).update(state=Job.State.QUEUED)
    # A zip is named after its job, and the worker that is stopping must not write over the new one.
    for job in running.filter(kind=Job.Kind.EXPORT):
        job.delete()
        queue_job(Job.Kind.EXPORT, study, **job.details)


def _mark_models(traces: Traces) -> None:
    traces.withdrawal.marked_models += traces.model_names()
    for rows in traces.learned:
        rows.update(saw_withdrawn=True)
    for setting in BrowMethod.objects.filter(study=traces.study):
        setting.saw_withdrawn |= not traces.recording_ids.isdisjoint(setting.fitted_on)
        if setting.proposal and traces.recording_ids.intersection(setting.proposal["recordings"]):
            setting.proposal = None
        setting.save()


def _block_releases(traces: Traces) -> None:
    """Their counts and figures go too: beside a reissue's, they would describe the participant."""
    traces.withdrawal.releases.add(*traces.releases)
    traces.exports.delete()
    for release in traces.releases:
        release.is_blocked, release.tally, release.facts["agreement"] = True, {}, None
        release.save()
    traces.released.delete()


def forget_figures(study: Study) -> None:
    AgreementReport.objects.filter(viewer__study=study).delete()
    study.bias_reports.all().delete()
    queue_agreement(study)


def erase_rows(traces: Traces) -> None:
    """The caller holds the study's lock and its recordings', and saves the withdrawal."""
    study, withdrawal = traces.study, traces.withdrawal
    # A restored database can hold more of their files than the ledger knows.
    withdrawal.fingerprints = sorted(
        {*withdrawal.fingerprints, *map(withdrawal.fingerprint, traces.checksums)}
    )
    _stop_jobs(traces)
    _mark_models(traces)
    _block_releases(traces)
    for rows in traces.unfinished:
        rows.delete()
    retire_numbers(study, traces.recordings)
    study.deletions.filter(pk__in=[one.pk for one in traces.deletions]).delete()
    study.recordings.filter(pk__in=[one.pk for one in traces.recordings]).delete()
    study.participants.filter(pk=withdrawal.participant_id).delete()
    forget_unused_participants(study)
    catch_up_deletions(study)
    forget_figures(study)
    queue_planning(study)
    if Learning.objects.filter(study=study).exists():
        queue_learning(study)


def erase_files(withdrawal: Withdrawal) -> None:
    """Only what no row names. Files are listed before rows are read, since a row comes before its file."""
    study = withdrawal.study
    if folders := [folder for folder in study.folder.glob("*") if withdrawal.covers(folder.name)]:
        unread = study.jobs.filter(kind=Job.Kind.INGEST).exclude(state=Job.State.DONE)
        added_again = {
            *study.recordings.values_list("sha256", flat=True),
            *study.deletions.values_list("sha256", flat=True),
            *(job.details["sha256"] for job in unread),
        }
        for folder in folders:
            if folder.name not in added_again:
                remove(folder)
    incoming = settings.FILE_UPLOAD_TEMP_DIR
    files = [*exports_folder(study).glob("*.zip*"), *incoming.glob("*.part"), *incoming.glob("*.import")]
    owners = (Job.objects.filter(state__in=Job.UNDER_WAY), Export.objects, Upload.objects, Import.objects)
    wanted = {str(pk) for rows in owners for pk in rows.values_list("pk", flat=True)}
    for path in files:
        if path.name.partition(".")[0] not in wanted:
            remove(path)
    remove_abandoned_scratch()


def _rewrite_sqlite() -> bool:
    database = connection.settings_dict["NAME"]
    check_room(database.parent, 2 * database.stat().st_size)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        # A checkpoint that waits for a reader, such as a backup, makes everyone who saves wait too.
        [patience_ms] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 2000")
        try:
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience_ms}")
    return not is_busy


def _older_transactions_end() -> bool:
    """A rewrite copies deleted rows for as long as a transaction from before their deletion is open."""
    deadline = time.monotonic() + OLDER_TRANSACTIONS_WAIT_S
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_current_xact_id()::text")
        [now] = cursor.fetchone()
        while time.monotonic() < deadline:
            cursor.execute(NOTHING_OLDER_IS_OPEN, {"now": now})
            if cursor.fetchone()[0]:
                return True
            time.sleep(0.05)
    return False


def _rewrite_postgresql() -> bool:
    if not _older_transactions_end():
        return False
    models = apps.get_app_config("annotator").get_models(include_auto_created=True)
    tables = [connection.ops.quote_name(one._meta.db_table) for one in models if one is not AuditEvent]
    with connection.cursor() as cursor:
        # Waiting for a table that a backup is reading would make everyone else wait behind it.
        cursor.execute("SET lock_timeout = '500ms'")
        try:
            cursor.execute(f"VACUUM (FULL, ANALYZE) {', '.join(tables)}")
        except OperationalError:
            return False
        finally:
            cursor.execute("RESET lock_timeout")
    return True


def erase_remains() -> bool:
    """Deleted rows linger in free pages, SQLite's log and old copies. False if a reader is in the way."""
    remove(settings.DATA_DIR / EARLIER_DATABASES)
    return _rewrite_sqlite() if connection.vendor == "sqlite" else _rewrite_postgresql()
