"""A study's participants, with their group and consent."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.access import scope
from annotator.actions.bulk import change_participants
from annotator.actions.filing import change_participant
from annotator.core.errors import BadInput
from annotator.models import Participant, Recording
from annotator.pages.filters import Filter, Filters, group_filter
from annotator.pages.forms import cleaned, page_of_rows, ticked
from annotator.reports.participants import group_names

CONSENTS = {consent.value: consent.label.capitalize() for consent in Participant.Consent}


class ParticipantForm(forms.Form):
    group = forms.CharField(max_length=40, required=False)
    consent = forms.ChoiceField(choices=Participant.Consent.choices)


class TickedForm(ParticipantForm):
    consent = forms.ChoiceField(choices=Participant.Consent.choices, required=False)


def participant_list(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    filters = Filters(
        request,
        "Code or group",
        lambda word: Q(code__icontains=word) | Q(group__iexact=word),
        of_group=group_filter(admin.study, "group"),
        consents_to=Filter.by_value("Consent", "consent", CONSENTS),
    )
    first_recording = Recording.objects.filter(participant=OuterRef("pk")).values("pk")[:1]
    rows = admin.study.participants.filter(filters.condition()).annotate(
        recording_count=Count("recordings"), first_recording=Subquery(first_recording)
    )
    context = {
        "member": admin,
        "tab": "participants",
        "page": page_of_rows(request, rows.order_by("code")),
        "filters": filters,
        "groups": group_names(admin.study),
        "withdrawals": admin.study.withdrawals.only("study", "created_at", "due_at"),
        "consents": CONSENTS.items(),
    }
    return render(request, "study/participants.html", context)


@require_POST
def change(request: HttpRequest, participant_id: UUID) -> HttpResponse:
    participant = get_object_or_404(scope.managed_participants(request.user), pk=participant_id)
    change_participant(
        participant, **cleaned(ParticipantForm(request.POST)), by=scope.signed_in(request.user)
    )
    return HttpResponse(status=204)


@require_POST
def change_ticked(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    chosen, given = ticked(request, admin.study.participants.all()), cleaned(TickedForm(request.POST))
    if not any(given.values()):
        raise BadInput("Give a group or a consent for the ticked participants.")
    change_participants(chosen, **given, by=admin.user)
    messages.success(request, f"Saved for {len(chosen)} of the participants.")
    return redirect(reverse("participants", args=[study_id], query=request.GET))
