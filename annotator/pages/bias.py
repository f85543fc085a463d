"""The bias page: choosing what to score against a release, the report, and its downloads."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotator.access import scope
from annotator.access.releases import check_open, managed_releases, why_closed
from annotator.actions.answers import mark_informed
from annotator.actions.audit import record_view
from annotator.actions.bias import bias_jobs, choose_engines, queue_bias, usual_engines
from annotator.actions.jobs import cancel_job
from annotator.models import BiasReport, Job, Member, PredictionSet, Release
from annotator.pages.deletions import offer_undo
from annotator.pages.downloads import attachment, table_or_chart
from annotator.pages.forms import cleaned
from annotator.pages.uploaded import uploaded_file
from annotator.reports.bias import layout
from annotator.reports.engines import study_engines

IMPORTED = PredictionSet.Origin.IMPORTED


class Chosen(forms.Form):
    id = forms.UUIDField()


class Named(forms.Form):
    name = forms.CharField()


def _release(request: HttpRequest, release_id: UUID) -> tuple[Member, Release]:
    release = get_object_or_404(managed_releases(request.user), pk=release_id)
    return scope.as_admin(request.user, release.study_id), release


def _open_release(request: HttpRequest, release_id: UUID) -> tuple[Member, Release]:
    admin, release = _release(request, release_id)
    check_open(admin, release)
    return admin, release


def _to_page(release: Release) -> HttpResponse:
    return redirect(reverse("bias", args=[release.study_id], query={"release": release.pk}))


def _choices(release: Release) -> dict[str, Any]:
    # Asked first, so that a job that ends in between cannot leave old figures on show for good.
    job = bias_jobs(release).last()
    report, engines = BiasReport.objects.filter(release=release).first(), study_engines(release.study)
    return {
        "job": job,
        "under_way": job and job.state in Job.UNDER_WAY,
        "engines": engines,
        "ticked": usual_engines(release),
        "imported": release.study.prediction_sets.filter(origin=IMPORTED).order_by("created_at"),
        "file_route": "bias-file",
        "file_owner": release.pk,
        **(layout.report_context(report) if report and report.figures else {}),
    }


@require_safe
def bias(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    releases = list(admin.study.releases.defer("facts", "tally").reverse())
    context: dict[str, Any] = {"member": admin, "tab": "bias", "releases": releases}
    if releases:
        release = next((one for one in releases if str(one.pk) == request.GET.get("release")), releases[0])
        closed = why_closed(admin, release)
        context |= {"release": release, "closed": closed} | ({} if closed else _choices(release))
    return render(request, "bias/page.html", context)


@require_safe
def status(request: HttpRequest, release_id: UUID) -> HttpResponse:
    _, release = _release(request, release_id)
    if job := bias_jobs(release).filter(state__in=Job.UNDER_WAY).first():
        return render(request, "bias/progress.html", {"job": job, "release": release})
    return HttpResponseClientRefresh()


@require_POST
def score(request: HttpRequest, release_id: UUID) -> HttpResponse:
    admin, release = _open_release(request, release_id)
    if "stop" in request.POST:
        for job in bias_jobs(release):
            cancel_job(job, by=admin.user)
    else:
        choose_engines(release, request.POST.getlist("engines"), by=admin.user)
        queue_bias(release)
    return _to_page(release)


@require_POST
def predictions(request: HttpRequest, release_id: UUID) -> HttpResponse:
    from annotator.actions.predictions import import_predictions, remove_predictions

    admin, release = _open_release(request, release_id)
    if "id" in request.POST:
        stored = get_object_or_404(
            admin.study.prediction_sets, origin=IMPORTED, pk=cleaned(Chosen(request.POST))["id"]
        )
        offer_undo(request, remove_predictions(stored, by=admin.user))
    else:
        name = cleaned(Named(request.POST))["name"]
        with uploaded_file(request) as file:
            messages.success(request, import_predictions(release, name, file, by=admin.user))
    queue_bias(release)
    return _to_page(release)


def _finished(request: HttpRequest, release_id: UUID) -> tuple[Member, BiasReport]:
    admin, release = _release(request, release_id)
    if why_closed(admin, release):
        raise Http404
    return admin, get_object_or_404(BiasReport, release=release, computed_at__isnull=False)


def _note_faces_seen(admin: Member, report: BiasReport) -> None:
    """The examples show the gold, which may be a colleague's answer."""
    for key_frame in layout.example_frames(report):
        mark_informed(admin, key_frame=key_frame)
        record_view(admin.user, key_frame.recording)


@require_safe
def download(request: HttpRequest, release_id: UUID, name: str, extension: str) -> HttpResponse:
    admin, report = _finished(request, release_id)
    charts = layout.all_charts(report)
    if name in charts and charts[name].shows_faces:
        _note_faces_seen(admin, report)
    return table_or_chart(admin, layout.all_tables(report.figures), charts, name, extension)


@require_safe
def standalone_report(request: HttpRequest, release_id: UUID) -> HttpResponse:
    admin, report = _finished(request, release_id)
    _note_faces_seen(admin, report)
    return attachment(admin, layout.standalone_report(report), "bias-report", "html")
