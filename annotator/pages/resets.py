"""A new password by a link that an admin hands over, since there may be no mail server."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.access import accounts
from annotator.actions import links
from annotator.pages.account import PASSWORD_HELP
from annotator.pages.entrance import entered
from annotator.pages.forms import posted
from annotator.pages.sign_in import spent
from annotator.pages.two_factor import CodeForm


@login_not_required
def reset_password(request: HttpRequest, token: str) -> HttpResponse:
    user = links.user_to_reset(token)
    if user is None:
        return spent(request)
    form = SetPasswordForm(user, posted(request))
    form.fields["new_password1"].help_text = PASSWORD_HELP
    form.fields["new_password2"].label, form.fields["new_password2"].help_text = "New password again", ""
    code_form = None
    if accounts.uses_two_factor(user).exists():
        # A code works once, so it is looked at only when the password will do.
        code_form = CodeForm(posted(request) if form.is_valid() else None, user=user)
        code_form.fields["code"].widget.attrs["autofocus"] = False
    if form.is_valid() and (code_form is None or code_form.is_valid()):
        user = links.reset_password(token, form.cleaned_data["new_password1"])
        login(request, user, accounts.BACKEND)
        entered(request, user, "reset")
        messages.success(request, "Your new password is saved.")
        return redirect("home")
    return render(request, "accounts/reset.html", {"form": form, "code_form": code_form, "account": user})
