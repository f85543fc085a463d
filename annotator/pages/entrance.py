"""The one way into a session. A password, a link and a provider all lead through the two-factor step."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.stages import LoginStage
from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotator.access import sessions
from annotator.access.accounts import uses_two_factor
from annotator.access.rates import client_address
from annotator.actions.sign_ins import record_sign_in
from annotator.models import User


def enter(request: HttpRequest, user: User, method: str, next_url: str | None = None) -> HttpResponse:
    if request.user.is_authenticated:
        logout(request)
    return perform_login(request, user, redirect_url=next_url, signal_kwargs={"method": method})


def entered(request: HttpRequest, user: User, method: str) -> None:
    request.session[sessions.SIGNED_IN_AT] = time.time()
    request.session[sessions.CAME_BY_LINK] = method == "link"
    record_sign_in(user, method, client_address(request))


class CodeStage(LoginStage):  # type: ignore[misc]
    """allauth's own would load a WebAuthn library at every sign-in. Its view finds this one by the key."""

    key = urlname = "mfa_authenticate"

    def handle(self) -> tuple[HttpResponse | None, bool]:
        return redirect(self.urlname) if uses_two_factor(self.login.user).exists() else None, True


class Entrance(DefaultAccountAdapter):  # type: ignore[misc]
    def get_login_stages(self) -> list[str]:
        return [f"{__name__}.CodeStage"]

    def post_login(self, request: HttpRequest, user: User, **how: Any) -> HttpResponse:
        entered(request, user, how["signal_kwargs"]["method"])
        return super().post_login(request, user, **how)

    def add_message(self, *_: Any, **__: Any) -> None:
        """The pages say what happened in their own words."""

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        return redirect("sign-in")


def sign_in_again(then: str) -> HttpResponse:
    """For a change that needs `sessions.is_fresh`."""
    return redirect_to_login(then)


def address_for_others(request: HttpRequest, route: str, token: str) -> str:
    path = reverse(route, args=[token])
    return settings.SITE_ADDRESS + path if settings.SITE_ADDRESS else request.build_absolute_uri(path)


def provider() -> dict[str, Any]:
    """The OpenID Connect provider's settings, which are empty if there is none."""
    return dict(settings.SOCIALACCOUNT_PROVIDERS.get("openid_connect", {}).get("APP", {}))


def issuer() -> str:
    """Connections are stored under it, since another issuer may give the same subject to someone else."""
    return str(provider().get("settings", {}).get("server_url", ""))
