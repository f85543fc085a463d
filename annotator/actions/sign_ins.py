"""Counting failed sign-ins, and recording them with the ones that succeed."""

from typing import Any

from axes.handlers.database import AxesDatabaseHandler
from django.contrib.sessions.backends.db import SessionStore
from django.db.models import Sum

from annotator.actions.audit import record
from annotator.models import User

# One computer's wrong guesses shut that computer out long before they shut out the account's owner.
ADDRESSES_TO_LOCK_EVERYWHERE = 4


class LockOut(AxesDatabaseHandler):
    def get_failures(self, request: Any, credentials: dict[str, Any] | None = None) -> int:
        here, anywhere = (
            attempts.aggregate(count=Sum("failures_since_start", default=0))["count"]
            for attempts in self.get_user_attempts(request, credentials)
        )
        return int(max(here, anywhere // ADDRESSES_TO_LOCK_EVERYWHERE))

    def user_login_failed(self, sender: Any, credentials: Any, request: Any = None, **more: Any) -> None:
        was_locked = request.axes_locked_out
        # axes stores the path, and a reset link's is a secret.
        request.axes_path_info = request.resolver_match.url_name
        super().user_login_failed(sender, credentials, request, **more)
        if was_locked:
            return
        # A name that no account has stays out of the log: it is often a password in the wrong box.
        user = User.objects.filter(username=credentials["username"]).first() or User()
        address = request.axes_ip_address
        record(None, "user.sign_in_failed", user, step=credentials.get("step", "password"), address=address)
        if request.axes_locked_out:
            record(None, "user.locked_out", user, address=address)


def unlock(user: User) -> None:
    LockOut().reset_attempts(username=user.username)


def record_sign_in(user: User, method: str, address: str | None) -> None:
    SessionStore.clear_expired()
    record(user, "user.signed_in", user, method=method, address=address)


def record_stranger(address: str | None) -> None:
    """The provider knows them, and no account here does."""
    record(None, "user.sign_in_failed", User(), step="provider", address=address)


def record_time_out(user: User) -> None:
    record(None, "user.timed_out", user)
