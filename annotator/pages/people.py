"""A study's members, their roles, and invitations."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator.access import scope
from annotator.actions.links import invite, revoke_invitation
from annotator.actions.people import set_roles
from annotator.models.people import ROLES
from annotator.pages.forms import cleaned, posted

ROLE_CHOICES = [(role, role.capitalize()) for role in ROLES]


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=ROLE_CHOICES, required=False)


class InvitationForm(forms.Form):
    invitee = forms.CharField(max_length=120, label="Name")
    roles = forms.MultipleChoiceField(
        choices=ROLE_CHOICES,
        widget=forms.CheckboxSelectMultiple,
        help_text="Clinicians rate, annotators mark faces, reviewers settle disputes. Only admins see names.",
        error_messages={"required": "Choose at least one role."},
    )


def people(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    form = InvitationForm(posted(request))
    link = None
    if form.is_valid():
        # Shown in this reply alone: the token is stored nowhere.
        token = invite(admin.study, **form.cleaned_data, by=admin.user)
        link = {
            "invitee": form.cleaned_data["invitee"],
            "url": request.build_absolute_uri(reverse("join", args=[token])),
        }
        form = InvitationForm()
    invitations = scope.managed_invitations(request.user).filter(
        study=admin.study, expires_at__gt=timezone.now()
    )
    context = {
        "member": admin,
        "tab": "people",
        "form": form,
        "link": link,
        "members": scope.managed_members(request.user).filter(study=admin.study),
        "invitations": invitations.order_by("created_at"),
        "roles": ROLE_CHOICES,
    }
    return render(request, "study/people.html", context)


@require_POST
def roles(request: HttpRequest, member_id: UUID) -> HttpResponse:
    member = get_object_or_404(scope.managed_members(request.user), pk=member_id)
    chosen = [] if "remove" in request.POST else cleaned(RolesForm(request.POST))["roles"]
    set_roles(member, chosen, by=scope.signed_in(request.user))
    outcome = (
        f"is now {' and '.join(member.roles)}" if chosen else "has left the study; their submitted work stays"
    )
    messages.success(request, f"{member.user} {outcome}.")
    if member.user == request.user and not member.is_admin:
        return redirect("home")
    return redirect("people", member.study_id)


@require_POST
def revoke(request: HttpRequest, invitation_id: UUID) -> HttpResponse:
    invitation = get_object_or_404(scope.managed_invitations(request.user), pk=invitation_id)
    revoke_invitation(invitation, by=scope.signed_in(request.user))
    return redirect("people", invitation.study_id)
