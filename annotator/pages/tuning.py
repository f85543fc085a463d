"""Fine-tuning an engine on a study's gold."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from annotator.access import scope
from annotator.access.blinding import visible_answers
from annotator.access.sending import whole_file_response
from annotator.actions import tuning as actions
from annotator.actions.key_frames import choose_engine
from annotator.core.errors import BadInput
from annotator.core.folds import MOST_EPOCHS
from annotator.models import Assignment, Job, Member, Tuning
from annotator.pages.deletions import offer_undo
from annotator.pages.forms import posted
from annotator.reports.tuning import held_out_table, loss_curve, mean_gain
from annotator.vision.engines import catalog


class TuningForm(forms.Form):
    base = forms.ChoiceField(label="Engine", widget=forms.RadioSelect, initial="slim")
    protocol = forms.ChoiceField(
        label="Test", choices=Tuning.Protocol, widget=forms.RadioSelect, initial=Tuning.Protocol.HOLD_OUT
    )
    epochs = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MOST_EPOCHS,
        help_text="Passes over the faces. Leave it empty for the usual number.",
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        bases = [("slim", "Slim: minutes on any computer")]
        if catalog.is_installed("fan"):
            bases.append(("fan", "FAN’s last hourglass, as in the paper: hours or days without a GPU"))
        self.fields["base"].choices = bases  # type: ignore[attr-defined]


def _shown(tuning: Tuning) -> dict[str, Any]:
    shown = {"tuning": tuning, "curve": loss_curve(tuning)}
    if tuning.is_ready:
        return shown | {"table": held_out_table(tuning), "gain": mean_gain(tuning)}
    job = tuning.job
    is_busy = bool(job and job.state in Job.UNDER_WAY)
    return shown | {"is_busy": is_busy, "left_s": job and (tuning.estimate_s or 0) * (1 - job.progress)}


def tuning(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    form = TuningForm(posted(request))
    if form.is_valid():
        try:
            new = actions.create_tuning(
                admin.study, visible_answers(admin), **form.cleaned_data, by=admin.user
            )
        except BadInput as error:
            form.add_error(None, str(error))
        else:
            actions.queue_tuning(new, by=admin.user)
            return redirect("tuning", study_id)
    tunings = list(admin.study.tunings.select_related("job").defer("revisions"))
    faces = admin.study.review_items.filter(kind=Assignment.Kind.LANDMARKS)
    context = {
        "member": admin,
        "tab": "engines",
        "form": form,
        "shown": [_shown(one) for one in tunings],
        "is_busy": any(one.job and one.job.state in Job.UNDER_WAY for one in tunings),
        "faces": faces[: actions.FEWEST_FACES].count(),
        "fewest_faces": actions.FEWEST_FACES,
        "may_begin": all(one.is_ready or one.saw_withdrawn for one in tunings),
    }
    return render(request, "tuning/page.html", context)


def _managed(request: HttpRequest, study_id: UUID, number: int, **state: bool) -> tuple[Member, Tuning]:
    admin = scope.as_admin(request.user, study_id)
    return admin, get_object_or_404(admin.study.tunings, number=number, **state)


@require_POST
def change(request: HttpRequest, study_id: UUID, number: int) -> HttpResponse:
    admin, chosen = _managed(request, study_id, number)
    if posted(request, "start"):
        actions.queue_tuning(chosen, by=admin.user)
    elif posted(request, "discard"):
        if deletion := actions.discard_tuning(chosen, by=admin.user):
            offer_undo(request, deletion)
    elif posted(request, "adopt"):
        choose_engine(admin.study, chosen.key, by=admin.user)
        messages.success(request, f"Work that nobody has opened gets its pre-labels from {chosen.title}.")
    return redirect("tuning", study_id)


@require_safe
def weights(request: HttpRequest, study_id: UUID, number: int) -> HttpResponseBase:
    admin, chosen = _managed(request, study_id, number, is_ready=True, saw_withdrawn=False)
    actions.note_download(chosen, by=admin.user)
    name = f"{chosen.key}-{chosen.weights_path.name}"
    response = whole_file_response(chosen.weights_path, "application/octet-stream")
    response["Content-Disposition"] = str(content_disposition_header(as_attachment=True, filename=name))
    return response
