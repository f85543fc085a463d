"""A study's members, their roles, and invitations."""

from collections.abc import Callable
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator.access import accounts, scope, sessions
from annotator.actions.bulk import give_role, remove_members
from annotator.actions.credentials import drop_two_factor, require_two_factor
from annotator.actions.links import invite, issue_reset, revoke_invitation
from annotator.actions.people import set_roles
from annotator.core.errors import BadInput
from annotator.models import Member
from annotator.models.people import ROLES
from annotator.pages.entrance import address_for_others, sign_in_again
from annotator.pages.filters import Filter, Filters
from annotator.pages.forms import cleaned, page_of_rows, posted, ticked
from annotator.reports.setup import next_step

ROLE_CHOICES = [(role, role.capitalize()) for role in ROLES]


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=ROLE_CHOICES, required=False)


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=ROLE_CHOICES, error_messages={"required": "Choose one to give."})


class InvitationForm(forms.Form):
    invitee = forms.CharField(max_length=120, label="Name")
    roles = forms.MultipleChoiceField(
        choices=ROLE_CHOICES,
        widget=forms.CheckboxSelectMultiple,
        help_text="Clinicians rate, annotators mark faces, reviewers settle disputes. Only admins see names.",
        error_messages={"required": "Choose at least one role."},
    )


def _page(
    request: HttpRequest, admin: Member, form: InvitationForm, link: dict[str, str] | None
) -> HttpResponse:
    """A link is shown in this reply alone: its token is stored nowhere."""
    invitations = scope.managed_invitations(request.user).filter(
        study=admin.study, expires_at__gt=timezone.now()
    )
    filters = Filters(
        request,
        "Name or user name",
        lambda word: Q(user__name__icontains=word) | Q(user__username__icontains=word),
        with_role=Filter("Role", {role: (label, Q(**{f"is_{role}": True})) for role, label in ROLE_CHOICES}),
    )
    members = (
        scope.managed_members(request.user)
        .filter(filters.condition(), study=admin.study)
        .annotate(
            uses_two_factor=Exists(accounts.uses_two_factor(OuterRef("user"))),
            may_reset=Exists(accounts.resettable_members(request.user).filter(pk=OuterRef("pk"))),
        )
    )
    context = {
        "member": admin,
        "tab": "people",
        "form": form,
        "link": link,
        "filters": filters,
        "page": page_of_rows(request, members.order_by("number")),
        "step": next_step(admin),
        "invitations": invitations.order_by("created_at"),
        "roles": ROLE_CHOICES,
        "admin_uses_two_factor": accounts.uses_two_factor(admin.user).exists(),
        "requires_two_factor": hasattr(admin.study, "two_factor_rule"),
    }
    return render(request, "study/people.html", context)


def people(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    form = InvitationForm(posted(request))
    if not form.is_valid():
        return _page(request, admin, form, None)
    url = address_for_others(request, "join", invite(admin.study, **form.cleaned_data, by=admin.user))
    link = {"for": form.cleaned_data["invitee"], "url": url, "kind": "Invitation", "lasts": "two weeks"}
    return _page(request, admin, InvitationForm(), link)


def _opens_an_account(view: Callable[[HttpRequest, Member], HttpResponse]) -> Callable[..., HttpResponse]:
    """A way into a member's account needs the right to reset it, and a fresh sign-in."""

    @require_POST
    def guarded(request: HttpRequest, member_id: UUID) -> HttpResponse:
        member = get_object_or_404(accounts.resettable_members(request.user), pk=member_id)
        if not sessions.is_fresh(request):
            return sign_in_again(reverse("people", args=[member.study_id]))
        return view(request, member)

    return guarded


@_opens_an_account
def reset_link(request: HttpRequest, member: Member) -> HttpResponse:
    admin = scope.as_admin(request.user, member.study_id)
    url = address_for_others(request, "reset-password", issue_reset(member.user, by=admin.user))
    link = {"for": f"{member.user}, to choose a new password", "url": url, "kind": "Reset", "lasts": "a day"}
    return _page(request, admin, InvitationForm(), link)


@_opens_an_account
def lost_phone(request: HttpRequest, member: Member) -> HttpResponse:
    drop_two_factor(member.user, by=scope.signed_in(request.user))
    messages.success(request, f"{member.user} can sign in without a code, and set up a new phone.")
    return redirect("people", member.study_id)


@require_POST
def two_factor_rule(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin, required = scope.as_admin(request.user, study_id), "require" in request.POST
    if not required and not sessions.is_fresh(request):
        return sign_in_again(reverse("people", args=[study_id]))
    require_two_factor(admin, required)
    messages.success(request, f"Two-factor codes are now {'required' if required else 'optional'}.")
    return redirect("people", study_id)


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
def change_ticked(request: HttpRequest, study_id: UUID) -> HttpResponse:
    admin = scope.as_admin(request.user, study_id)
    chosen = ticked(request, scope.managed_members(request.user).filter(study=admin.study))
    if "remove" not in request.POST:
        role = cleaned(RoleForm(request.POST))["role"]
        give_role(chosen, role, by=admin.user)
        messages.success(request, f"Everyone you ticked is now {role}, too.")
    elif admin in chosen:
        raise BadInput("Nobody was removed, because you are among the ticked.")
    else:
        remove_members(chosen, by=admin.user)
        messages.success(request, "Everyone you ticked has left the study; their submitted work stays.")
    return redirect(reverse("people", args=[study_id], query=request.GET))


@require_POST
def revoke(request: HttpRequest, invitation_id: UUID) -> HttpResponse:
    invitation = get_object_or_404(scope.managed_invitations(request.user), pk=invitation_id)
    revoke_invitation(invitation, by=scope.signed_in(request.user))
    return redirect("people", invitation.study_id)
