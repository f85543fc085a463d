"""Which account an identity from the provider opens. Never one that merely has the same name or address."""

import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotator.access import scope
from annotator.access.rates import client_address
from annotator.actions import links
from annotator.actions.credentials import connect_provider
from annotator.actions.people import new_user
from annotator.actions.sign_ins import record_stranger
from annotator.models import User
from annotator.pages.entrance import enter, issuer, provider


def _refusal(request: HttpRequest, cause: str) -> HttpResponse:
    context = {"cause": cause, "provider": provider()}
    return render(request, "accounts/provider_refused.html", context, status=403)


def _connect(request: HttpRequest, subject: str, known: User | None) -> HttpResponse:
    if known not in (None, request.user):
        return _refusal(request, "taken")
    connect_provider(scope.signed_in(request.user), issuer(), subject)
    messages.success(request, f"You can now sign in with {provider()['name']}.")
    return redirect("account")


def _join(request: HttpRequest, login: SocialLogin, known: User | None, invitation: str) -> HttpResponse:
    claims = login.account.extra_data["userinfo"]
    user = known or new_user(str(claims.get("preferred_username") or ""), str(claims.get("name") or ""))
    with transaction.atomic():
        member = links.accept_invitation(invitation, user)
        if not known:
            connect_provider(user, issuer(), login.account.uid)
    return enter(request, user, "provider", reverse("overview", args=[member.study_id]))


class ProviderAccounts(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        purpose, subject = sociallogin.state["data"], sociallogin.account.uid
        connections = SocialAccount.objects.filter(provider=issuer(), uid=subject)
        known = User.objects.filter(pk__in=connections.values("user")).first()
        if "connect" in purpose:
            is_same = purpose["connect"] == str(request.user.pk)
            response = _connect(request, subject, known) if is_same else _refusal(request, "failed")
        elif "invitation" in purpose:
            response = _join(request, sociallogin, known, purpose["invitation"])
        elif known:
            response = enter(request, known, "provider", sociallogin.state.get("next"))
        else:
            record_stranger(client_address(request))
            response = _refusal(request, "unknown")
        raise ImmediateHttpResponse(response)

    def on_authentication_error(self, request: HttpRequest, *_: Any, **failure: Any) -> None:
        if cause := failure.get("exception"):
            logging.getLogger(__name__).error("The OpenID Connect provider failed.", exc_info=cause)
        raise ImmediateHttpResponse(_refusal(request, "failed"))
