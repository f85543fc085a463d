"""Exporting a release, or the study as it stands: as an admin's job, or straight to a file."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotator.access.blinding import visible_answers
from annotator.access.releases import bystander, check_open, shareable_now, why_not_downloadable
from annotator.actions.answers import mark_informed
from annotator.actions.audit import record
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.models import Export, Job, Member, Release, Study
from annotator.reports.release.choices import Choices


def export_jobs(admin: Member, release: Release | None) -> QuerySet[Job]:
    jobs = admin.study.jobs.filter(kind=Job.Kind.EXPORT, details__owner=str(admin.pk))
    return jobs.filter(details__release=str(release.pk) if release else "")


@transaction.atomic
def request_export(admin: Member, choices: Choices | None = None, release: Release | None = None) -> None:
    if release:
        check_open(admin, release)
    elif not visible_answers(admin).exists():
        raise BadInput("There is nothing to export yet: no submitted work that you may see.")
    wish = asdict(choices or Choices())
    export_jobs(admin, release).exclude(state=Job.State.RUNNING).delete()
    record(admin.user, "export.requested", release or admin.study, **wish)
    which = str(release.pk) if release else ""
    queue_job(Job.Kind.EXPORT, admin.study, owner=str(admin.pk), release=which, choices=wish)


def _write(
    viewer: Member, release: Release | None, choices: Choices, target: Path, progress: Progress
) -> dict[str, Any]:
    from annotator.reports.release.archive import write_archive
    from annotator.reports.release.live import live_snapshot
    from annotator.reports.release.snapshot import released_snapshot

    if release:
        check_open(viewer, release)
    snapshot = released_snapshot(release) if release else live_snapshot(viewer)
    allowed = shareable_now(viewer.study, release) if choices.sharing else {}
    target.parent.mkdir(parents=True, exist_ok=True)
    return write_archive(snapshot, choices, allowed, target, progress)


def _check_nobody_withdrew(study: Study, withdrawals_before: int, written: Path) -> None:
    lock_study(study)
    if study.withdrawals.count() != withdrawals_before:
        written.unlink(missing_ok=True)
        raise BadInput("A participant was withdrawn while the zip was being made. Make it again.")


def write_export(
    study: Study,
    target: Path,
    choices: Choices,
    *,
    release: Release | None = None,
    progress: Progress = lambda _: None,
) -> dict[str, Any]:
    """For the shell, from which nothing is hidden. Returns what the zip holds and what it left out."""
    withdrawals = study.withdrawals.count()
    summary = _write(bystander(study), release, choices, target, progress)
    with transaction.atomic():
        _check_nobody_withdrew(study, withdrawals, target)
        record(
            None, "export.written", release or study, fingerprint=summary["fingerprint"], **asdict(choices)
        )
    return summary


def build_export(job: Job, progress: Progress) -> None:
    """The new zip replaces this admin's earlier one of the same release."""
    if Export.objects.filter(pk=job.pk).exists():
        return
    study, wish = job.study, job.details
    withdrawals = study.withdrawals.count()
    admin = study.members.get(pk=wish["owner"])
    release = study.releases.get(pk=wish["release"]) if wish["release"] else None
    # Under the job's identifier, so that an attempt finds what a killed one left.
    export = Export(id=job.pk, owner=admin, release=release, choices=wish["choices"])
    for leftover in export.path.parent.glob(f"{job.pk}.*"):
        leftover.unlink(missing_ok=True)
    export.summary = _write(admin, release, Choices(**wish["choices"]), export.path, progress)
    export.size_bytes = export.path.stat().st_size
    with transaction.atomic():
        _check_nobody_withdrew(study, withdrawals, export.path)
        for earlier in admin.exports.filter(release=release):
            transaction.on_commit(partial(earlier.path.unlink, missing_ok=True))
            earlier.delete()
        export.save(force_insert=True)


@transaction.atomic
def note_download(export: Export) -> None:
    if why := why_not_downloadable(export):
        raise BadInput(why)
    owner = export.owner
    mark_informed(owner)
    what = export.release or owner.study
    record(owner.user, "export.downloaded", what, fingerprint=export.summary["fingerprint"], **export.choices)
