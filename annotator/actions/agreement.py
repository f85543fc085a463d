"""Keeping each admin's agreement figures current."""

from annotator.actions.corrections import queue_learning_if_due
from annotator.actions.jobs import queue_job
from annotator.models import AgreementReport, Job, Member, Study


def queue_agreement(study: Study) -> None:
    if study.assignments.filter(submission__isnull=False).exists():
        queue_job(Job.Kind.AGREEMENT, study)


def agreement_pending(study: Study) -> bool:
    return study.jobs.filter(kind=Job.Kind.AGREEMENT, state__in=Job.UNDER_WAY).exists()


def ensure_agreement(admin: Member) -> AgreementReport | None:
    report = AgreementReport.objects.filter(viewer=admin).first()
    tried = admin.study.jobs.filter(kind=Job.Kind.AGREEMENT).exclude(state=Job.State.DONE).exists()
    if report is None and not tried:
        queue_job(Job.Kind.AGREEMENT, admin.study)
    return report


def refresh_agreement(study: Study) -> None:
    from annotator.reports.agreement import compute_agreement

    # This job follows every submission, so that a save need not count the gold.
    queue_learning_if_due(study)
    for admin in study.members.filter(is_admin=True, left_at=None).select_related("study"):
        AgreementReport.objects.update_or_create(viewer=admin, defaults={"figures": compute_agreement(admin)})
