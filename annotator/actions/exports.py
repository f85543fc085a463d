"""Making the study's zip as a job."""

from functools import partial

from django.db import transaction

from annotator.access.blinding import visible_answers
from annotator.actions.answers import mark_informed
from annotator.actions.audit import record
from annotator.actions.jobs import Progress, queue_job
from annotator.core.errors import BadInput
from annotator.models import Export, Job, Member


@transaction.atomic
def request_export(admin: Member) -> None:
    if not visible_answers(admin).exists():
        raise BadInput("There is nothing to export yet: no submitted work that you may see.")
    record(admin.user, "export.requested", admin.study)
    queue_job(Job.Kind.EXPORT, admin.study, owner=str(admin.pk))


def build_export(admin: Member, progress: Progress) -> None:
    """The new zip replaces this admin's earlier one."""
    from annotator.reports.gold_set import write_gold_set

    export = Export(owner=admin)
    export.path.parent.mkdir(parents=True, exist_ok=True)
    export.counts = write_gold_set(admin.study, visible_answers(admin), export.path, progress)
    export.size_bytes = export.path.stat().st_size
    with transaction.atomic():
        for earlier in admin.exports.all():
            transaction.on_commit(partial(earlier.path.unlink, missing_ok=True))
            earlier.delete()
        export.save()


@transaction.atomic
def note_download(export: Export) -> None:
    mark_informed(export.owner)
    record(export.owner.user, "export.downloaded", export.owner.study, export=str(export.pk))
