"""A study's recordings: adding them, saying who is in them, and picking their key frames."""

from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Count, Max, Min, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from annotator.access import scope
from annotator.actions.bulk import delete_recordings, file_recordings
from annotator.actions.filing import check_filing, file_as_different_people, file_recording
from annotator.actions.motion import accept_all_waiting
from annotator.actions.recordings import delete_recording
from annotator.core.errors import BadInput
from annotator.core.file_names import Filing
from annotator.models import Job, KeyFrame, Member, Motion, Recording, Task
from annotator.pages.filters import Filter, Filters, recording_filters
from annotator.pages.forms import cleaned, news_for_the_page, page_of_rows, ticked
from annotator.reports.participants import group_names
from annotator.reports.progress import job_list
from annotator.reports.recording import describe_recording
from annotator.reports.setup import next_step, unfiled_count, waiting_for_review


class FilingForm(forms.Form):
    participant = forms.CharField(max_length=40, required=False)
    visit = forms.CharField(max_length=40, required=False)
    task = forms.CharField(max_length=20, required=False)


class NewsForm(forms.Form):
    after = forms.IntegerField(min_value=0, max_value=2**31 - 1, required=False)


def _key_frame_count(*, proposed: bool) -> Coalesce:
    """Counted for the rows on show. A join would group all the study's key frames first."""
    own = KeyFrame.objects.filter(recording=OuterRef("pk"), proposed=proposed).values("recording")
    return Coalesce(Subquery(own.annotate(count=Count("pk")).values("count")), 0)


def _rows(admin: Member) -> QuerySet[Recording]:
    recordings = scope.managed_recordings(admin.user).filter(study=admin.study)
    counted = recordings.annotate(
        key_frame_count=_key_frame_count(proposed=False),
        proposed_count=_key_frame_count(proposed=True),
    )
    return counted.prefetch_related(
        Prefetch("motion", Motion.objects.defer("curve", "repetitions"))
    ).order_by("-number")


def _context(admin: Member) -> dict[str, Any]:
    study = admin.study
    waiting = list(waiting_for_review(study).values_list("pk", flat=True))
    return {
        "member": admin,
        "tasks": list(study.tasks.all()),
        "newest": study.recordings.aggregate(newest=Max("number"))["newest"] or 0,
        "jobs": job_list(study),
        "unfiled": unfiled_count(study),
        "waiting": waiting,
        "step": next_step(admin),
    }


def _filters(request: HttpRequest, admin: Member, tasks: list[Task]) -> Filters:
    needs = {
        "participant": ("A participant", Q(participant=None)),
        "task": ("A task", Q(task=None)),
        "check": ("A check", Q(motion__confirmed=False) & ~Q(motion__doubts=[])),
    }
    return recording_filters(request, admin.study, tasks, needs=Filter("Needs", needs))


def recording_list(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    context = _context(admin)
    rows = _rows(admin).filter(number__lte=context["newest"])
    filters = _filters(request, admin, context["tasks"])
    context |= {
        "tab": "recordings",
        "page": page_of_rows(request, rows.filter(filters.condition())),
        "filters": filters,
        "codes": admin.study.participants.values_list("code", flat=True),
        "groups": group_names(admin.study),
    }
    return render(request, "recordings/list.html", context)


def news(request: HttpRequest, study_id: UUID) -> HttpResponse:
    """Jobs, and rows for what has arrived. Other rows are left alone: someone may be typing in them."""
    admin = scope.as_admin(request.user, study_id)
    context = _context(admin)
    after = cleaned(NewsForm(request.GET))["after"]
    # A row is drawn once, so it waits a moment for its checks and proposals.
    unfinished = admin.study.jobs.filter(
        kind=Job.Kind.MOTION, state__in=Job.UNDER_WAY, recording__motion=None
    )
    if first := unfinished.aggregate(first=Min("recording__number"))["first"]:
        context["newest"] = first - 1
    # It never goes back, or a row that is deleted and then brought back would arrive a second time.
    context["newest"] = max(after or 0, context["newest"])
    context["arrived"] = _rows(admin).filter(number__gt=after or 0, number__lte=context["newest"])
    return render(request, "recordings/news.html", context)


@require_POST
def file(request: HttpRequest, recording_id: UUID) -> HttpResponse:
    recording = scope.managed_recording(request.user, recording_id)
    filing = Filing(**cleaned(FilingForm(request.POST)))
    check_filing(recording.study, filing)
    file_recording(recording, filing, by=scope.signed_in(request.user))
    return news_for_the_page()


@require_POST
def different_people(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    file_as_different_people(admin.study, by=admin.user)
    return redirect("recordings", study_id)


@require_POST
def accept_waiting(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    accept_all_waiting(admin.study, by=admin.user)
    return redirect("recordings", study_id)


@require_POST
def delete(request: HttpRequest, recording_id: UUID) -> HttpResponse:
    recording = scope.managed_recording(request.user, recording_id)
    deletion = delete_recording(recording, by=scope.signed_in(request.user))
    return trigger_client_event(render(request, "custody/deleted_row.html", {"deletion": deletion}), "news")


@require_POST
def change_ticked(request: HttpRequest, study_id: UUID) -> HttpResponse:
    """Answers with those rows alone. Reloading the page would cut off the uploads that it is sending."""
    admin = scope.as_admin(request.user, study_id)
    chosen = list(ticked(request, scope.managed_recordings(admin.user).filter(study=admin.study)))
    context: dict[str, Any] = {"tasks": list(admin.study.tasks.all())}
    if "delete" in request.POST:
        context["deletions"] = delete_recordings(chosen, by=admin.user)
    else:
        filing = Filing(**cleaned(FilingForm(request.POST)))
        if filing == Filing():
            raise BadInput("Give a participant, visit or task for the ticked recordings.")
        file_recordings(chosen, filing, by=admin.user)
        context["changed"] = _rows(admin).filter(pk__in=[recording.pk for recording in chosen])
    return trigger_client_event(render(request, "recordings/changed.html", context), "news")


def recording_row(request: HttpRequest, admin: Member, recording_id: UUID) -> HttpResponse:
    context = {"recording": _rows(admin).get(pk=recording_id), "tasks": admin.study.tasks.all()}
    return trigger_client_event(render(request, "recordings/row.html", context), "news")


@ensure_csrf_cookie
def key_frames(request: HttpRequest, recording_id: UUID) -> HttpResponse:
    recording = scope.managed_recording(request.user, recording_id)
    others = recording.study.recordings.values_list("pk", flat=True)
    previous, following = (
        others.filter(number__lt=recording.number).last(),
        others.filter(number__gt=recording.number).first(),
    )
    unsure = waiting_for_review(recording.study).exclude(pk=recording.pk).values_list("pk", flat=True)
    next_unsure = unsure.filter(number__gt=recording.number).first() or unsure.first()
    context = {
        "unsure_url": next_unsure and reverse("recording", args=[next_unsure]),
        "recording": describe_recording(recording),
        "study": recording.study,
        "list_url": reverse("recordings", args=[recording.study_id]),
        "previous_url": previous and reverse("recording", args=[previous]),
        "next_url": following and reverse("recording", args=[following]),
    }
    return render(request, "tools/key_frames.html", context)
