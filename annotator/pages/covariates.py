"""The table of participants' covariates: adding one, typing values, and importing a sheet."""

from collections import defaultdict
from collections.abc import Iterator
from io import StringIO
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotator.access import scope
from annotator.actions import covariates as actions
from annotator.formats.tables import EXCEL_ENCODING, write_csv
from annotator.models import Covariate, Member, Participant, Recording
from annotator.models.covariates import MAX_LENGTH
from annotator.pages.deletions import offer_undo
from annotator.pages.downloads import attachment
from annotator.pages.forms import cleaned, page_of_rows
from annotator.pages.uploaded import uploaded_file
from annotator.reports.covariates import covariate_sheet, values_of


class NewForm(forms.Form):
    name = forms.CharField(max_length=MAX_LENGTH)
    kind = forms.ChoiceField(choices=[("number", ""), ("category", "")])


class ExistingForm(forms.Form):
    covariate = forms.UUIDField()


class VisitForm(forms.Form):
    visit = forms.CharField(max_length=MAX_LENGTH, required=False)


def _rows(people: list[Participant], covariates: list[Covariate]) -> Iterator[dict[str, Any]]:
    """A participant with a single visit needs no row for it."""
    values, visits = values_of(people), defaultdict(set)
    for person, visit in Recording.objects.filter(participant__in=people).values_list("participant", "visit"):
        visits[person].add(visit)
    shown = defaultdict(set, {person: own for person, own in visits.items() if len(own) > 1})
    for person, visit in values:
        shown[person].add(visit)
    for one in people:
        for visit in sorted({"", *shown[one.pk]}):
            own = values.get((one.pk, visit), {})
            cells = [
                (str(covariate.pk), covariate.name, own.get(covariate.pk, "")) for covariate in covariates
            ]
            yield {"participant": one, "visit": visit, "cells": cells}


def _act(request: HttpRequest, admin: Member) -> None:
    if "add" in request.POST:
        new = cleaned(NewForm(request.POST))
        actions.add_covariate(admin.study, new["name"], is_number=new["kind"] == "number", by=admin.user)
    elif "covariate" in request.POST:
        covariate = get_object_or_404(
            admin.study.covariates, pk=cleaned(ExistingForm(request.POST))["covariate"]
        )
        if "remove" in request.POST:
            offer_undo(request, actions.remove_covariate(covariate, by=admin.user))
        else:
            actions.switch_kind(covariate, by=admin.user)
    else:
        with uploaded_file(request) as file:
            messages.success(request, actions.import_covariates(admin.study, file, by=admin.user))


def covariate_table(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    if request.method == "POST":
        _act(request, admin)
        return redirect("covariates", study_id)
    page, covariates = (
        page_of_rows(request, admin.study.participants.all()),
        list(admin.study.covariates.all()),
    )
    context = {"member": admin, "tab": "participants", "page": page, "covariates": covariates}
    return render(request, "study/covariates.html", context | {"rows": _rows(list(page), covariates)})


@require_POST
def change(request: HttpRequest, participant_id: UUID) -> HttpResponse:
    participant = get_object_or_404(scope.managed_participants(request.user), pk=participant_id)
    visit = cleaned(VisitForm(request.POST))["visit"]
    typed = {name: request.POST.get(name, "") for name in request.POST}
    actions.set_values(participant, visit, typed, by=scope.signed_in(request.user))
    return HttpResponse(status=204)


@require_safe
def sheet(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    write_csv(text := StringIO(newline=""), *covariate_sheet(admin.study))
    return attachment(admin, text.getvalue().encode(EXCEL_ENCODING), "covariates", "csv")
