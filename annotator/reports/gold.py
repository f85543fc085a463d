"""Which revision is gold for each item, and how settled that is. docs/reviewer.md gives the rules."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from enum import StrEnum
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.db.models import F, QuerySet

from annotator.core.disagreement import disagreement
from annotator.models import Assignment, DisputeRules, Review, Revision, Study
from annotator.models.base import as_text
from annotator.models.review import ANSWERING

Round = Assignment.Round
BATCH = 250
KEY = itemgetter(0)
Key = TypeVar("Key")


class Status(StrEnum):
    UNFINISHED = "unfinished"
    UNREVIEWED = "unreviewed"
    IN_DISPUTE = "in_dispute"
    ADJUDICATED = "adjudicated"
    CONSENSUS = "consensus"


class Item(NamedTuple):
    kind: str
    recording_id: UUID
    key_frame_id: UUID | None


class Given(NamedTuple):
    """One person's last submission."""

    revision_id: int
    member_id: UUID
    round: str


class Gold(NamedTuple):
    item: Item
    status: Status
    gold: tuple[Given, ...]
    """The decision; else the first round, which for ratings is every rater. Empty if there is neither."""
    answers: tuple[Given, ...]
    """First and second rounds. Calibration and hidden repeats never count."""
    disagreement: float | None
    outdated: bool
    """An answer arrived after the decision, so the item is unfinished or in dispute again."""


def basis_of(revision_ids: Iterable[int]) -> int:
    return sum(revision_ids)


def measured(items: list[tuple[Key, str, list[int]]]) -> Iterator[tuple[Key, float | None]]:
    """Each item's disagreement, given its kind and the revisions of its answers."""
    for start in range(0, len(items), BATCH):
        batch = items[start : start + BATCH]
        wanted = Revision.objects.filter(pk__in=[pk for *_, given in batch for pk in given])
        read = dict(wanted.values_list("pk", "answer"))
        for item, kind, given in batch:
            yield item, disagreement(kind, [read[pk] for pk in given])


class Standings:
    """The status of each item of one kind that has an answer among `answers`, or open work in the study.

    An item goes by the text of its key frame's or recording's identifier, and an answer is a row of that,
    its revision, its recording and the `more` columns. An object for each would take a large study a second.
    """

    def __init__(self, study: Study, answers: QuerySet[Assignment], kind: str, *more: Any) -> None:
        self.kind, self._key = kind, as_text(Assignment.item_field(kind))
        answers = answers.filter(kind=kind, submission__isnull=False).order_by()
        columns: tuple[Any, ...] = (self._key, "submission", as_text("recording"), *more)
        self.firsts, self.seconds = (
            list(answers.filter(round=one).values_list(*columns)) for one in ANSWERING
        )
        self.answers = self.firsts + self.seconds
        self.answer_counts = Counter(map(KEY, self.answers))
        self._with_first = dict.fromkeys(map(KEY, self.firsts), Status.UNREVIEWED)
        self.status = dict.fromkeys(map(KEY, self.seconds), Status.UNFINISHED) | self._with_first

        still_open = study.assignments.filter(kind=kind, round__in=ANSWERING, state=Assignment.State.OPEN)
        self._unfinished = dict(still_open.order_by().values_list(self._key, as_text("recording")))
        standing = answers.filter(round=Round.ADJUDICATION, review__item__decision=F("review"))
        decisions = standing.values_list(*columns, "review__basis", "review__state")
        self.decided = {
            row[0]: row for row in decisions if row[0] in self.status or row[0] in self._unfinished
        }

        revisions = self._revisions_to_weigh()
        self.apart = self._disagreements(study, revisions)
        self.outdated = {
            key for key, (*_, basis, _) in self.decided.items() if basis != basis_of(revisions[key])
        }
        self._settle(DisputeRules.of(study).tolerance(kind))

    def _revisions_to_weigh(self) -> dict[str, list[int]]:
        """Of the items that have several answers, or a decision."""
        several = (key for key, count in self.answer_counts.items() if count > 1)
        revisions: dict[str, list[int]] = {key: [] for key in (*several, *self.decided)}
        for row in self.answers:
            if row[0] in revisions:
                revisions[row[0]].append(row[1])
        return revisions

    def _disagreements(self, study: Study, revisions: dict[str, list[int]]) -> dict[str, float | None]:
        stored = study.review_items.filter(kind=self.kind, disagreement__isnull=False)
        apart = {
            key: distance
            for key, basis, distance in stored.values_list(self._key, "basis", "disagreement")
            if basis == basis_of(revisions.get(key, ()))
        }
        # Only what arrived in bulk a moment ago has no stored figure yet.
        unmeasured = [
            (key, self.kind, own) for key, own in revisions.items() if len(own) > 1 and key not in apart
        ]
        return apart | dict(measured(unmeasured))

    def _settle(self, tolerance: float) -> None:
        """Each rule overrides those before it."""
        for key, distance in self.apart.items():
            if distance is not None and distance > tolerance and key in self._with_first:
                self.status[key] = Status.IN_DISPUTE
        for key, (*_, state) in self.decided.items():
            self.status[key] = Status.CONSENSUS if state == Review.State.CONSENSUS else Status.ADJUDICATED
        self.status |= dict.fromkeys(self.outdated, Status.IN_DISPUTE)
        self.status |= dict.fromkeys(self._unfinished, Status.UNFINISHED)

    def add_unplanned(self, recordings: dict[str, str]) -> None:
        self._unfinished |= recordings
        self.status |= dict.fromkeys(recordings, Status.UNFINISHED)

    def has_gold(self, key: str) -> bool:
        return key in self._with_first or key in self.decided

    def recordings_of(self, keys: Container[str]) -> dict[str, str]:
        answered = {row[0]: row[2] for row in self.answers if row[0] in keys}
        return answered | {key: recording for key, recording in self._unfinished.items() if key in keys}


def _gold_of_kind(study: Study, answers: QuerySet[Assignment], kind: str) -> Iterator[Gold]:
    found, parsed = Standings(study, answers, kind, as_text("member")), cache(UUID)
    given: defaultdict[str, list[Given]] = defaultdict(list)
    for name, rows in zip(ANSWERING, (found.firsts, found.seconds), strict=True):
        for key, revision, _, member in sorted(rows, key=itemgetter(1)):
            given[key].append(Given(revision, parsed(member), name.value))
    for key, recording in found.recordings_of(found.status).items():
        own = tuple(given.get(key, ()))
        gold = tuple(one for one in own if one.round == Round.FIRST)
        if row := found.decided.get(key):
            gold = (Given(row[1], parsed(row[3]), Round.ADJUDICATION.value),)
        key_frame_id = UUID(key) if kind == Assignment.Kind.LANDMARKS else None
        item = Item(kind, parsed(recording), key_frame_id)
        yield Gold(item, found.status[key], gold, own, found.apart.get(key), key in found.outdated)


def gold_of(study: Study, answers: QuerySet[Assignment], kind: str | None = None) -> list[Gold]:
    """Every item that has an answer among `answers` or open work in the study, in no particular order."""
    kinds = [str(kind)] if kind else Assignment.Kind.values
    return [gold for one in kinds for gold in _gold_of_kind(study, answers, one)]
