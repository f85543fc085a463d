"""What differs between two releases of one study."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from annotator.core.disagreement import Answer, disagreement, intervals_of, is_usable, placed_points
from annotator.core.scale import Scale
from annotator.core.wording import counted
from annotator.models import Release
from annotator.reports.release.card import status_name
from annotator.reports.release.check import item_name
from annotator.reports.release.snapshot import Kind, Part, revision_rows
from annotator.reports.release.tally import gold_items
from annotator.reports.review import apart_in_words

CHANGES = ("changed", "removed", "added", "new status", "unchanged")
RECORDINGS = "Recordings"
FILED = ("participant", "group", "visit", "task", "consent", "split")
PROTOCOL = {
    "study": "the study’s name",
    "scale": "the rating scale",
    "tasks": "the tasks",
    "control_group": "the control group",
    "plan": "the plan",
    "dispute_rules": "the dispute rules",
    "split_rule": "the seed or shares of the splits",
}


class Difference(NamedTuple):
    recording: str
    about: str
    item: str
    change: str
    detail: str


@dataclass
class Comparison:
    protocol: list[str]
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    differences: list[Difference] = field(default_factory=list)

    @property
    def rows(self) -> list[tuple[str, list[int]]]:
        return [(about, [own[change] for change in CHANGES]) for about, own in self.counts.items()]

    def note(self, difference: Difference) -> None:
        self.counts[difference.about][difference.change] += 1
        if difference.change != "unchanged":
            self.differences.append(difference)


def _scores(answers: list[Answer], key: str) -> list[int]:
    return sorted(one["scores"][key] for one in answers if is_usable(one) and key in one["scores"])


def _rating_change(old: list[Answer], new: list[Answer], scale: Scale) -> str:
    def mean(scores: list[int]) -> str:
        return f"{round(fmean(scores), 2):g} of {counted(len(scores), 'score')}" if scores else "none"

    pairs = ((aspect.name, _scores(old, aspect.key), _scores(new, aspect.key)) for aspect in scale.aspects)
    return "; ".join(f"{name} {mean(was)} → {mean(now)}" for name, was, now in pairs if was != now)


def _gold_change(kind: str, old: list[Answer], new: list[Answer], scale: Scale) -> str:
    """Empty if the gold says the same, even in another revision."""
    if kind == Kind.RATING:
        return _rating_change(old, new, scale)
    [was], [now] = old, new
    if not (is_usable(was) and is_usable(now)):
        return "" if is_usable(was) == is_usable(now) else f"Now {'usable' if is_usable(now) else 'unusable'}"
    if kind == Kind.INTERVALS:
        before, after = set(intervals_of(was)), set(intervals_of(now))
        return f"{counted(len(before - after), 'event')} gone, {len(after - before)} new" * (before != after)
    if any(was[mark] != now[mark] for mark in ("occluded", "unplaceable")):
        return "Other points are covered or not placed"
    moved = placed_points(was).tobytes() != placed_points(now).tobytes()
    return apart_in_words(kind, disagreement(kind, [was, now]) or 0) if moved else ""


def _revised(old: Part | None, new: Part | None) -> dict[tuple[str, int | None], list[list[int]]]:
    """The old and the new revisions of each item that has other gold in the two."""
    before, after = gold_items(old), gold_items(new)
    revisions = {
        item: [[entry["revision"] for entry in side[item]] for side in (before, after)]
        for item in before.keys() & after.keys()
    }
    return {item: sides for item, sides in revisions.items() if sides[0] != sides[1]}


def _item_differences(
    code: str, old: Part | None, new: Part | None, answers: dict[int, Answer], scale: Scale
) -> Iterator[Difference]:
    before, after, revised = gold_items(old), gold_items(new), _revised(old, new)
    for item in sorted(before.keys() | after.keys()):
        kind, frame = item
        change, detail = "unchanged", ""
        if item in revised:
            was, now = ([answers[pk] for pk in side] for side in revised[item])
            detail = _gold_change(kind, was, now, scale)
        if item not in before or item not in after:
            change = "added" if item in after else "removed"
        elif detail:
            change = "changed"
        elif (status := before[item][0]["status"]) != (later := after[item][0]["status"]):
            change, detail = "new status", f"{status_name(status)} → {status_name(later).lower()}"
        yield Difference(code, Kind(kind).label, item_name(kind, frame), change, detail)


def _filing_difference(code: str, old: Part | None, new: Part | None) -> Difference:
    if old is None or new is None:
        return Difference(code, RECORDINGS, "The recording", "added" if new else "removed", "")
    pairs = ((name, old.get(name), new.get(name)) for name in FILED)
    detail = "; ".join(
        f"{name.capitalize()} {was or 'none'} → {now or 'none'}" for name, was, now in pairs if was != now
    )
    return Difference(code, RECORDINGS, "Filing", "changed" if detail else "unchanged", detail)


def _parts_that_differ(old: Release, new: Release) -> list[dict[str, Part]]:
    """Of each release. The database compares them, so that only these are read."""
    earlier = old.recordings.filter(recording=OuterRef("recording")).order_by().values("part")
    same = list(new.recordings.filter(part=Subquery(earlier)).values_list("recording", flat=True))
    others = (one.recordings.exclude(recording__in=same).values_list("part", flat=True) for one in (old, new))
    return [{part["recording"]: part for part in parts} for parts in others]


def compare_releases(old: Release, new: Release) -> Comparison:
    comparison = Comparison([name for key, name in PROTOCOL.items() if old.facts[key] != new.facts[key]])
    scale = Scale.from_json(new.facts["scale"])
    before, after = _parts_that_differ(old, new)
    pairs = {code: (before.get(code), after.get(code)) for code in sorted(before.keys() | after.keys())}
    revised = (sides for pair in pairs.values() for sides in _revised(*pair).values())
    answers = dict(revision_rows((pk for was, now in revised for pk in was + now), "answer"))
    # The recordings that were not read are the same in both, so all their gold is unchanged.
    alike = Counter(new.tally["gold_items"])
    alike.subtract(kind for part in after.values() for kind, _ in gold_items(part))
    comparison.counts[RECORDINGS]["unchanged"] = new.tally["total"]["recordings"] - len(after)
    for kind in sorted(+alike):
        comparison.counts[Kind(kind).label]["unchanged"] = alike[kind]
    for code, (was, now) in pairs.items():
        comparison.note(_filing_difference(code, was, now))
        for difference in _item_differences(code, was, now, answers, scale):
            comparison.note(difference)
    comparison.differences.sort(key=lambda difference: CHANGES.index(difference.change))
    return comparison
