"""The log of who saw and did what."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from annotator.access import scope
from annotator.actions.audit import record
from annotator.models import AuditEvent, Member
from annotator.pages.forms import ROWS_PER_PAGE, cleaned
from annotator.reports.audit import Filters, Log

HEADER = ("time", "person", "kind", "action", "about", "identifier", "details")


class FilterForm(forms.Form):
    person = forms.ModelChoiceField(Member.objects.none(), required=False, empty_label="Everyone")
    kind = forms.ChoiceField(choices=[("", "Everything"), *AuditEvent.Kind.choices], required=False)
    first_day = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    last_day = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, request: HttpRequest, admin: Member) -> None:
        super().__init__(request.GET)
        self.fields["person"].queryset = admin.study.members.select_related("user")  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first_day"), self.cleaned_data.get("last_day")
        if first and last and last < first:
            self.add_error("last_day", "The last day lies before the first.")
        return self.cleaned_data


class Place(forms.Form):
    before = forms.IntegerField(min_value=1, max_value=2**63 - 1, required=False)


@require_safe
def log(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    form = FilterForm(request, admin)
    context: dict[str, Any] = {"member": admin, "tab": "settings", "form": form}
    if form.is_valid():
        found = Log(admin, Filters(**form.cleaned_data))
        last_seen = AuditEvent.objects.filter(pk=cleaned(Place(request.GET))["before"])
        entries = found.entries(ROWS_PER_PAGE + 1, last_seen.values_list("at", "pk").first())
        context |= {
            "entries": entries[:ROWS_PER_PAGE],
            "older": entries[ROWS_PER_PAGE - 1].id if entries[ROWS_PER_PAGE:] else None,
            "is_blind": found.is_blind,
        }
    return render(request, "custody/log.html", context)


def _csv(found: Log) -> Iterator[str]:
    from annotator.formats.tables import csv_start

    yield f"\ufeff{csv_start(HEADER)}\r\n"
    for batch in found.batches():
        rows = (
            (
                one.at.isoformat(),
                one.person,
                one.kind,
                one.action,
                one.subject.name,
                one.identifier,
                one.details,
            )
            for one in batch
        )
        yield "".join(f"{csv_start(row)}\r\n" for row in rows)


@require_safe
def download(request: HttpRequest, study_id: UUID) -> HttpResponseBase:
    admin = scope.as_admin(request.user, study_id)
    found = Log(admin, Filters(**cleaned(FilterForm(request, admin))))
    record(admin.user, "log.downloaded", admin.study)
    disposition = content_disposition_header(True, f"log-{timezone.now():%Y-%m-%d}.csv")
    return StreamingHttpResponse(
        _csv(found), content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )
