"""A plan's outcome in numbers, before anything is created."""

from collections import Counter
from typing import NamedTuple

from annotator.core.dealing import SECOND, Deal, count_of
from annotator.models import Assignment, Member, Study
from annotator.reports.planning import Design, Proposal
from annotator.reports.setup import waiting_for_review


class Share(NamedTuple):
    member: Member
    counts: list[int]
    total: int


class KindPreview(NamedTuple):
    kind: str
    item_count: int
    rounds: list[str]
    shares: list[Share]


class Stratum(NamedTuple):
    name: str
    faces: int
    twice: int


class Preview(NamedTuple):
    kinds: list[KindPreview]
    strata: dict[str, list[Stratum]]
    unplaced: int
    waiting: int


def _kind_preview(kind: str, deal: Deal, members: dict[int, Member]) -> KindPreview:
    counts = +Counter({share: count_of(items) for share, items in deal.work.items()})
    rounds = [name for name in Assignment.Round.values if any(name == used for _, used in counts)]
    rows = {person: [counts[person, name] for name in rounds] for person, _ in sorted(counts)}
    shares = [Share(members[person], row, sum(row)) for person, row in rows.items()]
    return KindPreview(kind, count_of(deal.items), rounds, shares)


def _strata(deal: Deal, trait: str) -> list[Stratum]:
    faces, twice = Counter[str](), Counter[str]()
    for counts, lists in ((faces, [deal.items]), (twice, deal.lists(SECOND))):
        for own in lists:
            for number in own.keys() & deal.sources.keys():
                counts[getattr(deal.sources[number], trait)] += len(own[number])
    return [Stratum(name, count, twice[name]) for name, count in sorted(faces.items())]


def preview_plan(study: Study, design: Design) -> Preview:
    deals = Proposal(study, design, afresh=True).deals
    members = {member.number: member for member in study.members.select_related("user")}
    return Preview(
        kinds=[_kind_preview(kind, deal, members) for kind, deal in deals.items() if any(deal.work.values())],
        strata={trait: _strata(deals[Assignment.Kind.LANDMARKS], trait) for trait in ("group", "task")},
        unplaced=sum(deal.unplaced for deal in deals.values()),
        waiting=waiting_for_review(study).count(),
    )
