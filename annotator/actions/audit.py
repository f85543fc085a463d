from typing import Any

from django.db.models import Model

from annotator.models import AuditEvent, Study, User


def record(by: User | None, action: str, subject: Model, **details: Any) -> None:
    """Note who did what; `by` is None for the system and the shell. Details never name a participant."""
    study_id = subject.pk if isinstance(subject, Study) else getattr(subject, "study_id", None)
    AuditEvent.objects.create(
        user=by, action=action, study_id=study_id, subject=str(subject.pk), details=details
    )
