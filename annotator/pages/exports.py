"""Making and downloading the study's zip."""

from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.access import scope
from annotator.actions.exports import note_download, request_export
from annotator.models import Job


def export(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    if request.method == "POST":
        request_export(admin)
        return redirect("export", study_id)
    job = admin.study.jobs.filter(kind=Job.Kind.EXPORT, details__owner=str(admin.pk)).last()
    latest = admin.exports.first()
    newer_work = (
        admin.study.assignments.filter(submission__created_at__gt=latest.created_at) if latest else None
    )
    context = {
        "member": admin,
        "tab": "export",
        "job": job,
        "under_way": job and job.state in Job.UNDER_WAY,
        "export": latest,
        "is_stale": newer_work is not None and newer_work.exists(),
    }
    return render(request, "export/export.html", context)


def download(request: HttpRequest, export_id: UUID) -> FileResponse:
    from annotator.reports.gold_set import zip_name

    chosen = get_object_or_404(scope.own_exports(request.user), pk=export_id)
    note_download(chosen)
    response = FileResponse(chosen.path.open("rb"), as_attachment=True, filename=zip_name(chosen.owner.study))
    response.block_size = 1024**2
    return response
