"""Planning a study's work, with a preview of who would get what."""

from collections.abc import Collection
from typing import Any, cast
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from annotator.access import scope
from annotator.actions.planning import apply_plan
from annotator.models import Assignment, Member, Plan, Study, Task
from annotator.pages.forms import posted
from annotator.reports.plan_preview import preview_plan
from annotator.reports.planning import Design
from annotator.reports.setup import unfiled_count

Start = Assignment.Start
# The form asks which tasks are in; the plan stores those that are out, so that a new task is in.
TASK_FIELDS = {"rating": "rated_tasks", "intervals": "brow_tasks"}
REPEATS_HELP = "Given again later, to measure agreement with oneself."
TWICE_HELP = "A second person does these blind. Drawn from each group and task."


def _count(label: str, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, min_value=0, max_value=100)


def _ticks(label: str) -> "forms.ModelMultipleChoiceField[Any]":
    return forms.ModelMultipleChoiceField(
        None, label=label, required=False, widget=forms.CheckboxSelectMultiple
    )


def _second_start(*choices: tuple[str, str]) -> forms.ChoiceField:
    why = "Two people who start from the same proposal agree even when neither looks."
    return forms.ChoiceField(label="The second person starts from", help_text=why, choices=choices)


class PlanForm(forms.ModelForm[Plan]):
    annotators = _ticks("Annotators")
    even_key_frames = _count(
        "Key frames per recording",
        "For videos without a NeuroFace task: sharp frames that differ from each other.",
    )
    double_pct = _count("Annotated twice (%)", TWICE_HELP)
    second_start = _second_start(
        (Start.MEAN_SHAPE, "The mean shape"), (Start.PRE_LABEL, "The same pre-label")
    )
    landmark_repeat_pct = _count("Hidden repeats (%)", REPEATS_HELP)
    calibration_faces = _count(
        "Calibration faces", "Everyone does these first, then sees the others' answers."
    )
    clinicians = _ticks("Clinicians")
    raters_per_recording = forms.IntegerField(
        label="Clinicians per recording",
        help_text="Leave it empty for all of them.",
        min_value=1,
        max_value=100,
        required=False,
    )
    rated_tasks = _ticks("Tasks to rate")
    rating_repeat_pct = _count("Hidden repeats (%)", REPEATS_HELP)
    calibration_recordings = _count(
        "Calibration recordings", "Everyone rates these first, then sees the others' scores."
    )
    brow_annotators = _ticks("Who marks raises and frowns")
    brow_tasks = _ticks("Tasks to mark")
    brow_double_pct = _count("Marked twice (%)", TWICE_HELP)
    brow_second_start = _second_start(
        (Start.BLANK, "An empty timeline"), (Start.SUGGESTIONS, "The same suggestions")
    )

    class Meta:
        model = Plan
        fields = [field.name for field in Plan._meta.fields if field.name not in ("id", "study")]

    def __init__(self, data: QueryDict | None, study: Study) -> None:
        members = study.members.select_related("user")
        self.tasks = study.tasks.all()
        self.eligible = {kind: members.filter(**{role: True}) for kind, role in scope.ROLE_FOR_KIND.items()}
        saved = Plan.objects.filter(study=study).first()
        # Eyebrows are no part of the NeuroFace protocol, so a new plan gives them to nobody.
        everyone = {kind: list(self.eligible[kind]) for kind in ("landmarks", "rating")}
        self.as_found = Design.saved(saved) if saved else Design(Plan(study=study), everyone)
        super().__init__(data, instance=self.as_found.plan)
        for kind, name in Plan.PEOPLE.items():
            self._offer(name, self.eligible[kind], self.as_found.people.get(kind, []))
        for kind, name in TASK_FIELDS.items():
            self._offer(name, self.tasks, self._other_tasks(self.as_found.tasks_left_out.get(kind, [])))

    def _offer(self, name: str, options: QuerySet[Any], ticked: list[Any]) -> None:
        cast("forms.ModelMultipleChoiceField[Any]", self.fields[name]).queryset = options
        self.initial[name] = ticked

    def _other_tasks(self, tasks: Collection[Task]) -> list[Task]:
        return [task for task in self.tasks if task not in tasks]

    def design(self) -> Design | None:
        """As the form stands; None while it has errors."""
        if not self.is_bound:
            return self.as_found
        if not self.is_valid():
            return None
        people = {kind: list(self.cleaned_data[name]) for kind, name in Plan.PEOPLE.items()}
        left_out = {kind: self._other_tasks(self.cleaned_data[name]) for kind, name in TASK_FIELDS.items()}
        return Design(self.instance, people, left_out)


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
    # Dealing a large study takes a while, so the page asks for its first preview once it is on show.
    context = _context(admin, form) if form.is_bound else {"member": admin, "form": form}
    return render(request, "plan/plan.html", {"tab": "plan", **context})


def preview(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    return render(request, "plan/preview.html", _context(admin, PlanForm(posted(request), admin.study)))
