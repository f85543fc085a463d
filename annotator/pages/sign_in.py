"""Routes for signing in and for an account's keys. Names with an underscore are those that allauth uses."""

from django.urls import path

from annotator.pages import account, accounts, people, provider, resets, two_factor

MEMBER = "members/<uuid:member_id>/"

urlpatterns = [
    path("sign-in/", accounts.SignInView.as_view(), name="account_login"),
    path("sign-in/code/", two_factor.ask_code, name="mfa_authenticate"),
    path("reset/<str:token>/", resets.reset_password, name="reset-password"),
    path("oidc/start/", provider.start, name="provider-start"),
    path("oidc/disconnect/", provider.disconnect, name="provider-disconnect"),
    path(
        "oidc/callback/",
        provider.callback,
        {"provider_id": provider.PROVIDER_ID},
        name="openid_connect_callback",
    ),
    path("account/two-factor/", two_factor.set_up, name="set-up-two-factor"),
    path("account/two-factor/off/", two_factor.turn_off, name="turn-off-two-factor"),
    path("account/recovery-codes/", two_factor.recovery_codes, name="mfa_view_recovery_codes"),
    path("account/recovery-codes/renew/", two_factor.renew_recovery_codes, name="renew-recovery-codes"),
    path("account/tokens/<uuid:token_id>/revoke/", account.revoke_token, name="revoke-token"),
    path("studies/<uuid:study_id>/two-factor/", people.two_factor_rule, name="require-two-factor"),
    path(MEMBER + "reset/", people.reset_link, name="reset-member"),
    path(MEMBER + "two-factor/off/", people.lost_phone, name="drop-two-factor"),
]
