"""How long a sign-in lasts, and how fresh it is."""

import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.sessions.backends.base import UpdateError
from django.http import HttpRequest

from annotator.access import scope

ACTIVE_AT = "active_at"
SIGNED_IN_AT = "signed_in_at"
CAME_BY_LINK = "came_by_link"
OWN_USER = "own_user"
NOTE_EVERY_S = 30
FRESH_FOR_S = 15 * 60


def start_clock(request: HttpRequest, **_: Any) -> None:
    request.session[ACTIVE_AT] = time.time()


def _idle_s(request: HttpRequest) -> float:
    return time.time() - request.session.get(ACTIVE_AT, 0)


def seconds_left(request: HttpRequest) -> float:
    # A demo account has no password to come back with, and sees nobody's face.
    if getattr(request.user, "is_demo", False) and OWN_USER not in request.session:
        return settings.IDLE_TIMEOUT_S
    return settings.IDLE_TIMEOUT_S - _idle_s(request)


def note_activity(request: HttpRequest) -> None:
    """A change or a page load shows that someone is there. Polls and pictures come by themselves."""
    by_a_person = request.method not in ("GET", "HEAD") or "text/html" in request.headers.get("Accept", "")
    if by_a_person and _idle_s(request) > NOTE_EVERY_S:
        start_clock(request)
        # Saved now and without a cookie, since a slow reply may reach the browser's next user.
        with suppress(UpdateError):
            request.session.save()
        request.session.modified = False


def is_fresh(request: HttpRequest) -> bool:
    """Whether the account's keys may be changed: whoever finds an unattended screen must not."""
    if request.session.get(CAME_BY_LINK) and not scope.signed_in(request.user).has_usable_password():
        return True  # There is nothing to sign in again with.
    return bool(time.time() - request.session.get(SIGNED_IN_AT, 0) < FRESH_FOR_S)
