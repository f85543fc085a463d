"""Accounts, members and their roles."""

import re
from collections.abc import Collection
from itertools import count

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from annotator.actions.audit import record
from annotator.actions.locks import lock_study
from annotator.actions.planning import leave_plan
from annotator.core.errors import BadInput
from annotator.models import Member, Study, User
from annotator.models.people import ROLES


@transaction.atomic
def ensure_owner() -> User:
    """The account of whoever runs the server. It has no password until they choose one."""
    owner = User.objects.filter(creates_studies=True).order_by("pk").first()
    if owner is None:
        owner = User.objects.create_user("admin", name="Admin", creates_studies=True)
        record(None, "user.created", owner)
    return owner


def is_free(username: str) -> bool:
    return not username.startswith("demo-") and not User.objects.filter(username=username).exists()


def new_user(wanted_username: str, name: str) -> User:
    """Unsaved and without a password. A user name that is taken gets a number."""
    stem = re.sub(r"[^\w.@+-]", "", User.normalize_username(wanted_username).lower())[:100]
    stem = stem.replace("demo-", "demo.") or "user"
    username = next(filter(is_free, (f"{stem}{number if number > 1 else ''}" for number in count(1))))
    return User(username=username, name=name.replace("\0", "")[:120], password=make_password(None))


@transaction.atomic
def change_account(user: User, *, name: str, password: str) -> None:
    """An empty password keeps the present one."""
    user.name = name
    if password:
        user.set_password(password)
    user.save(update_fields=["name", "password"])
    record(user, "user.changed", user, password=bool(password))


@transaction.atomic
def add_member(study: Study, user: User, roles: Collection[str], *, by: User | None) -> Member:
    """Someone who is or was a member keeps their code and gains the roles."""
    lock_study(study)
    member, _ = study.members.get_or_create(user=user, defaults={"number": study.members.count() + 1})
    set_roles(member, {*member.roles, *roles}, by=by)
    return member


@transaction.atomic
def set_roles(member: Member, roles: Collection[str], *, by: User | None) -> None:
    """With no role left the member is out of the study. Work for a role that they lose is handed on."""
    lock_study(member.study)
    member.refresh_from_db(fields=["is_admin", "unblinded"])
    other_admins = member.study.members.filter(is_admin=True).exclude(pk=member.pk)
    if member.is_admin and "admin" not in roles and not other_admins.exists():
        raise BadInput("A study needs an admin. Make someone else admin first.")
    for role in ROLES:
        setattr(member, f"is_{role}", role in roles)
    member.unblinded |= member.is_admin
    member.left_at = None if roles else timezone.now()
    member.save()
    if not member.is_admin:
        # Or they could let themselves back in.
        member.study.invitations.filter(issued_by=member.user, used_at=None).delete()
    record(by, "member.roles_set" if roles else "member.removed", member, roles=member.roles)
    leave_plan(member)
