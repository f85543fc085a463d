"""Answers that people gave in another tool."""

import uuid
from collections.abc import Collection, Hashable, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.actions.agreement import queue_agreement
from annotator.actions.audit import record
from annotator.actions.jobs import queue_job, queue_planning
from annotator.actions.locks import lock_study
from annotator.models import Assignment, Job, KeyFrame, Member, Recording, Revision, Study, User
from annotator.models.work import CURRENT, STARTED

Round = Assignment.Round


class ImportedAnswer(NamedTuple):
    item: KeyFrame | Recording
    answer: dict[str, Any]
    """Whole and checked, in the shape that the API stores."""


@transaction.atomic
def outside_member(study: Study, label: str) -> Member:
    """Stands for whoever made imported answers, such as "SLP1". It has no role and cannot sign in."""
    lock_study(study)
    known = study.members.filter(user__is_active=False, user__name__iexact=label).first()
    if known:
        return known
    user = User.objects.create_user(f"imported-{uuid.uuid4().hex}", name=label, is_active=False)
    return study.members.create(user=user, number=study.members.count() + 1, left_at=timezone.now())


def free_round(kind: str, author: Hashable, taken: Sequence[tuple[Hashable, str]]) -> str | None:
    """The round that an imported answer would fill, given who has begun which; None if there is none."""
    if any(holder == author for holder, _ in taken):
        return None
    held = () if kind == Assignment.Kind.RATING else {round_name for _, round_name in taken}
    return next((name for name in (Round.FIRST, Round.SECOND) if name not in held), None)


def _rounds(kind: str, recordings: Collection[uuid.UUID]) -> QuerySet[Assignment]:
    rounds = [Round.FIRST, Round.SECOND]
    return Assignment.objects.filter(recording__in=recordings, kind=kind, round__in=rounds).order_by()


def begun_work(kind: str, recordings: Collection[uuid.UUID]) -> QuerySet[Assignment]:
    """What an import must leave alone."""
    return _rounds(kind, recordings).filter(STARTED, CURRENT)


@transaction.atomic
def import_answers(member: Member, kind: str, answers: Sequence[ImportedAnswer], *, by: User | None) -> int:
    """Store them as the member's submissions, and return how many were new. Nobody's work is replaced."""
    study, now = member.study, timezone.now()
    lock_study(study)
    recordings = {item.recording_id if isinstance(item, KeyFrame) else item.pk for item, _ in answers}
    begun: dict[uuid.UUID, list[tuple[uuid.UUID, str]]] = {}
    rows = begun_work(kind, recordings).values_list("key_frame", "recording", "member", "round")
    for key_frame, recording, holder, held_round in rows:
        begun.setdefault(key_frame or recording, []).append((holder, held_round))
    assignments, revisions = [], []
    for item, answer in answers:
        if round_name := free_round(kind, member.pk, begun.setdefault(item.pk, [])):
            begun[item.pk].append((member.pk, round_name))
            is_face = isinstance(item, KeyFrame)
            assignments.append(
                Assignment(
                    study=study,
                    member=member,
                    kind=kind,
                    round=round_name,
                    recording_id=item.recording_id if isinstance(item, KeyFrame) else item.pk,
                    key_frame_id=item.pk if is_face else None,
                    position=0,
                    state=Assignment.State.LOCKED,
                    start=Assignment.Start.IMPORTED,
                    opened_at=now,
                )
            )
            revisions.append(
                Revision(
                    assignment=assignments[-1], key=uuid.uuid4(), number=1, answer=answer, submitted=True
                )
            )
    if not assignments:
        return 0
    _make_room(kind, assignments)
    # Foreign keys are checked at the commit, so each revision can be written before its assignment.
    Revision.objects.bulk_create(revisions, batch_size=500)
    for assignment, revision in zip(assignments, revisions, strict=True):
        assignment.latest = assignment.submission = assignment.unaided = revision
    Assignment.objects.bulk_create(assignments, batch_size=500)
    record(by, "answers.imported", member, kind=kind, count=len(assignments))
    queue_planning(study)
    queue_agreement(study)
    queue_job(Job.Kind.REVIEW, study)
    return len(assignments)


def _make_room(kind: str, arriving: list[Assignment]) -> None:
    """Planned work that nobody has opened gives way; the plan then adds back what is still needed."""
    items = {assignment.key_frame_id or assignment.recording_id for assignment in arriving}
    unopened = _rounds(kind, {assignment.recording_id for assignment in arriving}).exclude(STARTED)
    rows = unopened.values_list("pk", "key_frame", "recording")
    Assignment.objects.filter(
        pk__in=[pk for pk, frame, recording in rows if (frame or recording) in items]
    ).delete()
