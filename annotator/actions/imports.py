"""The Import page's steps: gather files, check them, import them, start afresh."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from django.db import transaction

from annotator.actions.audit import record
from annotator.actions.importing.report import Options
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_study
from annotator.actions.uploads import check_arrived, check_takes_files
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.models import Import, Job, Member, Upload


def _idle_import(admin: Member) -> Import | None:
    lock_study(admin.study)
    current = Import.objects.filter(owner=admin).first()
    if current and current.state == "importing":
        raise BadInput("An import is under way. Wait until it is done.")
    return current


def _forget(current: Import) -> None:
    transaction.on_commit(partial(shutil.rmtree, current.folder, ignore_errors=True))
    job = current.job
    current.delete()
    if job:
        job.delete()


def _queue(current: Import, kind: Job.Kind) -> None:
    """A check that is still running loses its job, and its report is then dropped."""
    if current.job:
        current.job.delete()
    current.job, current.report = queue_job(kind, current.owner.study, id=str(current.pk)), None
    current.save()


@transaction.atomic
def add_files(admin: Member, uploads: Sequence[Upload]) -> None:
    """A file replaces an earlier one of the same name, so that a corrected sheet can be sent again."""
    check_takes_files(admin.study)
    for upload in uploads:
        check_arrived(upload)
    current = _idle_import(admin)
    if current and current.state == "done":
        _forget(current)
        current = None
    current = current or Import.objects.create(owner=admin)
    for upload in uploads:
        place = current.files / upload.name
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            upload.path.replace(place)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            raise BadInput(f"{upload.name} needs a name that is both a file’s and a folder’s.") from None
    Upload.objects.filter(pk__in=[upload.pk for upload in uploads]).delete()
    record(admin.user, "import.files_added", admin.study, count=len(uploads))
    _queue(current, Job.Kind.IMPORT_CHECK)


@transaction.atomic
def submit_import(admin: Member, options: Options, *, write: bool) -> None:
    """Only what has been checked with these very options is imported. Anything else is checked first."""
    current = _idle_import(admin)
    if current is None or current.state == "done":
        return
    is_checked = current.report and not current.report["questions"] and Options(**current.options) == options
    current.options = asdict(options)
    if write and is_checked:
        record(admin.user, "import.requested", admin.study)
    _queue(current, Job.Kind.IMPORT if write and is_checked else Job.Kind.IMPORT_CHECK)


@transaction.atomic
def discard_import(admin: Member) -> None:
    if current := _idle_import(admin):
        record(admin.user, "import.discarded", admin.study)
        _forget(current)


def run_import_job(job: Job, progress: Progress) -> None:
    from annotator.actions.importing.run import run_import

    own = Import.objects.filter(job=job, report__isnull=True)
    if not (current := own.first()):
        return
    scratch = current.folder / "unpacked"
    scratch.mkdir(exist_ok=True)
    report = run_import(
        job.study,
        [current.files],
        scratch,
        Options(**current.options),
        write=job.kind == Job.Kind.IMPORT,
        base=current.files,
        probes=current.probes,
        progress=progress,
    )
    if own.update(report=report, probes={} if report["written"] else current.probes) and report["written"]:
        shutil.rmtree(current.folder)
