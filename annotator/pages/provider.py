"""Signing in through an organisation's OpenID Connect provider."""

from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount.adapter import get_adapter
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from annotator.access import scope, sessions
from annotator.access.accounts import digest
from annotator.actions.credentials import disconnect_provider
from annotator.models import User
from annotator.pages.entrance import provider, sign_in_again

PROVIDER_ID = "oidc"


def _provider_id() -> str:
    if not provider():
        raise Http404
    return PROVIDER_ID


@login_not_required
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """To sign in, to join a study with `invitation`, or to `connect` the account that is signed in."""
    purpose = {}
    if "connect" in request.POST:
        if not isinstance(request.user, User) or request.user.is_demo or not sessions.is_fresh(request):
            return sign_in_again(reverse("account"))
        purpose["connect"] = str(request.user.pk)
    elif token := request.POST.get("invitation"):
        purpose["invitation"] = digest(token)
    chosen = get_adapter().get_provider(request, _provider_id())
    onward = chosen.redirect(request, "login", get_next_redirect_url(request), purpose)
    if onward.status_code != 302:
        return onward
    # The policy's form-action covers a form's redirects too, and a provider may pass through any host.
    return render(request, "accounts/to_provider.html", {"onward": onward.url, "provider": provider()})


@login_not_required
@require_GET
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    from allauth.socialaccount.providers.openid_connect import views

    return views.callback(request, _provider_id())


@require_POST
def disconnect(request: HttpRequest) -> HttpResponse:
    if not sessions.is_fresh(request):
        return sign_in_again(reverse("account"))
    disconnect_provider(scope.signed_in(request.user))
    messages.success(request, "You now sign in with your password only.")
    return redirect("account")
