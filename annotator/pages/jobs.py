"""What an admin can do about a job that failed."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotator.access import scope
from annotator.actions.jobs import retry_job
from annotator.actions.recordings import dismiss_job
from annotator.pages.forms import news_for_the_page, ticked


@require_POST
def retry(request: HttpRequest, job_id: UUID) -> HttpResponse:
    retry_job(
        get_object_or_404(scope.managed_jobs(request.user), pk=job_id), by=scope.signed_in(request.user)
    )
    return news_for_the_page()


@require_POST
def dismiss(request: HttpRequest, job_id: UUID) -> HttpResponse:
    dismiss_job(
        get_object_or_404(scope.managed_jobs(request.user), pk=job_id), by=scope.signed_in(request.user)
    )
    return news_for_the_page()


@require_POST
def change_all(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    act = retry_job if "retry" in request.POST else dismiss_job
    for job in ticked(request, admin.study.jobs.all()):
        act(job, by=admin.user)
    return news_for_the_page()
