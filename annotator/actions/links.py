"""One-time links: signing in, resetting a password, and joining a study. Only a hash of each is stored."""

import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.access.accounts import digest, resettable_members
from annotator.actions.audit import record
from annotator.actions.credentials import disconnect_provider, end_sign_ins
from annotator.actions.people import add_member
from annotator.actions.sign_ins import unlock
from annotator.core.errors import BadInput
from annotator.models import Link, Member, Study, User

SIGN_IN_VALID_FOR = timedelta(days=1)
INVITATION_VALID_FOR = timedelta(days=14)


def _issue(valid_for: timedelta, *, by: User | None, **fields: Any) -> str:
    token = secrets.token_urlsafe(24)
    link = Link.objects.create(
        token_sha256=digest(token), expires_at=timezone.now() + valid_for, issued_by=by, **fields
    )
    record(by, "link.issued", link, roles=link.roles)
    return token


def _unused(token_sha256: str) -> QuerySet[Link]:
    return Link.objects.filter(token_sha256=token_sha256, used_at=None, expires_at__gt=timezone.now())


def sign_in_links(token: str) -> QuerySet[Link]:
    return _unused(digest(token)).filter(study=None, resets_password=False)


def invitations(token_sha256: str) -> QuerySet[Link]:
    return _unused(token_sha256).filter(user=None)


def _use(links: QuerySet[Link]) -> Link:
    link = links.select_for_update().first()
    if link is None:
        raise BadInput("This link has been used or has expired.")
    link.used_at = timezone.now()
    link.save(update_fields=["used_at"])
    return link


@transaction.atomic
def issue_sign_in(user: User) -> str:
    """The token of a new sign-in link, which replaces the user's earlier ones."""
    user.links.filter(resets_password=False).delete()
    unlock(user)
    return _issue(SIGN_IN_VALID_FOR, by=None, user=user)


@transaction.atomic
def use_sign_in(token: str) -> User:
    link = _use(sign_in_links(token))
    user = User.objects.get(links=link)
    record(user, "link.used", link)
    return user


@transaction.atomic
def issue_reset(user: User, *, by: User | None) -> str:
    """The old password works until the link is used, and a lock-out ends now."""
    user.links.all().delete()
    unlock(user)
    record(by, "user.reset_issued", user)
    return _issue(SIGN_IN_VALID_FOR, by=by, user=user, resets_password=True)


def user_to_reset(token: str) -> User | None:
    """None too if the account has since gained a right that the link's maker lacks."""
    link = _unused(digest(token)).filter(resets_password=True).first()
    if link is None or (link.issued_by and not resettable_members(link.issued_by).filter(user=link.user)):
        return None
    return link.user


@transaction.atomic
def reset_password(token: str, password: str) -> User:
    """Whoever had the old password may have left themselves other ways in, so those end too."""
    user = User.objects.get(links=_use(_unused(digest(token)).filter(resets_password=True)))
    user.set_password(password)
    user.save(update_fields=["password"])
    end_sign_ins(user, by=user)
    disconnect_provider(user)
    record(user, "user.password_reset", user)
    return user


@transaction.atomic
def invite(study: Study, invitee: str, roles: list[str], *, by: User) -> str:
    return _issue(INVITATION_VALID_FOR, by=by, study=study, invitee=invitee, roles=roles)


@transaction.atomic
def revoke_invitation(link: Link, *, by: User) -> None:
    record(by, "link.revoked", link)
    link.delete()


@transaction.atomic
def accept_invitation(token_sha256: str, user: User) -> Member:
    """Join the study. A new user is saved here, so that a spent link leaves no account behind."""
    link = _use(invitations(token_sha256))
    if user.pk is None:
        user.name = user.name or link.invitee
        user.save()
    record(user, "link.used", link)
    return add_member(Study.objects.get(invitations=link), user, link.roles, by=user)
