"""Whose a session or token is, who must use two-factor codes, and who may reset whom."""

import hashlib
from functools import cache
from typing import Any

from allauth.mfa.models import Authenticator
from django.contrib.auth.backends import ModelBackend
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.access import scope
from annotator.models import ApiToken, Member, User

BACKEND = "annotator.access.accounts.Passwords"


def digest(secret: str) -> str:
    """For links and tokens, which are too long to guess and so need no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def uses_two_factor(user: Any) -> QuerySet[Any]:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP)


def bound_to_two_factor(user: Any) -> QuerySet[Member]:
    """The user's memberships in studies that require it."""
    return Member.objects.filter(user=user, left_at=None, study__two_factor_rule__isnull=False)


@cache
def _user_query() -> tuple[str, tuple[Any, ...]]:
    """A user and what they still have to do. Compiled once: that takes five times as long as running it."""
    owes = Exists(bound_to_two_factor(OuterRef("pk"))) & ~Exists(uses_two_factor(OuterRef("pk")))
    sql, parameters = User.objects.annotate(owes_two_factor=owes).filter(pk=1).query.sql_with_params()
    return sql, parameters[:-1]


class Passwords(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        sql, parameters = _user_query()
        return next((user for user in User.objects.raw(sql, [*parameters, user_id]) if user.is_active), None)


def owes_two_factor(user: User) -> bool:
    """Of a request's user."""
    return bool(user.owes_two_factor) and not user.is_demo  # type: ignore[attr-defined]


def live_token(secret: str) -> ApiToken | None:
    token = ApiToken.objects.filter(token_sha256=digest(secret), expires_at__gt=timezone.now()).first()
    if token is None or (owner := Passwords().get_user(token.user_id)) is None:
        return None
    token.user = owner
    return token


def resettable_members(admin: scope.Visitor) -> QuerySet[Member]:
    """Whoever resets an account can become it, so it must have no right that this admin lacks."""
    if not isinstance(admin, User) or admin.is_demo:
        return Member.objects.none()
    run = scope.memberships(admin).filter(is_admin=True).values("study")
    # A deleted study can be brought back.
    elsewhere = Member.objects.filter(Q(left_at=None) | Q(study__is_deleted=True)).exclude(study__in=run)
    colleagues = scope.managed_members(admin).filter(user__creates_studies=False, user__is_demo=False)
    return colleagues.exclude(user=admin).exclude(user__in=elsewhere.values("user"))
