"""One change to many rows of a list. If one of them refuses it, none is changed."""

from collections.abc import Iterable

from django.db import transaction

from annotator.actions.filing import change_participant, check_filing, file_recording
from annotator.actions.people import set_roles
from annotator.actions.recordings import delete_recording
from annotator.core.file_names import Filing
from annotator.models import Deletion, Member, Participant, Recording, User


@transaction.atomic
def file_recordings(recordings: Iterable[Recording], given: Filing, *, by: User) -> None:
    """What is left empty stays as each recording has it."""
    for recording in recordings:
        check_filing(recording.study, given)
        known = Filing(
            participant=recording.participant.code if recording.participant else "",
            visit=recording.visit,
            task=recording.task.code if recording.task else "",
        )
        file_recording(recording, given | known, by=by)


@transaction.atomic
def delete_recordings(recordings: Iterable[Recording], *, by: User) -> list[Deletion]:
    return [delete_recording(recording, by=by) for recording in recordings]


@transaction.atomic
def change_participants(participants: Iterable[Participant], *, group: str, consent: str, by: User) -> None:
    """What is left empty stays as each participant has it."""
    for one in participants:
        change_participant(one, group=group or one.group, consent=consent or one.consent, by=by)


@transaction.atomic
def give_role(members: Iterable[Member], role: str, *, by: User) -> None:
    for member in members:
        set_roles(member, {*member.roles, role}, by=by)


@transaction.atomic
def remove_members(members: Iterable[Member], *, by: User) -> None:
    for member in members:
        set_roles(member, [], by=by)
