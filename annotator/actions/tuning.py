"""The life of a fine-tuning: asked for, timed, started, and finished or discarded."""

import shutil

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotator.actions.audit import record
from annotator.actions.deletions import set_aside
from annotator.actions.jobs import cancel_job, queue_job
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.folds import default_epochs, folds_of
from annotator.core.progress import Progress
from annotator.models import Assignment, AuditEvent, Deletion, Job, Study, Tuning, User
from annotator.reports.tuning import examples_of, gold_revisions, groups_of
from annotator.vision.engines import catalog

FEWEST_FACES = 10
ASKED = "tuning.asked_for"


def create_tuning(
    study: Study,
    answers: QuerySet[Assignment],
    base: str,
    protocol: str,
    epochs: int | None,
    *,
    by: User | None,
) -> Tuning:
    """It learns from the gold among `answers` as that stands now."""
    if not catalog.is_installed(base):
        raise catalog.MissingWeights(f"FAN's weights are not in place. {catalog.supply_hint(base)}")
    examples = examples_of(study, gold_revisions(study, answers))
    if len(examples) < FEWEST_FACES:
        raise BadInput(f"Fine-tuning needs {FEWEST_FACES} gold faces, and this study has {len(examples)}.")
    groups = groups_of(examples)
    folds = folds_of(protocol, groups, study.seed)
    with transaction.atomic():
        lock_study(study)
        if study.tunings.filter(is_ready=False, saw_withdrawn=False).exists():
            raise BadInput("Another fine-tuning of this study is not finished. Resume or cancel it first.")
        # Pre-labels name their engine by this number, so that of a deleted one is never used again.
        asked = AuditEvent.objects.filter(study_id=study.pk, action=ASKED).count()
        tuning = study.tunings.create(
            number=max(asked, study.tunings.aggregate(last=Max("number"))["last"] or 0) + 1,
            base=base,
            protocol=protocol,
            epochs=epochs or default_epochs(base, len(examples)),
            revisions=[example.revision_id for example in examples],
            faces=len(examples),
            models_to_train=len(folds),
        )
        tuning.participants.set(study.participants.filter(pk__in=groups))
        record(by, ASKED, tuning, base=base, protocol=protocol, faces=tuning.faces)
    return tuning


@transaction.atomic
def queue_tuning(tuning: Tuning, *, by: User) -> None:
    """Take the next step: time it, start it, or resume it."""
    lock_study(tuning.study)
    tuning.refresh_from_db()
    if tuning.saw_withdrawn:
        raise BadInput("One of its participants has withdrawn. Delete it and start a new one.")
    if tuning.is_ready or (tuning.job and tuning.job.state in Job.UNDER_WAY):
        return
    if tuning.job:
        tuning.job.delete()
        tuning.job = None
    if tuning.estimate_s is not None:
        mark_started(tuning, by=by)
    tuning.job = queue_job(Job.Kind.FINE_TUNE, tuning.study, tuning=str(tuning.pk))
    tuning.save(update_fields=["job"])


@transaction.atomic
def mark_started(tuning: Tuning, *, by: User | None) -> None:
    record(by, "tuning.resumed" if tuning.started_at else "tuning.started", tuning)
    tuning.started_at = tuning.started_at or timezone.now()
    tuning.save(update_fields=["started_at"])


def discard_tuning(tuning: Tuning, *, by: User | None) -> Deletion | None:
    """A finished one is set aside for an undo. Any other is cancelled, and what it has made is erased."""
    with transaction.atomic():
        lock_study(tuning.study)
        if Study.objects.filter(pk=tuning.study_id, engine=tuning.key).exists():
            raise BadInput(f"“{tuning.title}” is the study’s engine. Choose another before you delete it.")
        if tuning.is_ready and by:
            return set_aside(tuning, name=tuning.title, by=by)
        if tuning.job:
            cancel_job(tuning.job, by=by)
            Job.objects.filter(pk=tuning.job.pk).delete()
        record(by, "tuning.deleted", tuning)
        Tuning.objects.filter(pk=tuning.pk).delete()
    _erase_files(tuning)
    return None


def note_download(tuning: Tuning, *, by: User) -> None:
    record(by, "tuning.downloaded", tuning)


def _erase_files(tuning: Tuning) -> None:
    for folder in (tuning.folder, *tuning.feature_folders()):
        shutil.rmtree(folder, ignore_errors=True)


def advance_tuning(tuning: Tuning, progress: Progress) -> None:
    """Time a tuning that has not been started, and else train it to the end."""
    from annotator.actions.tuning_run import Run

    try:
        with Run(tuning, progress) as run:
            run.train() if tuning.started_at else run.estimate()
    except Exception:
        # It may have written a file just after it was cancelled, or after a withdrawal.
        if not Tuning.objects.filter(pk=tuning.pk, saw_withdrawn=False).exists():
            _erase_files(tuning)
        raise


def run_tuning_job(job: Job, progress: Progress) -> None:
    tuning = job.study.tunings.filter(pk=job.details["tuning"], is_ready=False).first()
    if tuning:
        from annotator.vision.training.loop import leave_a_core_free

        leave_a_core_free()
        advance_tuning(tuning, progress)
