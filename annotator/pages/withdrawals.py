"""Withdrawing a participant, and the record that stays."""

from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.access import scope
from annotator.access.deletions import managed_withdrawals
from annotator.actions.withdrawals import admit_files, withdraw_participant
from annotator.pages.forms import posted
from annotator.reports.setup import unfiled_count
from annotator.reports.withdrawals import Traces, described_counts, described_downloads


class Confirmation(forms.Form):
    """Typing a name is harder to do to the wrong row than pressing a button."""

    typed = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, request: HttpRequest, expected: str, button: str | None = None) -> None:
        super().__init__(posted(request, button))
        self.expected = expected
        self.fields["typed"].label = f"To confirm, type “{expected}”"

    def clean_typed(self) -> None:
        if self.cleaned_data["typed"].casefold().split() != self.expected.casefold().split():
            raise forms.ValidationError(f"That is not “{self.expected}”. Nothing was changed.")


def withdraw(request: HttpRequest, participant_id: UUID) -> HttpResponse:
    participant = get_object_or_404(scope.managed_participants(request.user), pk=participant_id)
    admin = scope.as_admin(request.user, participant.study_id)
    form = Confirmation(request, participant.code)
    if form.is_valid():
        return redirect("withdrawal", withdraw_participant(participant, by=admin).pk)
    traces = Traces.of(participant)
    context = {
        "member": admin,
        "tab": "participants",
        "participant": participant,
        "form": form,
        "counts": described_counts(traces.counts()),
        "recordings": traces.recordings,
        "releases": traces.releases,
        "models": traces.model_names(),
        "downloads": described_downloads(admin.study, traces.downloads()),
        "unfiled": unfiled_count(admin.study),
    }
    return render(request, "custody/withdraw.html", context)


def withdrawal(request: HttpRequest, withdrawal_id: UUID) -> HttpResponse:
    chosen = get_object_or_404(managed_withdrawals(request.user), pk=withdrawal_id)
    admin = scope.as_admin(request.user, chosen.study_id)
    if posted(request, "admit"):
        admit_files(chosen, by=admin)
        return redirect("withdrawal", withdrawal_id)
    context = {
        "member": admin,
        "tab": "participants",
        "withdrawal": chosen,
        "by": chosen.member_id and admin.study.members.filter(pk=chosen.member_id).first(),
        "counts": described_counts(chosen.erased),
        "releases": chosen.releases.select_related("reissue"),
        "downloads": described_downloads(admin.study, chosen.downloads),
    }
    return render(request, "custody/withdrawal.html", context)
