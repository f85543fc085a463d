"""Handing out work by the study's plan."""

from collections import defaultdict

from django.db import transaction
from django.db.models import QuerySet

from annotator.access.scope import ROLE_FOR_KIND
from annotator.actions.agreement import queue_agreement
from annotator.actions.audit import record
from annotator.actions.jobs import queue_planning
from annotator.actions.key_frames import create_key_frames
from annotator.actions.locks import lock_study
from annotator.core.dealing import FIRST, REPEAT, Item, Slot, work_order
from annotator.models import Assignment, KeyFrame, Member, Plan, Study, User
from annotator.models.work import STARTED
from annotator.reports.planning import Design, Proposal

State = Assignment.State


def _planned(study: Study) -> QuerySet[Assignment]:
    # Not study.assignments, which would fetch a deferred study_id for each row that is deleted.
    return Assignment.objects.filter(study=study).exclude(round=Assignment.Round.ADJUDICATION)


@transaction.atomic
def apply_plan(study: Study, design: Design, *, by: User | None) -> None:
    """Save the plan and deal afresh all that nobody has opened."""
    lock_study(study)
    plan = design.plan
    plan.study, plan.pk = study, Plan.objects.filter(study=study).values_list("pk", flat=True).first()
    plan.save()
    for kind, name in Plan.PEOPLE.items():
        getattr(plan, name).set(design.people.get(kind, []))
    for kind, name in Plan.TASKS_LEFT_OUT.items():
        getattr(plan, name).set(design.tasks_left_out.get(kind, []))
    unopened = _planned(study).exclude(STARTED)
    # Locked first: whoever is opening one of these right now finishes, and keeps it.
    list(unopened.select_for_update().values_list("pk"))
    unopened.only("pk").delete()
    record(by, "plan.applied", study)
    extend_plan(study)


@transaction.atomic
def leave_plan(member: Member) -> None:
    """Take a member out of the plan for each role that they no longer have."""
    plan = Plan.objects.filter(study=member.study).first()
    if plan is None:
        return
    for kind, name in Plan.PEOPLE.items():
        planned = getattr(plan, name)
        if not getattr(member, ROLE_FOR_KIND[kind]) and planned.contains(member):
            planned.remove(member)
            queue_planning(member.study)


@transaction.atomic
def extend_plan(study: Study) -> None:
    """Hand out what is new, and what was left by people who are no longer in the plan."""
    lock_study(study)
    design = Design.saved(Plan.objects.get(study=study))
    for kind, people in design.people.items():
        left_open = _planned(study).filter(kind=kind, state=State.OPEN).exclude(member__in=people)
        left_open.filter(submission=None).update(state=State.HANDED_ON)
        # A submission that its author had reopened stands.
        left_open.update(state=State.SUBMITTED)
    proposal = Proposal(study, design, afresh=False)
    for recording, frames in proposal.new_key_frames.items():
        create_key_frames(recording, frames, by=None)
    for kind in proposal.deals:
        _write(proposal, kind)
    # What an admin still has to answer decides what their figures may include.
    queue_agreement(study)


def _write(proposal: Proposal, kind: str) -> None:
    study, new = proposal.study, proposal.deals[kind].new
    if not new:
        return
    given = proposal.given(kind)
    recording_ids = dict(proposal.filed.values_list("number", "pk"))
    members = dict(study.members.values_list("number", "pk"))
    key_frames = KeyFrame.objects.filter(recording__study=study)
    key_frame_ids = {
        Item(r, f): pk for r, f, pk in key_frames.values_list("recording__number", "frame_index", "pk")
    }

    def assignment(slot: Slot, position: int) -> Assignment:
        return Assignment(
            study=study,
            member_id=members[slot.person],
            kind=kind,
            round=slot.round,
            recording_id=recording_ids[slot.item.recording],
            key_frame_id=key_frame_ids.get(slot.item),
            start=proposal.design.start(kind, slot.round),
            position=position,
        )

    lists: defaultdict[int, list[Slot]] = defaultdict(list)
    for slot in (*given, *new):
        lists[slot.person].append(slot)
    rows: dict[Slot, Assignment] = {}
    for person in {slot.person for slot in new}:
        # What a person has opened keeps its place; the rest is shuffled together with the new work.
        opened = {
            slot: given[slot].position for slot in lists[person] if slot in given and given[slot].started
        }
        last = max(opened, key=opened.__getitem__, default=None)
        order = work_order(study.seed, [s for s in lists[person] if s not in opened], proposal.sources, last)
        for position, slot in enumerate(order, start=opened[last] + 1 if last else 1):
            if slot not in given or given[slot].position != position:
                rows[slot] = assignment(slot, position)
    for slot, row in rows.items():
        if slot in given:
            row.pk = given[slot].id
    for slot, row in rows.items():
        if slot.round == REPEAT:
            original = slot._replace(round=FIRST)
            row.repeat_of_id = given[original].id if original in given else rows[original].pk
    Assignment.objects.bulk_create(
        rows.values(),
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["position"],
    )
