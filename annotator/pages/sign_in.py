"""Signing in with a password or a link, and joining a study."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_GET

from annotator.access import scope
from annotator.access.accounts import digest
from annotator.actions import links
from annotator.actions.people import is_free
from annotator.models import User
from annotator.pages.account import PASSWORD_HELP
from annotator.pages.demo import step_into
from annotator.pages.entrance import enter, entered, provider
from annotator.pages.forms import posted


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

    def get_context_data(self, **more: Any) -> dict[str, Any]:
        return super().get_context_data(provider=provider(), **more)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return enter(self.request, form.get_user(), "password", self.get_success_url())


@method_decorator(login_not_required, name="dispatch")
class SignOutView(LogoutView):
    pass


def spent(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/spent_link.html", status=410)


@login_not_required
@require_GET
def use_link(request: HttpRequest, token: str) -> HttpResponse:
    if not links.sign_in_links(token).exists():
        return spent(request)
    user = links.use_sign_in(token)
    if not user.is_demo:
        return enter(request, user, "link")
    step_into(request, user)
    entered(request, user, "link")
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
        if not is_free(username):
            raise forms.ValidationError("That name is taken. If it is yours, sign in first.")
        return username


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Only a button uses the invitation up, since mail and chat programs open links to preview them."""
    invitation = links.invitations(digest(token)).first()
    if invitation is None:
        return spent(request)
    # An admin who tries the link out, or a demo account, is not the person who was invited.
    is_known = isinstance(request.user, User) and not request.user.is_demo
    is_member = scope.memberships(request.user).filter(study=invitation.study_id).exists()
    may_join_as_self = is_known and not is_member
    if may_join_as_self and posted(request, "as_self"):
        member = links.accept_invitation(digest(token), scope.signed_in(request.user))
        return redirect("overview", member.study_id)
    form = JoinForm(posted(request), initial={"name": invitation.invitee})
    if form.is_valid():
        member = links.accept_invitation(digest(token), form.save(commit=False))
        return enter(request, member.user, "invitation", reverse("overview", args=[member.study_id]))
    context = {
        "invitation": invitation,
        "token": token,
        "form": form,
        "as_self": may_join_as_self,
        "provider": provider(),
    }
    return render(request, "accounts/join.html", context)
