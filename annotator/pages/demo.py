"""Trying the demo's roles without giving up one's own sign-in."""

from uuid import UUID

from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.access import scope
from annotator.access.accounts import BACKEND
from annotator.access.sessions import CAME_BY_LINK, OWN_USER, SIGNED_IN_AT
from annotator.models import User


def step_into(request: HttpRequest, demo_user: User) -> None:
    """A demo account remembers who stepped into it, whose own one-time link is spent."""
    own = request.session.get(OWN_USER)
    if isinstance(request.user, User) and not request.user.is_demo:
        own = {
            "id": request.user.pk,
            "name": str(request.user),
            "password_hash": request.user.get_session_auth_hash(),
            "session": {key: request.session.get(key, 0) for key in (CAME_BY_LINK, SIGNED_IN_AT)},
        }
    login(request, demo_user, BACKEND)
    if own:
        request.session[OWN_USER] = own


@require_POST
def try_role(request: HttpRequest, member_id: UUID) -> HttpResponse:
    demo_members = scope.managed_members(request.user).filter(study__synthetic=True, user__is_demo=True)
    member = get_object_or_404(demo_members, pk=member_id)
    step_into(request, member.user)
    return redirect("overview", member.study_id)


@require_POST
def leave_role(request: HttpRequest) -> HttpResponse:
    own = request.session.get(OWN_USER, {})
    user = get_object_or_404(User, pk=own.get("id"), is_active=True)
    # A change of password ends a sign-in, and so this way back to it.
    if user.get_session_auth_hash() != own["password_hash"]:
        raise Http404
    login(request, user, BACKEND)
    request.session.update(own["session"])
    return redirect("home")
