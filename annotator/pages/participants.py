"""A study's participants, with their group and consent."""

from uuid import UUID

from django import forms
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotator.access import scope
from annotator.actions.filing import change_participant
from annotator.models import Participant
from annotator.pages.forms import cleaned, page_of_rows
from annotator.reports.participants import group_names


class ParticipantForm(forms.Form):
    group = forms.CharField(max_length=40, required=False)
    consent = forms.ChoiceField(choices=Participant.Consent.choices)


def participant_list(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    rows = admin.study.participants.annotate(recording_count=Count("recordings")).order_by("code")
    context = {
        "member": admin,
        "tab": "participants",
        "page": page_of_rows(request, rows),
        "groups": group_names(admin.study),
        "withdrawals": admin.study.withdrawals.only("study", "created_at", "due_at"),
        "consents": Participant.Consent.choices,
    }
    return render(request, "study/participants.html", context)


@require_POST
def change(request: HttpRequest, participant_id: UUID) -> HttpResponse:
    participant = get_object_or_404(scope.managed_participants(request.user), pk=participant_id)
    change_participant(
        participant, **cleaned(ParticipantForm(request.POST)), by=scope.signed_in(request.user)
    )
    return HttpResponse(status=204)
