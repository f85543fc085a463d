"""Planning a study's work, with a preview of who would get what."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from annotator.access import scope
from annotator.actions.planning import apply_plan
from annotator.models import Assignment, Member, Plan, Study, Task
from annotator.pages.forms import posted
from annotator.reports.plan_preview import preview_plan
from annotator.reports.planning import Design
from annotator.reports.setup import unfiled_count


def _count(label: str, help_text: str, most: int = 100) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, min_value=0, max_value=most)


class PlanForm(forms.ModelForm[Plan]):
    annotators = forms.ModelMultipleChoiceField(
        Member.objects.none(), required=False, widget=forms.CheckboxSelectMultiple
    )
    even_key_frames = _count(
        "Key frames per recording",
        "Spread evenly over each recording for which you have picked none by hand.",
    )
    double_pct = _count(
        "Annotated twice (%)", "A second person does these blind. Drawn from each group and task."
    )
    second_start = forms.ChoiceField(
        label="The second person starts from",
        help_text="Two people who start from the same pre-label agree even when neither looks.",
        choices=[
            (Assignment.Start.MEAN_SHAPE, "The mean shape"),
            (Assignment.Start.PRE_LABEL, "The same pre-label"),
        ],
    )
    landmark_repeat_pct = _count(
        "Hidden repeats (%)", "Given again later, to measure agreement with oneself."
    )
    calibration_faces = _count(
        "Calibration faces", "Everyone does these first and then sees the others' answers."
    )
    clinicians = forms.ModelMultipleChoiceField(
        Member.objects.none(), required=False, widget=forms.CheckboxSelectMultiple
    )
    raters_per_recording = forms.IntegerField(
        label="Clinicians per recording",
        help_text="Leave it empty for all of them.",
        min_value=1,
        max_value=100,
        required=False,
    )
    rated_tasks = forms.ModelMultipleChoiceField(
        Task.objects.none(), label="Tasks to rate", required=False, widget=forms.CheckboxSelectMultiple
    )
    rating_repeat_pct = _count("Hidden repeats (%)", "Given again later, to measure agreement with oneself.")
    calibration_recordings = _count(
        "Calibration recordings", "Everyone rates these first and then sees the others' scores."
    )

    class Meta:
        model = Plan
        fields = [
            *(
                "annotators",
                "even_key_frames",
                "double_pct",
                "second_start",
                "landmark_repeat_pct",
                "calibration_faces",
            ),
            *("clinicians", "raters_per_recording", "rating_repeat_pct", "calibration_recordings"),
        ]

    def __init__(self, data: QueryDict | None, study: Study) -> None:
        members = study.members.select_related("user")
        choices = {
            "annotators": members.filter(is_annotator=True),
            "clinicians": members.filter(is_clinician=True),
            "rated_tasks": study.tasks.all(),
        }
        saved = Plan.objects.filter(study=study).first()
        initial = {"rated_tasks": study.tasks.exclude(pk__in=saved.unrated_tasks.all())} if saved else choices
        super().__init__(data, instance=saved or Plan(study=study), initial=initial)
        self.tasks = list(study.tasks.all())
        self.everyone = Design(self.instance, list(choices["annotators"]), list(choices["clinicians"]), [])
        for name, options in choices.items():
            self.fields[name].queryset = options  # type: ignore[attr-defined]

    def design(self) -> Design | None:
        """As the form stands; None while it has errors."""
        if not self.is_bound:
            return Design.saved(self.instance) if self.instance.pk else self.everyone
        if not self.is_valid():
            return None
        chosen = self.cleaned_data
        unrated = [task for task in self.tasks if task not in chosen["rated_tasks"]]
        return Design(self.instance, list(chosen["annotators"]), list(chosen["clinicians"]), unrated)


def _context(admin: Member, form: PlanForm) -> dict[str, Any]:
    design = form.design()
    return {
        "member": admin,
        "form": form,
        "design": design,
        "preview": design and preview_plan(admin.study, design),
        "unfiled": unfiled_count(admin.study),
    }


def plan(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    form = PlanForm(posted(request), admin.study)
    if form.is_bound and (design := form.design()):
        apply_plan(admin.study, design, by=admin.user)
        messages.success(request, "The work is handed out. Recordings that you add later join this plan.")
        return redirect("overview", study_id)
    return render(request, "plan/plan.html", {"tab": "plan", **_context(admin, form)})


def preview(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    return render(request, "plan/preview.html", _context(admin, PlanForm(posted(request), admin.study)))
