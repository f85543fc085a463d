"""Creating, setting up and deleting a study."""

from functools import partial

from django.db import transaction
from django.utils import timezone

from annotator.actions.agreement import queue_agreement
from annotator.actions.audit import record
from annotator.actions.deletions import note_deletion
from annotator.actions.leftovers import remove
from annotator.actions.locks import lock_study
from annotator.actions.people import add_member
from annotator.core import neuroface
from annotator.core.errors import BadInput
from annotator.core.scale import Scale
from annotator.models import Deletion, Job, Study, Task, User
from annotator.reports.setup import scale_is_locked


def unsaved_study(name: str) -> Study:
    return Study(name=name, scale_definition=neuroface.SCALE.to_json(), control_group=neuroface.CONTROL_GROUP)


@transaction.atomic
def create_study(name: str, *, engine: str, by: User, synthetic: bool = False) -> Study:
    """A study on the NeuroFace protocol, with its creator as admin."""
    study = unsaved_study(name)
    study.engine, study.synthetic = engine, synthetic
    study.save(force_insert=True)
    Task.objects.bulk_create(
        Task(study=study, position=position, **task._asdict())
        for position, task in enumerate(neuroface.TASKS)
    )
    record(by, "study.created", study)
    add_member(study, by, ["admin"], by=by)
    return study


@transaction.atomic
def change_study(study: Study, *, name: str, control_group: str, by: User) -> None:
    lock_study(study)
    study.name, study.control_group = name, control_group
    study.save(update_fields=["name", "control_group"])
    record(by, "study.changed", study)
    queue_agreement(study)


@transaction.atomic
def set_scale(study: Study, scale: Scale, *, by: User) -> None:
    lock_study(study)
    if scale_is_locked(study):
        raise BadInput("The scale cannot change, because a clinician has already used it.")
    study.scale_definition = scale.to_json()
    study.save(update_fields=["scale_definition"])
    record(by, "study.scale_set", study)


@transaction.atomic
def add_task(study: Study, *, code: str, name: str, is_speech: bool, by: User) -> Task:
    lock_study(study)
    if study.tasks.filter(code__iexact=code).exists():
        raise BadInput(f"The study already has a task with the code {code}.")
    task = study.tasks.create(code=code.upper(), name=name, is_speech=is_speech, position=study.tasks.count())
    record(by, "task.added", task)
    return task


@transaction.atomic
def delete_study(study: Study, *, by: User) -> Deletion | None:
    """The demo holds nobody's work and goes for good, with its accounts."""
    lock_study(study)
    if study.is_deleted:
        raise BadInput(f"“{study}” has been deleted already.")
    under_way = study.jobs.filter(state__in=Job.UNDER_WAY)
    if under_way.filter(kind__in=[Job.Kind.DEMO, Job.Kind.INGEST, Job.Kind.IMPORT]).exists():
        raise BadInput("Recordings are still being read. Try again when they are done.")
    if under_way.filter(kind=Job.Kind.FINE_TUNE).exists():
        raise BadInput("An engine is being fine-tuned. Cancel that first, or let it finish.")
    if study.synthetic:
        record(by, "study.deleted", study)
        transaction.on_commit(partial(remove, study.folder))
        study.delete()
        User.objects.filter(is_demo=True, memberships=None).delete()
        return None
    study.is_deleted = True
    study.save(update_fields=["is_deleted"])
    study.members.filter(left_at=None).update(left_at=timezone.now())
    study.invitations.filter(used_at=None).delete()
    return note_deletion(study, study, study.name, by)
