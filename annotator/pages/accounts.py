"""Signing in, joining a study, and one's own account."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_GET

from annotator.access import scope
from annotator.actions import links
from annotator.actions.people import change_account
from annotator.models import User
from annotator.pages.demo import CAME_BY_LINK, sign_in_as
from annotator.pages.forms import posted

PASSWORD_HELP = "At least 10 characters, and not a common one."


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "The user name or the password is wrong."
    }

    def clean_username(self) -> str:
        # A tablet's keyboard capitalises the first letter.
        return self.cleaned_data["username"].lower()


class SignInView(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm


@method_decorator(login_not_required, name="dispatch")
class SignOutView(LogoutView):
    pass


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/spent_link.html", status=410)


@login_not_required
@require_GET
def use_link(request: HttpRequest, token: str) -> HttpResponse:
    if not links.unused_links(token).filter(study=None).exists():
        return _spent(request)
    sign_in_as(request, links.use_sign_in(token))
    request.session[CAME_BY_LINK] = True
    return redirect("home")


class JoinForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["name", "username"]
        labels = {"name": "Your name", "username": "Choose a user name"}
        help_texts = {"username": "Letters and digits, without spaces. An email address will do."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_HELP
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""

    def clean_username(self) -> str:
        username = self.cleaned_data["username"].lower()
        if User.objects.filter(username=username).exists() or username.startswith("demo-"):
            raise forms.ValidationError("That name is taken. If it is yours, sign in first.")
        return username


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Only a button uses the invitation up, since mail and chat programs open links to preview them."""
    invitation = links.unused_links(token).filter(user=None).first()
    if invitation is None:
        return _spent(request)
    # An admin who tries the link out, or a demo account, is not the person who was invited.
    is_known = isinstance(request.user, User) and not request.user.is_demo
    is_member = scope.memberships(request.user).filter(study=invitation.study_id).exists()
    may_join_as_self = is_known and not is_member
    if may_join_as_self and posted(request, "as_self"):
        return redirect("overview", links.accept_invitation(token, scope.signed_in(request.user)).study_id)
    form = JoinForm(posted(request), initial={"name": invitation.invitee})
    if form.is_valid():
        member = links.accept_invitation(token, form.save(commit=False))
        login(request, member.user)
        return redirect("overview", member.study_id)
    return render(
        request, "accounts/join.html", {"invitation": invitation, "form": form, "as_self": may_join_as_self}
    )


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

    def __init__(self, data: Any, user: User, *, came_by_link: bool) -> None:
        super().__init__(data, initial={"name": user.name})
        self.user = user
        if came_by_link:
            del self.fields["present_password"]

    def clean_password(self) -> str:
        password, present = self.cleaned_data["password"], self.cleaned_data.get("present_password")
        if password:
            if "present_password" in self.fields and not self.user.check_password(present or ""):
                raise forms.ValidationError("The present password is wrong.")
            validate_password(password, self.user)
        return password


def account(request: HttpRequest) -> HttpResponse:
    user = scope.signed_in(request.user)
    form = AccountForm(posted(request), user, came_by_link=request.session.get(CAME_BY_LINK, False))
    if form.is_valid():
        change_account(user, name=form.cleaned_data["name"], password=form.cleaned_data["password"])
        if form.cleaned_data["password"]:
            update_session_auth_hash(request, user)
            request.session[CAME_BY_LINK] = False
        messages.success(request, "Your account is saved.")
        return redirect("home")
    return render(request, "accounts/account.html", {"form": form})
