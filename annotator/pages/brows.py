"""The Eyebrows tab: how suggestions are made, refitting, and each recording's files."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from annotator.access import scope
from annotator.access.blinding import marked_blind
from annotator.actions import brow_method
from annotator.actions.brow_imports import note_download, use_own_track
from annotator.core.brows.detector import METHODS
from annotator.formats.interval_files import SUFFIXES, interval_text
from annotator.models import BrowMethod, Job, Member, Recording
from annotator.pages.filters import recording_filters
from annotator.pages.forms import cleaned, page_of_rows, posted
from annotator.reports.brows import gain_rows, interval_sets, listed_videos

FORMAT_NAMES = {"eaf": "ELAN", "textgrid": "Praat", "csv": "CSV"}
WEIGHT_BUTTONS = {
    "adopt": (brow_method.adopt_proposal, "The new weights are in use. Opened work keeps its suggestions."),
    "discard": (brow_method.discard_proposal, "The new weights are discarded."),
    "restore": (brow_method.restore_built_in_weights, "The built-in weights are in use again."),
}


class MethodForm(forms.Form):
    method = forms.ChoiceField(choices=list(METHODS.items()))


def _act(request: HttpRequest, admin: Member) -> None:
    if data := posted(request, "choose"):
        brow_method.choose_method(admin.study, cleaned(MethodForm(data))["method"], by=admin.user)
        messages.success(request, "The method is saved. Opened work keeps its suggestions.")
    elif posted(request, "refit"):
        brow_method.request_refit(admin)
    for button, (action, outcome) in WEIGHT_BUTTONS.items():
        if posted(request, button):
            action(admin.study, by=admin.user)
            messages.success(request, outcome)


def eyebrows(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    if request.method == "POST":
        _act(request, admin)
        return redirect("eyebrows", study_id)
    # Jobs are read first, so that one that ends in between cannot leave the page without its result.
    refit = admin.study.jobs.filter(kind=Job.Kind.BROW_REFIT).last()
    suggesting = admin.study.jobs.filter(kind=Job.Kind.BROWS, state__in=Job.UNDER_WAY).exists()
    setting = BrowMethod.of(admin.study)
    filters = recording_filters(request, admin.study, admin.study.tasks.all())
    context = {
        "member": admin,
        "tab": "eyebrows",
        "setting": setting,
        "methods": METHODS,
        "refit": refit,
        "refitting": refit and refit.state in Job.UNDER_WAY,
        "gains": setting.proposal and gain_rows(setting.proposal),
        "suggesting": suggesting,
        "filters": filters,
        "page": page_of_rows(request, listed_videos(admin).filter(filters.condition())),
    }
    return render(request, "brows/study.html", context)


def managed_video(request: HttpRequest, recording_id: UUID) -> tuple[Member, Recording]:
    return scope.as_admin_of_recording(request.user, recording_id, is_photo=False)


@ensure_csrf_cookie
def recording_files(request: HttpRequest, recording_id: UUID) -> HttpResponse:
    admin, recording = managed_video(request, recording_id)
    if posted(request, "own_track"):
        use_own_track(recording, by=admin.user)
        return redirect("recording-eyebrows", recording_id)
    jobs = admin.study.jobs.filter(kind=Job.Kind.BROWS, state__in=Job.UNDER_WAY)
    own_jobs = Q(recording=recording) | Q(details__participant=str(recording.participant_id))
    context = {
        "member": admin,
        "tab": "eyebrows",
        "suggesting": jobs.filter(own_jobs).exists(),
        "recording": listed_videos(admin).get(pk=recording.pk),
        "blind": marked_blind(admin).filter(recording=recording).exists(),
        "sets": interval_sets(admin, recording),
        "formats": FORMAT_NAMES,
    }
    return render(request, "brows/recording.html", context)


@require_safe
def download(request: HttpRequest, recording_id: UUID, name: str, extension: str) -> HttpResponse:
    admin, recording = managed_video(request, recording_id)
    chosen = interval_sets(admin, recording).get(name)
    if chosen is None or extension not in SUFFIXES:
        raise Http404
    note_download(admin, recording, shows_an_answer=chosen.is_answer)
    text = interval_text(
        extension, recording.sided(chosen.intervals), recording.files.times_s(), recording.file_name
    )
    file_name = f"{'synthetic-' * admin.study.synthetic}{recording.code}-{name}{SUFFIXES[extension]}"
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return HttpResponse(text.encode(), content_type="application/octet-stream", headers=headers)
