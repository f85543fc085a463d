"""Which revision is gold for each item, and how settled that is. docs/reviewer.md gives the rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from annotator.core.disagreement import disagreement
from annotator.models import Assignment, DisputeRules, Review, Revision, Study
from annotator.models.review import ANSWERING

Round = Assignment.Round
BATCH = 250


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


class _Known(NamedTuple):
    basis: int
    disagreement: float | None
    decision_id: int | None
    decision_basis: int | None
    decision_state: str | None


def basis_of(revision_ids: Iterable[int]) -> int:
    return sum(revision_ids)


def _known(study: Study, kinds: Sequence[str]) -> dict[Item, _Known]:
    rows = study.review_items.filter(
        Q(disagreement__isnull=False) | Q(decision__isnull=False), kind__in=kinds
    )
    facts = (
        "basis",
        "disagreement",
        "decision__assignment__submission",
        "decision__basis",
        "decision__state",
    )
    return {
        Item(*row[:3]): _Known(*row[3:]) for row in rows.values_list("kind", "recording", "key_frame", *facts)
    }


def measured(items: list[tuple[Item, list[int]]]) -> Iterator[tuple[Item, float | None]]:
    """Each item's disagreement, given the revisions of its answers."""
    for start in range(0, len(items), BATCH):
        batch = items[start : start + BATCH]
        wanted = Revision.objects.filter(pk__in=[pk for _, given in batch for pk in given])
        read = dict(wanted.values_list("pk", "answer"))
        for item, given in batch:
            yield item, disagreement(item.kind, [read[pk] for pk in given])


def gold_of(study: Study, answers: QuerySet[Assignment], kind: str | None = None) -> list[Gold]:
    """Every item that has an answer among `answers` or open work in the study, in no particular order."""
    kinds = [kind] if kind else Assignment.Kind.values
    given: defaultdict[Item, list[Given]] = defaultdict(list)
    decisions: dict[int, Given] = {}
    counted = answers.filter(kind__in=kinds, round__in=[*ANSWERING, Round.ADJUDICATION]).order_by()
    for row in counted.exclude(submission=None).values_list(
        "kind", "recording", "key_frame", "submission", "member", "round"
    ):
        if row[5] == Round.ADJUDICATION:
            decisions[row[3]] = Given(*row[3:])
        else:
            given[Item(*row[:3])].append(Given(*row[3:]))
    still_open = study.assignments.filter(kind__in=kinds, round__in=ANSWERING, state=Assignment.State.OPEN)
    unfinished = {Item(*row) for row in still_open.order_by().values_list("kind", "recording", "key_frame")}

    known, rules = _known(study, kinds), DisputeRules.of(study)
    bases = {item: basis_of(one.revision_id for one in own) for item, own in given.items()}
    apart = {item: facts.disagreement for item, facts in known.items() if facts.basis == bases.get(item)}
    # Only what arrived in bulk a moment ago has no stored figure yet.
    unmeasured = [item for item, own in given.items() if len(own) > 1 and item not in apart]
    apart.update(measured([(item, [one.revision_id for one in given[item]]) for item in unmeasured]))

    def describe(item: Item) -> Gold:
        own = tuple(sorted(given.get(item, ()), key=lambda one: (one.round, one.revision_id)))
        facts, distance = known.get(item), apart.get(item)
        decision = decisions.get(facts.decision_id or 0) if facts else None
        outdated = bool(facts and decision and facts.decision_basis != bases.get(item))
        gold = (decision,) if decision else tuple(one for one in own if one.round == Round.FIRST)
        if item in unfinished or not gold:
            status = Status.UNFINISHED
        elif facts and decision and not outdated:
            status = (
                Status.CONSENSUS if facts.decision_state == Review.State.CONSENSUS else Status.ADJUDICATED
            )
        elif outdated or (distance is not None and distance > rules.tolerance(item.kind)):
            status = Status.IN_DISPUTE
        else:
            status = Status.UNREVIEWED
        return Gold(item, status, gold, own, distance, outdated)

    return [describe(item) for item in given.keys() | unfinished]
