"""One-time links: signing in, and joining a study. Only a hash of each is stored."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.actions.audit import record
from annotator.actions.people import add_member
from annotator.core.errors import BadInput
from annotator.models import Link, Member, Study, User

SIGN_IN_VALID_FOR = timedelta(days=1)
INVITATION_VALID_FOR = timedelta(days=14)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _issue(valid_for: timedelta, *, by: User | None, **fields: Any) -> str:
    token = secrets.token_urlsafe(24)
    link = Link.objects.create(token_sha256=_digest(token), expires_at=timezone.now() + valid_for, **fields)
    record(by, "link.issued", link, roles=link.roles)
    return token


def unused_links(token: str) -> QuerySet[Link]:
    return Link.objects.filter(token_sha256=_digest(token), used_at=None, expires_at__gt=timezone.now())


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
    user.links.all().delete()
    return _issue(SIGN_IN_VALID_FOR, by=None, user=user)


@transaction.atomic
def use_sign_in(token: str) -> User:
    link = _use(unused_links(token).filter(study=None))
    user = User.objects.get(links=link)
    record(user, "link.used", link)
    return user


@transaction.atomic
def invite(study: Study, invitee: str, roles: list[str], *, by: User) -> str:
    return _issue(INVITATION_VALID_FOR, by=by, study=study, invitee=invitee, roles=roles)


@transaction.atomic
def revoke_invitation(link: Link, *, by: User) -> None:
    record(by, "link.revoked", link)
    link.delete()


@transaction.atomic
def accept_invitation(token: str, user: User) -> Member:
    """Join the study. A new user is saved here, so that a spent link leaves no account behind."""
    link = _use(unused_links(token).filter(user=None))
    if user.pk is None:
        user.save()
    record(user, "link.used", link)
    return add_member(Study.objects.get(invitations=link), user, link.roles, by=user)
