"""The check before a freeze: what is unfinished, in dispute or unreviewed, as one admin may see it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from annotator.access.blinding import visible_answers
from annotator.access.releases import withheld_answers
from annotator.core.disagreement import INCOMPARABLE
from annotator.models import Assignment, KeyFrame, Member, Participant, Recording
from annotator.reports.agreement.table import counted
from annotator.reports.gold import Gold, Item, Status, gold_of

Kind = Assignment.Kind
UNSETTLED = (Status.IN_DISPUTE, Status.UNFINISHED, Status.UNREVIEWED)
STATUSES = (*UNSETTLED, *(status for status in Status if status not in UNSETTLED))


class Listed(NamedTuple):
    recording: Recording
    item: str
    note: str


def item_name(kind: str, frame_index: int | None) -> str:
    return Kind(kind).label + ("" if frame_index is None else f", frame {frame_index}")


@dataclass(frozen=True)
class Check:
    viewer: Member
    items: list[Gold]
    untouched: set[int]
    cautions: list[str]

    @cached_property
    def counts(self) -> list[tuple[str, list[tuple[Status, int]]]]:
        found = Counter((one.item.kind, one.status) for one in self.items)
        rows = [(kind.label, [(status, found[kind.value, status]) for status in STATUSES]) for kind in Kind]
        return [(label, row) for label, row in rows if any(count for _, count in row)]

    def having(self, status: str) -> list[Gold]:
        """The worst disagreement first, then the untouched."""
        study = self.viewer.study
        numbers = dict(study.recordings.values_list("pk", "number"))
        return sorted(
            (one for one in self.items if one.status == status),
            key=lambda one: (
                -(one.disagreement or 0),
                not self._is_untouched(one),
                numbers.get(one.item.recording_id, 0),
                one.item.kind,
                one.item.key_frame_id.int if one.item.key_frame_id else 0,
            ),
        )

    def _is_untouched(self, one: Gold) -> bool:
        return any(given.revision_id in self.untouched for given in one.gold)

    def _note(self, one: Gold) -> str:
        if one.status == Status.UNFINISHED:
            return "Its gold is frozen as it is now" if one.gold else "No gold yet"
        if one.outdated:
            return "Answered again after the decision"
        if one.status == Status.IN_DISPUTE:
            return apart_in_words(one.item.kind, one.disagreement or 0)
        if self._is_untouched(one):
            return "Submitted without moving a point"
        return "The answers agree" if len(one.answers) > 1 else "One answer"

    def described(self, items: Sequence[Gold]) -> list[Listed]:
        recordings = Recording.objects.in_bulk({one.item.recording_id for one in items})
        frames = KeyFrame.objects.only("frame_index").in_bulk(
            {one.item.key_frame_id for one in items} - {None}
        )
        indices: dict[UUID | None, int] = {pk: frame.frame_index for pk, frame in frames.items()}
        return [
            Listed(
                recordings[one.item.recording_id],
                item_name(one.item.kind, indices.get(one.item.key_frame_id)),
                self._note(one),
            )
            for one in items
        ]


def apart_in_words(kind: str, distance: float) -> str:
    if distance >= INCOMPARABLE:
        return "One answer is unusable, or has no point in common"
    if kind == Kind.LANDMARKS:
        return f"{distance:.2f}% nRMSE apart"
    return f"Scores {distance:g} apart" if kind == Kind.RATING else counted(int(distance), "unmatched event")


def check_study(viewer: Member) -> Check:
    study, answers = viewer.study, visible_answers(viewer)
    items = gold_of(study, answers)
    unplanned = KeyFrame.objects.filter(recording__study=study, assignments=None).values_list(
        "recording", "pk"
    )
    items += [
        Gold(Item(Kind.LANDMARKS.value, *row), Status.UNFINISHED, (), (), None, False) for row in unplanned
    ]
    unmoved = answers.filter(round=Assignment.Round.FIRST, submission__points_moved=0)
    untouched = set(
        unmoved.exclude(submission__answer__unusable__regex=r"\S").values_list("submission", flat=True)
    )
    untouched &= {given.revision_id for one in items for given in one.gold}

    answered = {one.item.recording_id for one in items if one.answers}
    recordings = list(study.recordings.values_list("pk", "participant", "participant__consent"))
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
    return Check(viewer, items, untouched, cautions)
