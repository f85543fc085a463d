"""Reading the log: a study's entries with its members' sign-ins, newest first."""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from annotator.access.blinding import unanswered
from annotator.models import Assignment, AuditEvent, Member

Kind = AuditEvent.Kind
READ_AT_ONCE = 2000
NO_SUBJECT = ("", "None")
UUID_TEXT = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
WITHHELD = "Withheld while you have open work"


@dataclass(frozen=True)
class Filters:
    person: Member | None = None
    kind: str = ""
    first_day: date | None = None
    last_day: date | None = None


class Event(NamedTuple):
    at: datetime
    id: int
    user: int | None
    kind: str
    action: str
    subject: str
    details: dict[str, Any]


class Subject(NamedTuple):
    name: str = ""
    route: str = ""
    is_of_a_recording: bool = False


class Entry(NamedTuple):
    id: int
    at: datetime
    person: str
    kind: str
    action: str
    subject: Subject
    identifier: str
    details: str

    @property
    def what(self) -> str:
        words = re.sub("[._]", " ", self.action.removeprefix("user.")).replace("sign in", "sign-in")
        return words.capitalize()


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_shown(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_shown, value)) or "none"
    if isinstance(value, float):
        return f"{value:g}"
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


class Log:
    """As one admin may see it."""

    def __init__(self, admin: Member, filters: Filters) -> None:
        self.admin, self.filters = admin, filters
        self.members = list(admin.study.members.select_related("user"))
        self.people: dict[int | None, str] = {member.user_id: str(member) for member in self.members}
        # For all recordings or none: a gap beside just one would give its hidden repeat away.
        self.is_blind = unanswered(admin).exists()
        self._subjects = {str(one.pk): Subject(str(one)) for one in self.members}
        self._subjects |= {str(one.user_id): Subject(str(one)) for one in self.members}
        self._subjects[str(admin.study_id)] = Subject("The study")

    def _sources(self) -> list[QuerySet[AuditEvent]]:
        """Queries that each read one index in order. Joined by OR, they would sort the whole log."""
        filters, events = self.filters, AuditEvent.objects.all()
        if filters.kind:
            events = events.filter(kind=filters.kind)
        if filters.first_day:
            events = events.filter(at__gte=datetime.combine(filters.first_day, time.min, UTC))
        if filters.last_day:
            events = events.filter(at__lte=datetime.combine(filters.last_day, time.max, UTC))
        members = [filters.person] if filters.person else self.members
        own, outside = events.filter(study_id=self.admin.study_id), events.filter(study_id=None)
        for member in members:
            if member.left_at:
                theirs = Q(user=member.user_id) | Q(subject=str(member.user_id))
                outside = outside.exclude(theirs, at__gt=member.left_at)
        # A failed sign-in has no user, and the account as its subject.
        concerned = Q(subject__in=[str(member.user_id) for member in members])
        if filters.person:
            own = own.filter(user=filters.person.user_id)
        elif self.admin.user.creates_studies:
            concerned |= Q(subject__in=NO_SUBJECT)
        else:
            concerned |= Q(subject__in=NO_SUBJECT) & ~Q(kind=Kind.SIGN_IN)
        accounts = outside.filter(user__in=[member.user_id for member in members])
        return [own, accounts, outside.filter(concerned, user=None)]

    def _events(self, count: int, before: tuple[datetime, int] | None) -> list[Event]:
        sources = self._sources()
        if before:
            at, pk = before
            sources = [rows.filter(Q(at__lt=at) | Q(pk__lt=pk), at__lte=at) for rows in sources]
        read = [
            map(Event._make, rows.order_by("-at", "-pk").values_list(*Event._fields)[:count])
            for rows in sources
        ]
        return list(islice(heapq.merge(*read, reverse=True), count))

    def _name_subjects(self, events: list[Event]) -> None:
        """Recordings by the code that exports use. Nothing names a participant or a file."""
        study, names = self.admin.study, self._subjects
        wanted = [
            one for one in {event.subject for event in events} - names.keys() if UUID_TEXT.fullmatch(one)
        ]
        names |= dict.fromkeys(wanted, Subject())
        for recording in study.recordings.filter(pk__in=wanted).only("number", "study"):
            names[str(recording.pk)] = Subject(recording.code, "recording", is_of_a_recording=True)
        work = Assignment.objects.filter(pk__in=wanted).select_related("recording", "key_frame")
        for one in work.only("kind", "recording__number", "key_frame__frame_index").order_by():
            item = f"frame {one.key_frame.frame_index}" if one.key_frame else one.get_kind_display().lower()
            names[str(one.pk)] = Subject(f"{one.recording.code}, {item}", is_of_a_recording=True)
        for pk in study.participants.filter(pk__in=wanted).values_list("pk", flat=True):
            names[str(pk)] = Subject("A participant", "participant")
        for pk, name in study.releases.filter(pk__in=wanted).values_list("pk", "name"):
            names[str(pk)] = Subject(f"Release {name}", "release")
        for withdrawal in study.withdrawals.filter(pk__in=wanted).only("study"):
            names[str(withdrawal.pk)] = Subject(withdrawal.reference, "withdrawal")

    def _entry(self, event: Event) -> Entry:
        subject, details = self._subjects.get(event.subject, Subject()), event.details
        identifier = event.subject if UUID_TEXT.fullmatch(event.subject) else ""
        if self.is_blind and subject.is_of_a_recording:
            details = {}
            if event.kind in (Kind.VIEW, Kind.WORK):
                subject, identifier = Subject(WITHHELD), ""
        text = "; ".join(
            f"{name.replace('_', ' ')}: {_shown(value)}"
            for name, value in sorted(details.items())
            if name != "assignment"
        )
        nobody = "Nobody signed in" if event.kind == Kind.SIGN_IN else "The server or its shell"
        person = self.people.get(event.user, "An account outside the study" if event.user else nobody)
        return Entry(event.id, event.at, person, event.kind, event.action, subject, identifier, text)

    def entries(self, count: int, before: tuple[datetime, int] | None = None) -> list[Entry]:
        events = self._events(count, before)
        self._name_subjects(events)
        return [self._entry(event) for event in events]

    def batches(self) -> Iterator[list[Entry]]:
        """Short reads, so that a slow download keeps no transaction open."""
        before = None
        while batch := self.entries(READ_AT_ONCE, before):
            yield batch
            before = batch[-1].at, batch[-1].id
