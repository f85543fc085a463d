"""Counting what a snapshot holds, one recording at a time. JSON can hold the result."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from annotator.core.disagreement import Answer, is_usable
from annotator.reports.release.snapshot import Entry, Kind, Part

AMOUNTS = ("participants", "recordings", "faces", "ratings", "events")
BREAKDOWNS = ("group", "task", "split")


def amounts_of(part: Part, answers: Sequence[Answer]) -> Counter[str]:
    """Of gold that is usable."""
    amounts = Counter(recordings=1)
    for entry, answer in zip(part["entries"], answers, strict=True):
        if not (entry["gold"] and is_usable(answer)):
            continue
        if entry["kind"] == Kind.INTERVALS:
            amounts["events"] += len(answer["intervals"])
        else:
            amounts["faces" if entry["kind"] == Kind.LANDMARKS else "ratings"] += 1
    return amounts


def gold_items(part: Part | None) -> dict[tuple[str, int | None], list[Entry]]:
    """By kind and frame."""
    gold = (entry for entry in (part["entries"] if part else ()) if entry["gold"])
    return {item: list(own) for item, own in groupby(gold, lambda entry: (entry["kind"], entry["frame"]))}


def is_untouched(entry: Entry, answer: Answer) -> bool:
    return entry["points_moved"] == 0 and entry["round"] == "first" and is_usable(answer)


class Tally:
    def __init__(self) -> None:
        self.amounts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.seen: set[tuple[str, str, str]] = set()
        self.statuses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.gold_items: Counter[str] = Counter()
        self.origins: Counter[tuple[str, str, str, str]] = Counter()
        self.members: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.flags: Counter[str] = Counter()

    def add(self, part: Part, answers: Sequence[Answer]) -> None:
        amounts, person = amounts_of(part, answers), part["participant"]
        for by, name in (
            ("all", ""),
            *zip(BREAKDOWNS, (part["group"], part["task"], part["split"]), strict=True),
        ):
            self.amounts[by, name].update(amounts)
            if person and (by, name, person) not in self.seen:
                self.seen.add((by, name, person))
                self.amounts[by, name]["participants"] += 1
        self.flags["unfiled"] += not person
        statuses = {(entry["kind"], entry["frame"]): entry["status"] for entry in part["entries"]}
        for (kind, _), status in statuses.items():
            self.statuses[kind][status] += 1
        self.gold_items.update(kind for kind, _ in gold_items(part))
        for entry, answer in zip(part["entries"], answers, strict=True):
            self.members[entry["member"]][entry["kind"]] += 1
            if entry["gold"]:
                start = "review" if entry["round"] == "adjudication" else entry["start"]
                self.origins[entry["kind"], start, entry["engine"], entry["weights_sha256"]] += 1
                self.flags["unusable"] += not is_usable(answer)
                self.flags["untouched"] += is_untouched(entry, answer)

    def to_json(self) -> dict[str, Any]:
        """Lists wherever the order matters, since PostgreSQL keeps none among keys."""
        rows = [(by, name, [own[key] for key in AMOUNTS]) for (by, name), own in sorted(self.amounts.items())]
        return {
            "total": {key: self.amounts["all", ""][key] for key in AMOUNTS},
            "by": {by: [[name, *row] for own, name, row in rows if own == by] for by in BREAKDOWNS},
            "statuses": {kind: dict(counts) for kind, counts in self.statuses.items()},
            "gold_items": dict(self.gold_items),
            "origins": [[*origin, count] for origin, count in sorted(self.origins.items())],
            "members": [[code, dict(counts)] for code, counts in sorted(self.members.items())],
            "flags": {name: self.flags[name] for name in ("unfiled", "unusable", "untouched")},
        }
