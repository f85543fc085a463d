"""Two-factor codes. allauth's views are imported on first use: they bring a WebAuthn library with them."""

from typing import Any

from allauth.core import context
from allauth.mfa.base.forms import AuthenticateForm
from axes.handlers.proxy import AxesProxyHandler
from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash, user_login_failed
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.access import accounts, scope, sessions
from annotator.actions import credentials
from annotator.models import User
from annotator.pages.entrance import sign_in_again


class CodeForm(AuthenticateForm):  # type: ignore[misc]
    code = forms.CharField(
        max_length=40,
        label="Two-factor code",
        help_text="The six digits in your authenticator app, or one of your recovery codes.",
        widget=forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric", "autofocus": True}),
    )

    def clean_code(self) -> Any:
        request, attempt = context.request, {"username": self.user.username, "step": "code"}
        if not AxesProxyHandler.is_allowed(request, attempt):
            request.axes_locked_out = True
            raise forms.ValidationError("The account is locked.")
        try:
            return super().clean_code()
        except forms.ValidationError:
            user_login_failed.send(__name__, credentials=attempt, request=request)
            raise forms.ValidationError("That code is wrong, or it has been used. Try the next.") from None


def _person(request: HttpRequest) -> User:
    user = scope.signed_in(request.user)
    if user.is_demo:
        raise Http404
    return user


@login_not_required
@require_http_methods(["GET", "POST"])
def ask_code(request: HttpRequest) -> HttpResponse:
    from allauth.mfa.base.views import AuthenticateView

    # allauth takes any other post for a security key's.
    if request.method == "POST" and "code" not in request.POST:
        return redirect("mfa_authenticate")
    return AuthenticateView.as_view(template_name="accounts/code.html")(request)


@require_http_methods(["GET", "POST"])
def set_up(request: HttpRequest) -> HttpResponse:
    from allauth.mfa.totp.views import ActivateTOTPView

    user = _person(request)
    if accounts.uses_two_factor(user).exists():
        return redirect("account")
    if not sessions.is_fresh(request):
        return sign_in_again(request.path)
    shown = {
        "required_by": accounts.bound_to_two_factor(user).select_related("study").first(),
        "has_tokens": user.api_tokens.exists(),
    }
    view = ActivateTOTPView.as_view(template_name="accounts/two_factor.html", extra_context=shown)
    if request.method == "GET":
        return view(request)
    with transaction.atomic():
        response = view(request)
        if accounts.uses_two_factor(user).exists():
            credentials.begin_two_factor(user)
            update_session_auth_hash(request, user)
    return response


@require_GET
def recovery_codes(request: HttpRequest) -> HttpResponse:
    from allauth.mfa.recovery_codes.views import ViewRecoveryCodesView

    if not sessions.is_fresh(request):
        return sign_in_again(request.path)
    return ViewRecoveryCodesView.as_view(template_name="accounts/recovery_codes.html")(request)


@require_POST
def renew_recovery_codes(request: HttpRequest) -> HttpResponse:
    from allauth.mfa.recovery_codes.views import generate_recovery_codes

    user = _person(request)
    if not sessions.is_fresh(request) or not accounts.uses_two_factor(user).exists():
        return sign_in_again(reverse("account"))
    with transaction.atomic():
        credentials.record_new_recovery_codes(user)
        return generate_recovery_codes(request)


@require_POST
def turn_off(request: HttpRequest) -> HttpResponse:
    user = _person(request)
    if not sessions.is_fresh(request):
        return sign_in_again(reverse("account"))
    credentials.drop_two_factor(user, by=user)
    messages.success(request, "The codes on your phone no longer work.")
    return redirect("account")
