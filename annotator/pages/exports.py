"""Making and downloading a zip, of a release or of the study as it stands."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from annotator.access import scope
from annotator.access.releases import why_not_downloadable
from annotator.access.sending import whole_file_response
from annotator.actions.exports import export_jobs, note_download, request_export
from annotator.models import Job, Member, Participant, Release
from annotator.pages.forms import posted
from annotator.reports.release.choices import EXTRAS, Choices, format_titles


class ExportForm(forms.Form):
    use = forms.ChoiceField(
        label="It is for",
        choices=[("own", "The study’s own use"), ("sharing", "Sharing")],
        widget=forms.RadioSelect,
        help_text="A zip for sharing holds only what each participant’s consent allows, and no comments.",
    )
    extras = forms.MultipleChoiceField(
        label="Beside the annotations",
        choices=[
            ("pictures", "Pictures"),
            ("videos", "Videos with sound"),
            ("tracks", "Full-video tracks"),
            ("depth", "Depth and 3D points"),
        ],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="A track is an engine’s points for every frame. It is kept apart from the gold.",
    )
    formats = forms.MultipleChoiceField(
        choices=lambda: format_titles().items(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one format."},
        help_text="Tables of ratings, eyebrow events, participants and splits come with any format.",
    )

    @staticmethod
    def initial_of(choices: Choices) -> dict[str, Any]:
        media = [name for name, value in asdict(choices).items() if value is True]
        return {"use": "sharing" if choices.sharing else "own", "extras": media, "formats": choices.formats}

    def choices(self) -> Choices:
        given = self.cleaned_data
        media = {name: name in given["extras"] for name in EXTRAS}
        return Choices(tuple(given["formats"]), sharing=given["use"] == "sharing", **media)


def export_panel(request: HttpRequest, admin: Member, release: Release | None) -> dict[str, Any] | None:
    """What export/panel.html shows; None once its form has been sent and the job is queued."""
    job, latest = export_jobs(admin, release).last(), admin.exports.filter(release=release).first()
    chosen = Choices(**job.details["choices"]) if job else Choices()
    form = ExportForm(posted(request), initial=ExportForm.initial_of(chosen))
    if form.is_valid():
        request_export(admin, form.choices(), release)
        return None
    panel = {"form": form, "job": job, "under_way": job and job.state in Job.UNDER_WAY}
    if latest is None:
        return panel
    consents = dict(Participant.Consent.choices)
    newer_work = admin.study.assignments.filter(submission__created_at__gt=latest.created_at)
    return panel | {
        "export": latest,
        "made_with": Choices(**latest.choices),
        "left_out": [(who, consents[consent], what) for who, consent, what in latest.summary["left_out"]],
        "blocked": why_not_downloadable(latest),
        "is_stale": release is None and newer_work.exists(),
    }


def export(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    panel = export_panel(request, admin, None)
    if panel is None:
        return redirect("export", study_id)
    releases = list(admin.study.releases.defer("facts").reverse())
    context = {
        "member": admin,
        "tab": "export",
        "releases": releases,
        "can_compare": sum(not release.is_blocked for release in releases) > 1,
        "freezing": admin.study.jobs.filter(kind=Job.Kind.RELEASE).exclude(state=Job.State.DONE).last(),
    }
    return render(request, "export/export.html", context | panel)


def download(request: HttpRequest, export_id: UUID) -> HttpResponseBase:
    chosen = get_object_or_404(scope.own_exports(request.user), pk=export_id)
    note_download(chosen)
    name = Choices(**chosen.choices).zip_name(chosen.owner.study, chosen.release)
    response = whole_file_response(chosen.path, "application/zip")
    response["Content-Disposition"] = str(content_disposition_header(as_attachment=True, filename=name))
    return response
