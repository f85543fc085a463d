"""The check before a freeze: what is unfinished, in dispute or unreviewed, as one admin may see it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from annotator.access.blinding import visible_answers
from annotator.access.releases import withheld_answers
from annotator.core.wording import counted
from annotator.models import Assignment, KeyFrame, Member, Participant, Recording, Revision
from annotator.models.base import as_text
from annotator.models.work import marked_unusable
from annotator.reports.gold import Standings, Status
from annotator.reports.review import apart_in_words

Kind = Assignment.Kind
UNSETTLED = (Status.IN_DISPUTE, Status.UNFINISHED, Status.UNREVIEWED)
STATUSES = (*UNSETTLED, *(status for status in Status if status not in UNSETTLED))
# What an item is sorted by, which ends with its recording's number, its kind and its key.
Place = tuple[float, bool, int, str, str]


class Listed(NamedTuple):
    recording: Recording
    item: str
    note: str


def item_name(kind: str, frame_index: int | None) -> str:
    return Kind(kind).label + ("" if frame_index is None else f", frame {frame_index}")


@dataclass(frozen=True)
class Check:
    viewer: Member
    kinds: dict[str, Standings]
    untouched: set[str]
    """The faces whose gold was submitted without moving a point."""
    cautions: list[str]

    @cached_property
    def counts(self) -> list[tuple[str, list[tuple[Status, int]]]]:
        found = {Kind(kind).label: Counter(own.status.values()) for kind, own in self.kinds.items()}
        return [(label, [(one, own[one]) for one in STATUSES]) for label, own in found.items() if own]

    def has(self, status: str) -> bool:
        return any(status in own.status.values() for own in self.kinds.values())

    def having(self, status: str) -> list[Place]:
        """The worst disagreement first, then the untouched."""
        numbers = dict(self.viewer.study.recordings.values_list(as_text("pk"), "number"))
        places: list[Place] = []
        for kind, own in self.kinds.items():
            recordings = own.recordings_of({key for key, its in own.status.items() if its == status})
            places += (
                (-(own.apart.get(key) or 0), key not in self.untouched, numbers.get(recording, 0), kind, key)
                for key, recording in recordings.items()
            )
        return sorted(places)

    def _note(self, own: Standings, key: str) -> str:
        if own.status[key] == Status.UNFINISHED:
            return "Its gold is frozen as it is now" if own.has_gold(key) else "No gold yet"
        if key in own.outdated:
            return "Answered again after the decision"
        if own.status[key] == Status.IN_DISPUTE:
            return apart_in_words(own.kind, own.apart[key] or 0)
        if key in self.untouched:
            return "Submitted without moving a point"
        return "The answers agree" if own.answer_counts[key] > 1 else "One answer"

    def described(self, places: Sequence[Place]) -> list[Listed]:
        recordings = self.viewer.study.recordings.filter(number__in={number for *_, number, _, _ in places})
        numbered = {recording.number: recording for recording in recordings}
        frames = KeyFrame.objects.only("frame_index").in_bulk({UUID(key) for *_, key in places})
        indices = {pk: frame.frame_index for pk, frame in frames.items()}
        return [
            Listed(
                numbered[number], item_name(kind, indices.get(UUID(key))), self._note(self.kinds[kind], key)
            )
            for *_, number, kind, key in places
            if number in numbered
        ]


def check_study(viewer: Member) -> Check:
    study, answers = viewer.study, visible_answers(viewer)
    kinds = {kind: Standings(study, answers, kind) for kind in Kind.values}
    faces, key_frames = kinds[Kind.LANDMARKS], KeyFrame.objects.filter(recording__study=study).order_by()
    if key_frames.count() > len(faces.status):
        faces.add_unplanned(
            dict(key_frames.filter(assignments=None).values_list(as_text("pk"), as_text("recording")))
        )
    unmoved = Revision.objects.filter(points_moved=0).exclude(marked_unusable("answer"))
    firsts = answers.filter(
        kind=Kind.LANDMARKS, round=Assignment.Round.FIRST, submission__in=unmoved
    ).order_by()
    untouched = set(firsts.values_list(as_text("key_frame"), flat=True)) - faces.decided.keys()

    answered = {row[2] for own in kinds.values() for row in own.answers}
    recordings = list(
        study.recordings.values_list(as_text("pk"), "participant__code", "participant__consent")
    )
    taken = [(person, consent) for pk, person, consent in recordings if pk in answered]
    unasked = {person for person, consent in taken if consent == Participant.Consent.NOT_RECORDED}
    withheld = withheld_answers(viewer).count()
    cautions = [
        f"{text}: {counted(count, noun)}."
        for count, noun, text in (
            (len(unasked), "participant", "No consent recorded, so this release can never share their data"),
            (
                sum(person is None for person, _ in taken),
                "recording",
                "No participant, so in no split and never shared",
            ),
            (len(untouched), "face", "Submitted without moving a point"),
            (
                0 if withheld else len(recordings) - len(taken),
                "recording",
                "No submitted answer, so not in the release",
            ),
            (withheld, "answer", "Frozen too, but closed to you, with the release, until you give your own"),
        )
        if count
    ]
    return Check(viewer, kinds, untouched, cautions)
