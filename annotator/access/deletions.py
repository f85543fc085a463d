"""Who may see a withdrawal's record, and undo a deletion."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.access.scope import Visitor, run_by, signed_in
from annotator.models import Deletion, Withdrawal


def managed_withdrawals(user: Visitor) -> QuerySet[Withdrawal]:
    return Withdrawal.objects.filter(run_by(user)).select_related("study")


def undoable(user: Visitor) -> QuerySet[Deletion]:
    """A deleted study's members count as having left, but they keep their roles."""
    were_admin = signed_in(user).memberships.filter(is_admin=True).values("study")
    reachable = run_by(user) | Q(kind=Deletion.STUDY, study__in=were_admin)
    return Deletion.objects.filter(reachable, expires_at__gt=timezone.now()).select_related("study")
