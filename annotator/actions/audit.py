"""Adding to the log."""

from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Any

from django.db import transaction
from django.db.models import Model
from django.utils import timezone

from annotator.models import AuditEvent, Recording, Study, User

Kind = AuditEvent.Kind
# The first that matches an action's name gives its kind. Anything else is a change.
KINDS = {
    Kind.VIEW: ("*.viewed",),
    Kind.EXPORT: ("export.*", "*.downloaded"),
    Kind.ERASURE: ("withdrawal.*", "deletion.*", "*.withdrawn", "*.deleted"),
    Kind.SIGN_IN: ("user.*", "token.*", "link.used"),
    Kind.ROLE: ("member.*", "link.*"),
    Kind.WORK: ("assignment.*", "review.*"),
}
ONE_VIEW_LASTS = timedelta(minutes=30)


def _kind_of(action: str) -> Kind:
    matches = (kind for kind, names in KINDS.items() if any(fnmatchcase(action, name) for name in names))
    return next(matches, Kind.CHANGE)


def _about(subject: Model) -> dict[str, Any]:
    study_id = subject.pk if isinstance(subject, Study) else getattr(subject, "study_id", None)
    return {"study_id": study_id, "subject": str(subject.pk)}


def record(by: User | None, action: str, subject: Model, **details: Any) -> None:
    """Note who did what; `by` is None for the system and the shell.

    The log cannot be erased, so details hold nothing about a participant, no file name and no answer.
    """
    AuditEvent.objects.create(
        user=by, kind=_kind_of(action), action=action, details=details, **_about(subject)
    )


def record_view(by: User, subject: Recording | Study, **details: Any) -> None:
    """Once for all the ranges and frames of one sitting. A study stands for its list of thumbnails."""
    action = "thumbnails.viewed" if isinstance(subject, Study) else "recording.viewed"
    since = timezone.now() - ONE_VIEW_LASTS
    noted = AuditEvent.objects.filter(
        user=by, action=action, details=details, at__gte=since, **_about(subject)
    )
    if not noted.exists():
        with transaction.atomic():
            # A page asks for several files at once, and another request may have been first.
            if not noted.exists():
                record(by, action, subject, **details)
