"""The rows that a user may reach."""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from annotator.models import (
    Assignment,
    BrowSuggestions,
    Export,
    Job,
    Link,
    Member,
    Participant,
    Recording,
    Upload,
    User,
)

Visitor = User | AnonymousUser
ROLE_FOR_KIND = {"landmarks": "is_annotator", "rating": "is_clinician", "intervals": "is_annotator"}
REVIEWS = Q(round=Assignment.Round.ADJUDICATION)


def signed_in(user: Visitor) -> User:
    if not isinstance(user, User):
        raise PermissionDenied
    return user


def memberships(user: Visitor) -> QuerySet[Member]:
    if not isinstance(user, User):
        return Member.objects.none()
    return Member.objects.filter(user=user, left_at=None).select_related("study", "user")


def as_member(user: Visitor, study_id: UUID) -> Member:
    return get_object_or_404(memberships(user), study_id=study_id)


def as_admin(user: Visitor, study_id: UUID) -> Member:
    return get_object_or_404(memberships(user), study_id=study_id, is_admin=True)


def run_by(user: Visitor) -> Q:
    return Q(study__in=memberships(user).filter(is_admin=True).values("study"))


def managed_recordings(user: Visitor) -> QuerySet[Recording]:
    return Recording.objects.filter(run_by(user)).select_related("study", "participant", "task")


def managed_recording(user: Visitor, recording_id: UUID, **state: bool) -> Recording:
    return get_object_or_404(managed_recordings(user), pk=recording_id, **state)


def as_admin_of_recording(user: Visitor, recording_id: UUID, **state: bool) -> tuple[Member, Recording]:
    recording = managed_recording(user, recording_id, **state)
    return as_admin(user, recording.study_id), recording


def managed_participants(user: Visitor) -> QuerySet[Participant]:
    return Participant.objects.filter(run_by(user)).select_related("study")


def managed_invitations(user: Visitor) -> QuerySet[Link]:
    return Link.objects.filter(run_by(user), used_at=None)


def managed_jobs(user: Visitor) -> QuerySet[Job]:
    return Job.objects.filter(run_by(user))


def managed_members(user: Visitor) -> QuerySet[Member]:
    return Member.objects.filter(run_by(user), left_at=None).select_related("study", "user")


def own_exports(user: Visitor) -> QuerySet[Export]:
    return Export.objects.filter(owner__in=memberships(user).filter(is_admin=True))


def own_uploads(user: Visitor) -> QuerySet[Upload]:
    return Upload.objects.filter(owner__in=memberships(user).filter(is_admin=True))


def savable_assignments(user: Visitor) -> QuerySet[Assignment]:
    """Work that was handed on is included, so that an edit made just before that is still kept."""
    own = Assignment.objects.filter(member__in=memberships(user).values("pk"))
    return own.filter(~REVIEWS | Q(member__is_reviewer=True))


def own_assignments(user: Visitor) -> QuerySet[Assignment]:
    """Everything given to this user in a role that they still hold, including work that is not ready."""
    in_role = Q()
    for kind, role in ROLE_FOR_KIND.items():
        in_role |= Q(kind=kind, member__in=memberships(user).filter(**{role: True}).values("pk"))
    reviewing = Q(member__in=memberships(user).filter(is_reviewer=True).values("pk"))
    own = Assignment.objects.filter((in_role & ~REVIEWS) | (reviewing & REVIEWS))
    return own.exclude(state=Assignment.State.HANDED_ON)


def ready_assignments(user: Visitor) -> QuerySet[Assignment]:
    """What this user can open now. A hidden repeat waits until its original is submitted."""
    prepared = Q(key_frame=None) | Q(key_frame__prepared=True)
    suggested = ~Q(start=Assignment.Start.SUGGESTIONS) | Exists(
        BrowSuggestions.objects.filter(recording=OuterRef("recording"))
    )
    done = Assignment.objects.filter(state__in=[Assignment.State.SUBMITTED, Assignment.State.LOCKED])
    original_done = Q(repeat_of=None) | Exists(done.filter(pk=OuterRef("repeat_of")))
    # The plan can hand someone an item that they had already taken for review.
    owed = Assignment.objects.filter(
        Q(key_frame=OuterRef("key_frame")) | Q(key_frame=None),
        ~REVIEWS,
        recording=OuterRef("recording"),
        kind=OuterRef("kind"),
        member=OuterRef("member"),
        state=Assignment.State.OPEN,
        submission=None,
    )
    return own_assignments(user).filter(prepared, suggested, original_done, ~REVIEWS | ~Exists(owed))
