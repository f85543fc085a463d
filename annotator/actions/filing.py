"""Saying who is in a recording, and what is known about them."""

from dataclasses import astuple
from itertools import count

from django.db import transaction

from annotator.actions.agreement import queue_agreement
from annotator.actions.audit import record
from annotator.actions.brows import queue_for_participant, queue_suggestions
from annotator.actions.jobs import queue_planning
from annotator.actions.learned import follow_refiling
from annotator.actions.locks import lock_study
from annotator.actions.motion import queue_motion
from annotator.core.errors import BadInput
from annotator.core.file_names import MAX_LABEL, Filing
from annotator.models import Participant, Recording, Study, User


def _group_as_spelled(study: Study, group: str) -> str:
    """A group typed as "als" is the study's "ALS", and not a second group."""
    known = study.participants.filter(group__iexact=group).values_list("group", flat=True).first()
    return known or (study.control_group if group.casefold() == study.control_group.casefold() else group)


def check_filing(study: Study, filing: Filing) -> None:
    if any(len(label) > MAX_LABEL for label in astuple(filing)):
        raise BadInput(f"A code, group or visit can have at most {MAX_LABEL} characters.")
    if filing.task and not study.tasks.filter(code__iexact=filing.task).exists():
        raise BadInput(f"The study has no task {filing.task}.")
    if filing.group and not filing.participant:
        raise BadInput("A group belongs to a participant, and no participant was given or found in the name.")
    known = study.participants.filter(code__iexact=filing.participant).exclude(group="").first()
    if known and filing.group and known.group.casefold() != filing.group.casefold():
        raise BadInput(f"Participant {known.code} is in group {known.group}, not {filing.group}.")


def _participant(study: Study, filing: Filing) -> Participant | None:
    if not filing.participant:
        return None
    participant, _ = study.participants.get_or_create(
        code__iexact=filing.participant, defaults={"code": filing.participant}
    )
    if filing.group and not participant.group:
        participant.group = _group_as_spelled(study, filing.group)
        participant.save(update_fields=["group"])
    return participant


def forget_unused_participants(study: Study) -> None:
    """A mistyped code leaves no participant behind, unless something was recorded about them."""
    unknown = study.participants.filter(group="", consent=Participant.Consent.NOT_RECORDED)
    unknown.filter(recordings=None, deletions=None, covariate_values=None).delete()


@transaction.atomic
def file_recording(recording: Recording, filing: Filing, *, by: User | None) -> None:
    study = recording.study
    lock_study(study)
    if not filing.participant and recording.assignments.exists():
        raise BadInput("Work on this recording has been handed out, so it needs a participant.")
    was_of = recording.participant_id
    recording.participant = _participant(study, filing)
    recording.task = study.tasks.filter(code__iexact=filing.task).first()
    recording.visit = filing.visit
    recording.save(update_fields=["participant", "task", "visit"])
    if was_of and was_of != recording.participant_id:
        follow_refiling(recording, was_of)
    forget_unused_participants(study)
    record(by, "recording.filed", recording)
    if was_of is None or was_of != recording.participant_id:
        queue_suggestions(recording)
        queue_for_participant(study, was_of)
    queue_motion(recording)
    queue_planning(study)
    queue_agreement(study)


@transaction.atomic
def file_as_different_people(study: Study, *, by: User) -> None:
    """Give each recording that has no participant a new one."""
    lock_study(study)
    taken = {code.upper() for code in study.participants.values_list("code", flat=True)}
    free_codes = (code for number in count(1) if (code := f"P{number:03}") not in taken)
    for recording in study.recordings.filter(participant=None):
        recording.participant = study.participants.create(code=next(free_codes))
        recording.save(update_fields=["participant"])
        record(by, "recording.filed", recording)
    queue_planning(study)


@transaction.atomic
def change_participant(participant: Participant, *, group: str, consent: str, by: User | None) -> None:
    study = participant.study
    lock_study(study)
    was = {"group": participant.group, "consent": participant.consent}
    # Cleared first, so that the only participant of a group can correct its spelling.
    study.participants.filter(pk=participant.pk).update(group="")
    participant.group, participant.consent = _group_as_spelled(study, group), consent
    participant.save(update_fields=["group", "consent"])
    changed = [name for name, value in was.items() if value != getattr(participant, name)]
    record(by, "participant.changed", participant, changed=changed)
    queue_agreement(study)
