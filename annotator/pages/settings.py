"""A study's name, tasks, rating scale and dispute rules."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.access import scope
from annotator.actions import studies
from annotator.actions.review_items import set_dispute_rules
from annotator.core import neuroface
from annotator.core.errors import BadInput
from annotator.core.scale import HOUSE_BRACKMANN
from annotator.formats.scale_text import read_scale, scale_text
from annotator.models import DisputeRules, Study
from annotator.models.withdrawals import KEPT_FOR
from annotator.pages.deletions import offer_undo
from annotator.pages.forms import posted
from annotator.pages.withdrawals import Confirmation
from annotator.reports.setup import scale_is_locked

READY_MADE = {"neuroface": neuroface.SCALE, "house-brackmann": HOUSE_BRACKMANN}


class StudyForm(forms.Form):
    name = forms.CharField(max_length=120, label="Name of the study")
    control_group = forms.CharField(
        max_length=40, required=False, help_text="The other groups are compared with it."
    )


class TaskForm(forms.Form):
    code = forms.RegexField(
        r"^[A-Za-z][A-Za-z0-9]*$",
        max_length=20,
        strip=True,
        help_text="One word, as in your file names.",
        error_messages={"invalid": "Use letters and digits only, starting with a letter."},
    )
    name = forms.CharField(max_length=120, label="What the participant does")
    is_speech = forms.BooleanField(required=False, label="It is a speech task")


class ScaleForm(forms.Form):
    name = forms.CharField(max_length=120, label="Name of the scale")
    text = forms.CharField(
        label="Aspects and levels",
        max_length=40_000,
        help_text="Write an aspect's name, then one line for each level: its number and what it means.",
        widget=forms.Textarea({"rows": 20}),
    )

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            try:
                self.scale = read_scale(self.cleaned_data["name"], self.cleaned_data["text"], neuroface.SCALE)
            except BadInput as error:
                self.add_error("text", str(error))
        return self.cleaned_data


class DisputeForm(forms.Form):
    nrmse_pct = forms.FloatField(
        min_value=0, max_value=100, label="Landmarks: more than this nRMSE, in per cent"
    )
    score_gap = forms.IntegerField(
        min_value=1, max_value=100, label="Ratings: scores at least this far apart"
    )
    unmatched_intervals = forms.IntegerField(
        min_value=1, max_value=1000, label="Eyebrows: at least this many unmatched events"
    )


def _holds_recordings(study: Study) -> bool:
    return not study.synthetic and study.recordings.exists()


def study_settings(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    study = admin.study
    scale = READY_MADE.get(request.GET.get("scale", ""), study.scale)
    about = {"name": study.name, "control_group": study.control_group}
    study_form = StudyForm(posted(request, "save_study"), initial=about)
    task_form = TaskForm(posted(request, "add_task"), prefix="task")
    typed = {"name": scale.name, "text": scale_text(scale)}
    scale_form = ScaleForm(posted(request, "save_scale"), prefix="scale", initial=typed)
    dispute_form = DisputeForm(posted(request, "save_disputes"), initial=vars(DisputeRules.of(study)))
    if study_form.is_valid():
        studies.change_study(study, **study_form.cleaned_data, by=admin.user)
    elif task_form.is_valid():
        studies.add_task(study, **task_form.cleaned_data, by=admin.user)
    elif scale_form.is_valid():
        studies.set_scale(study, scale_form.scale, by=admin.user)
    elif dispute_form.is_valid():
        set_dispute_rules(study, **dispute_form.cleaned_data, by=admin.user)
    else:
        context = {
            "member": admin,
            "tab": "settings",
            "study_form": study_form,
            "task_form": task_form,
            "scale_form": scale_form,
            "dispute_form": dispute_form,
            "ready_made": READY_MADE,
            "scale_is_locked": scale_is_locked(study),
            "confirmation": _holds_recordings(study) and Confirmation(request, study.name, "delete"),
            "days_kept": KEPT_FOR.days,
        }
        return render(request, "study/settings.html", context)
    messages.success(request, "Saved.")
    return redirect("settings", study_id)


@require_POST
def delete(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    study = admin.study
    if _holds_recordings(study) and not Confirmation(request, study.name).is_valid():
        raise BadInput(f"To delete a study with recordings, type its name, “{study.name}”.")
    if deletion := studies.delete_study(study, by=admin.user):
        offer_undo(request, deletion)
        return redirect(reverse("home") + "?all")
    messages.success(request, f"“{study.name}” is deleted.")
    return redirect("home")
