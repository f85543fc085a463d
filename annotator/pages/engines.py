"""A study's engine, and what it has learned from corrections."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotator.access import scope
from annotator.actions import corrections as actions
from annotator.actions.key_frames import choose_engine
from annotator.models import Job, Learning, Member
from annotator.pages.forms import cleaned, posted
from annotator.reports import corrections
from annotator.reports.engines import study_engines
from annotator.reports.learning_curve import learning_curve


class EngineForm(forms.Form):
    engine = forms.CharField(max_length=40)


class VersionForm(forms.Form):
    version = forms.IntegerField(min_value=0, max_value=1_000_000)


def _act(request: HttpRequest, admin: Member) -> None:
    study, user = admin.study, admin.user
    if data := posted(request, "choose"):
        engine = choose_engine(study, cleaned(EngineForm(data))["engine"], by=user)
        messages.success(request, f"Work that nobody has opened gets its pre-labels from {engine.title}.")
    elif data := posted(request, "version"):
        number = cleaned(VersionForm(data))["version"]
        actions.use_version(study, number, by=user)
        chosen = f"version {number}" if number else "the engine’s own points"
        messages.success(request, f"Work that nobody has opened now starts from {chosen}.")
    elif posted(request, "resume"):
        actions.resume_adopting(study, by=user)
    elif posted(request, "learn"):
        actions.request_learning(study, by=user)


def _context(admin: Member) -> dict[str, Any]:
    study = admin.study
    engines, learning = study_engines(study), Learning.of(study)
    label, titles = corrections.latest_pre_label(study), {engine.key: engine.title for engine in engines}
    weights = label.weights_sha256 if label else ""
    usable = set(corrections.usable_versions(study.pk, study.engine, weights).values_list("pk", flat=True))
    versions = [
        {"version": one, "engine": titles.get(one.engine, one.engine), "is_usable": one.pk in usable}
        for one in corrections.versions(study.pk)
    ]
    is_current = (learning.engine, learning.weights_sha256) == (study.engine, weights)
    unfinished = study.jobs.filter(kind=Job.Kind.LEARN).exclude(state=Job.State.DONE)
    return {
        "member": admin,
        "tab": "engines",
        "engines": engines,
        "label": label,
        "learning": learning,
        "tried_at": learning.tried_at if is_current else None,
        "figures": learning.figures if is_current else None,
        "curve": learning_curve(learning.figures) if learning.figures else None,
        "faces": corrections.submitted_faces(study, weights),
        "next_step": corrections.next_step(learning, weights),
        "job": unfinished.filter(state__in=Job.UNDER_WAY).last() or unfinished.last(),
        "versions": versions,
        "in_use": corrections.versions(study.pk).filter(pk__in=usable, in_use=True).first(),
    }


def engines(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    if request.method == "POST":
        _act(request, admin)
        return redirect("engines", study_id)
    return render(request, "engines/page.html", _context(admin))


@require_safe
def curve(request: HttpRequest, study_id: UUID) -> HttpResponse:
    study = scope.as_admin(request.user, study_id).study
    if not (figures := Learning.of(study).figures):
        raise Http404
    picture = learning_curve(figures).render("png", synthetic=study.synthetic)
    return HttpResponse(picture, content_type="image/png")
