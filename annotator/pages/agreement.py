"""The agreement page, its downloads, and the overlay of two answers."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_list_or_404, get_object_or_404, render
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotator.access.scope import as_admin
from annotator.access.sending import whole_file_response
from annotator.actions.agreement import agreement_pending, ensure_agreement
from annotator.actions.answers import mark_informed
from annotator.actions.audit import record_view
from annotator.models import AgreementReport, Assignment, Job, Member
from annotator.pages.downloads import attachment, table_or_chart
from annotator.reports.agreement.charts import study_charts
from annotator.reports.agreement.files import standalone_page
from annotator.reports.agreement.layout import report_context, study_tables
from annotator.reports.pictures import still_path


@require_safe
def agreement(request: HttpRequest, study_id: UUID) -> HttpResponse:
    member = as_admin(request.user, study_id)
    # Asked first, so that a job that ends in between cannot leave old figures marked as current.
    pending = agreement_pending(member.study)
    report = ensure_agreement(member)
    last_job = member.study.jobs.filter(kind=Job.Kind.AGREEMENT).last()
    failed = not pending and last_job is not None and last_job.state in (Job.State.FAILED, Job.State.REFUSED)
    context = {
        "member": member,
        "tab": "agreement",
        "report": report,
        "file_route": "agreement-file",
        "file_owner": study_id,
        "pending": pending or (report is None and not failed),
        "failed": failed,
        "members": member.study.members.select_related("user"),
    }
    return render(
        request, "agreement/page.html", context | (report_context(report.figures) if report else {})
    )


@require_safe
def status(request: HttpRequest, study_id: UUID) -> HttpResponse:
    """Polled during a job. Figures that someone is reading are not swapped under their eyes."""
    member = as_admin(request.user, study_id)
    if agreement_pending(member.study):
        return HttpResponse(status=204)
    if "reload" in request.GET:
        return HttpResponseClientRefresh()
    return render(request, "agreement/updated.html", {"member": member})


@require_safe
def download(request: HttpRequest, study_id: UUID, name: str, extension: str) -> HttpResponse:
    member = as_admin(request.user, study_id)
    figures = get_object_or_404(AgreementReport, viewer=member).figures
    return table_or_chart(member, study_tables(figures), study_charts(figures), name, extension)


@require_safe
def standalone_report(request: HttpRequest, study_id: UUID) -> HttpResponse:
    member = as_admin(request.user, study_id)
    report = get_object_or_404(AgreementReport, viewer=member)
    context = report_context(report.figures, embed_charts=True)
    context |= {"member": member, "report": report, "remark": "Raters appear under their codes."}
    page = standalone_page(f"Reliability and agreement: {member.study}", "agreement/body.html", context)
    return attachment(member, page, "agreement-report", "html")


def _answers(member: Member, key_frame_id: UUID) -> list[Assignment]:
    from annotator.reports.agreement.study import counted_answers

    answers = counted_answers(member, Assignment.Kind.LANDMARKS).filter(key_frame=key_frame_id)
    related = answers.select_related(
        "unaided", "member__user", "key_frame", "recording__study", "recording__task"
    )
    rounds = Assignment.Round.values
    return sorted(
        get_list_or_404(related), key=lambda answer: (rounds.index(answer.round), answer.member.number)
    )


@require_safe
def frame(request: HttpRequest, study_id: UUID, key_frame_id: UUID) -> HttpResponse:
    from annotator.reports.agreement.overlay import overlay

    member = as_admin(request.user, study_id)
    answers = _answers(member, key_frame_id)
    mark_informed(member, key_frame=answers[0].key_frame)
    context = {
        "member": member,
        "tab": "agreement",
        "key_frame": answers[0].key_frame,
        "recording": answers[0].recording,
    }
    return render(request, "agreement/frame.html", context | overlay(answers))


@require_safe
def still(request: HttpRequest, study_id: UUID, key_frame_id: UUID) -> HttpResponseBase:
    member = as_admin(request.user, study_id)
    answer = _answers(member, key_frame_id)[0]
    assert answer.key_frame
    still_file = still_path(answer.recording, answer.key_frame.frame_index)
    record_view(member.user, answer.recording)
    return whole_file_response(still_file, "image/png")
