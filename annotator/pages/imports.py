"""Importing folders, zips, sheets and annotations: a dry run first, then the import."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator.access import scope
from annotator.actions.importing.report import KINDS, Options
from annotator.actions.imports import discard_import, submit_import
from annotator.core.errors import BadInput
from annotator.core.file_names import FIELDS, MAX_PATTERN_GAPS, Pattern, pattern_from_example, pieces_of
from annotator.models import Import
from annotator.pages.forms import page_of_rows, posted


class OptionsForm(forms.Form):
    pattern = forms.CharField(
        label="Or type the pattern",
        max_length=200,
        required=False,
        help_text="Such as {group}/{participant}_{task}_*, where * is any text.",
    )
    take_as = forms.ChoiceField(
        label="The landmarks and eyebrow events are",
        help_text="Unless you choose, they are only a start.",
        choices=[
            ("pre-labels", "A start, for annotators to correct"),
            ("answers", "People’s finished answers, which count as gold and cannot be taken back"),
        ],
        widget=forms.RadioSelect,
        required=False,
    )
    annotator = forms.CharField(label="If they are answers, whose", max_length=120, required=False)
    frames_from = forms.TypedChoiceField(
        label="In these files, a video’s first frame is",
        choices=[(0, "Frame 0"), (1, "Frame 1")],
        coerce=int,
        empty_value=None,
        widget=forms.RadioSelect,
        required=False,
    )

    def options(self, example: str, roles: list[str]) -> Options:
        given = self.cleaned_data
        known_roles = [role if role in FIELDS else "" for role in roles]
        if pattern := (example and pattern_from_example(example, known_roles)) or given["pattern"]:
            Pattern(pattern)
        return Options(
            pattern, given["take_as"], given["annotator"] or Options.annotator, given["frames_from"]
        )


def _report_context(request: HttpRequest, report: dict[str, Any]) -> dict[str, Any]:
    outcome = request.GET.get("show")
    lines = [line for line in report["lines"] if line["outcome"] == outcome] or report["lines"]
    words = pieces_of(report["example"])[::2] if report["example"] else []
    return {
        "report": report,
        # PostgreSQL does not keep the order of a JSON object.
        "counts": [(kind, report["counts"][kind]) for kind in KINDS if kind in report["counts"]],
        "page": page_of_rows(request, lines),
        "outcomes": list(dict.fromkeys(line["outcome"] for line in report["lines"])),
        "words": words if len(words) <= MAX_PATTERN_GAPS else [],
        "roles": FIELDS,
    }


@ensure_csrf_cookie
def import_files(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    if posted(request, "discard"):
        discard_import(admin)
        return redirect("import", study_id)
    current = Import.objects.filter(owner=admin).select_related("job").first()
    report = (current and current.report) or {}
    form = OptionsForm(posted(request), initial=asdict(Options(**current.options)) if current else {})
    if form.is_valid():
        try:
            options = form.options(report.get("example", ""), request.POST.getlist("role"))
            submit_import(admin, options, write="import" in request.POST)
            if "import" in request.POST and current and Options(**current.options) != options:
                messages.info(
                    request, "Your choices change what would happen. Look it over, then press Import."
                )
            return redirect("import", study_id)
        except BadInput as error:
            form.add_error(None, str(error))
    context = {"member": admin, "tab": "import", "import": current, "form": form}
    return render(
        request, "imports/import.html", context | (_report_context(request, report) if report else {})
    )
