"""The list of studies, a new study, and a study's overview."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.access import scope
from annotator.access.deletions import undoable
from annotator.actions.key_frames import pre_label_again
from annotator.actions.studies import create_study
from annotator.models import AgreementReport, Member
from annotator.pages.forms import posted
from annotator.reports import setup
from annotator.reports.engines import catalog_engines
from annotator.reports.progress import job_list, progress_of
from annotator.vision.engines import catalog


def engine_choices() -> list[tuple[str, str]]:
    return [
        (engine.key, engine.title if engine.is_installed else f"{engine.title} (weights not in place)")
        for engine in catalog_engines()
    ]


class StudyForm(forms.Form):
    name = forms.CharField(
        max_length=120,
        label="Name of the study",
        help_text="Clinicians and annotators see it too.",
        widget=forms.TextInput({"autofocus": True}),
    )
    engine = forms.ChoiceField(choices=engine_choices, label="Engine for pre-labels", required=False)


def home(request: HttpRequest) -> HttpResponse:
    members = list(scope.memberships(request.user).order_by("study__synthetic", "-study__created_at"))
    may_create = scope.signed_in(request.user).creates_studies
    if len(members) == 1 and "all" not in request.GET and not may_create:
        return redirect("overview", members[0].study_id)
    steps = [(member, setup.next_step(member) if member.is_admin else None) for member in members]
    context = {"steps": steps, "has_deleted": undoable(request.user).exists()}
    context["only_the_demo"] = may_create and {member.study.synthetic for member in members} == {True}
    return render(request, "study/list.html", context)


def new_study(request: HttpRequest) -> HttpResponse:
    user = scope.signed_in(request.user)
    if not user.creates_studies:
        raise Http404
    choice = catalog.best_at_hand()
    form = StudyForm(posted(request), initial={"engine": choice.name})
    form.fields["engine"].help_text = choice.reason
    if form.is_valid():
        study = create_study(
            form.cleaned_data["name"], engine=form.cleaned_data["engine"] or choice.name, by=user
        )
        return redirect("recordings", study.pk)
    hint = "" if choice.name == "fan" else catalog.supply_hint("fan")
    return render(request, "study/new.html", {"form": form, "hint": hint})


def _status(admin: Member) -> dict[str, Any]:
    study = admin.study
    return {
        "member": admin,
        "step": setup.next_step(admin),
        "trouble": setup.engine_trouble(study),
        "jobs": job_list(study),
        "progress": progress_of(study.assignments.all()),
        "report": AgreementReport.objects.filter(viewer=admin).first(),
    }


def overview(request: HttpRequest, study_id: UUID) -> HttpResponse:
    member = scope.as_member(request.user, study_id)
    if not member.is_admin:
        return redirect("work-list", study_id)
    demo_members = scope.managed_members(request.user).filter(study=member.study, user__is_demo=True)
    context = {"tab": "overview", "demo_members": demo_members, **_status(member)}
    return render(request, "study/overview.html", context)


def status(request: HttpRequest, study_id: UUID) -> HttpResponse:
    return render(request, "study/status.html", _status(scope.as_admin(request.user, study_id)))


@require_POST
def pre_label(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    pre_label_again(admin.study, by=admin.user)
    return redirect("overview", study_id)
