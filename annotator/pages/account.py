"""One's own account: name, password, two-factor codes, the provider and API tokens."""

from typing import Any
from uuid import UUID

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django import forms
from django.contrib import messages
from django.contrib.auth import authenticate, update_session_auth_hash
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator.access import accounts, scope, sessions
from annotator.actions.credentials import create_token, revoke_tokens
from annotator.actions.people import change_account
from annotator.pages.entrance import issuer, provider, sign_in_again
from annotator.pages.forms import posted

PASSWORD_HELP = "At least 10 characters, and not a common one."


class AccountForm(forms.Form):
    name = forms.CharField(max_length=120, label="Your name")
    present_password = forms.CharField(
        required=False, strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )
    password = forms.CharField(
        label="New password",
        required=False,
        strip=False,
        help_text=f"{PASSWORD_HELP} Leave it empty to change nothing.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def __init__(self, data: Any, request: HttpRequest) -> None:
        self.request, self.user = request, scope.signed_in(request.user)
        super().__init__(data, initial={"name": self.user.name})
        if request.session.get(sessions.CAME_BY_LINK) and sessions.is_fresh(request):
            del self.fields["present_password"]
        elif not self.user.has_usable_password():
            # A password of their own would outlast their account with the organisation.
            del self.fields["present_password"], self.fields["password"]

    def clean_password(self) -> str:
        password, present = self.cleaned_data["password"], self.cleaned_data.get("present_password", "")
        if password:
            if "present_password" in self.fields and not authenticate(
                self.request, username=self.user.username, password=present
            ):
                raise forms.ValidationError("The present password is wrong.")
            validate_password(password, self.user)
        return password


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80, label="What is it for?")
    days = forms.TypedChoiceField(
        coerce=int, choices=[(30, "30 days"), (90, "90 days"), (365, "A year")], label="Valid for"
    )


def account(request: HttpRequest) -> HttpResponse:
    user, new_token = scope.signed_in(request.user), None
    token_form = TokenForm(posted(request, "new_token"), prefix="token")
    form = AccountForm(None if token_form.is_bound else posted(request), request)
    if form.is_valid():
        password = form.cleaned_data.get("password", "")
        change_account(user, name=form.cleaned_data["name"], password=password)
        if password:
            update_session_auth_hash(request, user)
            request.session[sessions.CAME_BY_LINK] = False
        messages.success(request, "Your account is saved.")
        return redirect("home")
    if token_form.is_valid():
        if not sessions.is_fresh(request):
            return sign_in_again(request.path)
        new_token, token_form = create_token(user, **token_form.cleaned_data), TokenForm(prefix="token")
    recovery = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    connections = SocialAccount.objects.filter(user=user, provider=issuer())
    context = {
        "form": form,
        "is_fresh": sessions.is_fresh(request),
        "uses_two_factor": accounts.uses_two_factor(user).exists(),
        "required_by": accounts.bound_to_two_factor(user).select_related("study").first(),
        "codes_left": len(recovery.wrap().get_unused_codes()) if recovery else 0,
        "provider": provider(),
        "is_connected": connections.exists(),
        "tokens": user.api_tokens.all(),
        "token_form": token_form,
        "new_token": new_token,
        "now": timezone.now(),
    }
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: UUID) -> HttpResponse:
    user = scope.signed_in(request.user)
    token = get_object_or_404(user.api_tokens, pk=token_id)
    revoke_tokens(user.api_tokens.filter(pk=token_id), by=user)
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("account")
