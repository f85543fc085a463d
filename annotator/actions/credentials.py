"""API tokens, two-factor codes, and the connection to an organisation's sign-in."""

import secrets
from datetime import timedelta

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.access.accounts import digest, uses_two_factor
from annotator.actions.audit import record
from annotator.core.errors import BadInput
from annotator.models import ApiToken, Member, TwoFactorRule, User

# Lets a scanner for leaked secrets recognise one.
TOKEN_PREFIX = "facegold_"


@transaction.atomic
def create_token(user: User, name: str, days: int) -> str:
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    expires_at = timezone.now() + timedelta(days=days)
    user.api_tokens.create(name=name, token_sha256=digest(secret), expires_at=expires_at)
    record(user, "token.created", user, name=name, days=days)
    return secret


@transaction.atomic
def revoke_tokens(tokens: QuerySet[ApiToken], *, by: User | None) -> None:
    for token in tokens.select_related("user"):
        record(by, "token.revoked", token.user, name=token.name)
        token.delete()


def note_token_use(token: ApiToken) -> None:
    if token.used_on != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=token.pk).update(used_on=today)


def end_sign_ins(user: User, *, by: User | None) -> None:
    """Every session and token of the user stops working."""
    User.objects.filter(pk=user.pk).update(sign_in_epoch=F("sign_in_epoch") + 1)
    user.refresh_from_db(fields=["sign_in_epoch"])
    revoke_tokens(user.api_tokens.all(), by=by)


def begin_two_factor(user: User) -> None:
    """Sessions and tokens from before were had without a code."""
    record(user, "user.two_factor_on", user)
    end_sign_ins(user, by=user)


@transaction.atomic
def drop_two_factor(user: User, *, by: User | None) -> None:
    """Where a study requires codes, the user can then do nothing but set up new ones."""
    if by not in (None, user) and not uses_two_factor(by).exists():
        raise BadInput("Turn on two-factor codes for your own account first.")
    if not Authenticator.objects.filter(user=user).delete()[0]:
        return
    record(by, "user.two_factor_off", user)
    if by != user:
        # The phone that was lost may be signed in.
        end_sign_ins(user, by=by)


def record_new_recovery_codes(user: User) -> None:
    record(user, "user.recovery_codes_renewed", user)


@transaction.atomic
def require_two_factor(admin: Member, required: bool) -> None:
    if not required:
        TwoFactorRule.objects.filter(study=admin.study).delete()
    elif uses_two_factor(admin.user).exists():
        TwoFactorRule.objects.get_or_create(study=admin.study)
    else:
        raise BadInput("Turn on two-factor codes for your own account first.")
    record(admin.user, "study.two_factor_required", admin.study, required=required)


@transaction.atomic
def connect_provider(user: User, issuer: str, subject: str) -> None:
    """In place of any earlier connection."""
    SocialAccount.objects.filter(user=user).delete()
    SocialAccount.objects.create(user=user, provider=issuer, uid=subject)
    record(user, "user.provider_connected", user)


@transaction.atomic
def disconnect_provider(user: User) -> None:
    if not user.has_usable_password():
        raise BadInput("This account has no password, so it needs that way to sign in.")
    if SocialAccount.objects.filter(user=user).delete()[0]:
        record(user, "user.provider_disconnected", user)
