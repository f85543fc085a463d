"""A study's eyebrow answers and suggestions, from the database to the statistics."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from annotator.core.disagreement import intervals_of, is_usable
from annotator.core.intervals_agreement import (
    Counts,
    compare_people,
    compare_suggestions,
    summarise_people,
    summarise_suggestions,
)
from annotator.models import Assignment, BrowMethod, BrowSuggestions, Member, Recording
from annotator.reports.brow_gold import GoldEvents, gold_events

Start = Assignment.Start
STARTS = {
    Start.SUGGESTIONS.value: "from suggestions",
    Start.BLANK.value: "without suggestions",
    Start.IMPORTED.value: "in another tool",
}
SOURCES = {"fitted": "facegold’s method", "paper": "the paper’s method", "file": "imported files"}

Compared = list[tuple[Counts, Recording]]


def _columns(compared: Compared) -> tuple[list[Counts], list[str]]:
    return [counts for counts, _ in compared], [str(one.participant_id or one.pk) for _, one in compared]


def between_people(viewer: Member, answers: QuerySet[Assignment]) -> list[dict[str, Any]]:
    """First round against second, apart for each way of starting. The most telling way comes first."""
    doubled = answers.filter(round=Assignment.Round.SECOND).values("recording")
    rounds: defaultdict[UUID, list[tuple[str, dict[str, Any]]]] = defaultdict(list)
    rows = answers.filter(recording__in=doubled).order_by("round")
    for recording_id, start, answer in rows.values_list("recording", "start", "unaided__answer"):
        if is_usable(answer):
            rounds[recording_id].append((start, answer))
    ways: defaultdict[tuple[str, ...], Compared] = defaultdict(list)
    for recording in viewer.study.recordings.filter(pk__in=doubled):
        if len(rounds[recording.pk]) == 2:
            starts, (first, second) = zip(*rounds[recording.pk], strict=True)
            counts = compare_people(intervals_of(first), intervals_of(second), recording.files.times_s())
            ways[starts].append((counts, recording))
    sets = [
        {
            **summarise_people(*_columns(compared)),
            "name": f"both {STARTS[a]}" if a == b else f"A {STARTS[a]}, B {STARTS[b]}",
            "shares_suggestions": a == b == Start.SUGGESTIONS,
        }
        for (a, b), compared in sorted(ways.items())
    ]
    return sorted(sets, key=lambda one: (one["shares_suggestions"], -one["recordings"]))


def _fair_suggestions(viewer: Member, gold: list[GoldEvents]) -> Iterator[tuple[GoldEvents, BrowSuggestions]]:
    """The newest. If their weights were fitted on this very gold, the earlier ones that it started from."""
    fitted_on = set(BrowMethod.of(viewer.study).fitted_on)
    answered = viewer.study.assignments.filter(kind=Assignment.Kind.INTERVALS).exclude(submission=None)
    rows = {row.pk: row for row in BrowSuggestions.objects.filter(recording__in=answered.values("recording"))}
    newest = {row.recording_id: row for row in rows.values()}
    for one in gold:
        row = newest.get(one.recording.pk)
        if row and row.method == "fitted" and str(one.recording.pk) in fitted_on:
            row = rows.get(one.started_from) if one.started_from else None
        if row and row.segments:
            yield one, row


def against_gold(viewer: Member) -> dict[str, Any]:
    """Gold that was corrected from suggestions resembles them, so it is kept apart from gold that was not."""
    gold = gold_events(viewer)
    ways: defaultdict[tuple[bool, str], Compared] = defaultdict(list)
    unwatched = 0
    for one, row in _fair_suggestions(viewer, gold):
        counts = compare_suggestions(row.read_segments(), one.intervals, one.recording.files.times_s())
        ways[one.started_from is not None, row.method].append((counts, one.recording))
        unwatched += not one.watched
    sets = [
        {
            **summarise_suggestions(*_columns(compared)),
            "key": f"{method}-{'corrected' if corrected else 'independent'}",
            "name": f"{SOURCES[method]}, gold made {STARTS[Start.SUGGESTIONS if corrected else Start.BLANK]}",
            "corrected": corrected,
        }
        for (corrected, method), compared in sorted(ways.items())
    ]
    return {
        "suggestions": sets,
        "gold_events": sum(len(one.intervals) for one in gold),
        "unwatched": unwatched,
        "without_suggestions": len(gold) - sum(one["recordings"] for one in sets),
        "refitted": bool(BrowMethod.of(viewer.study).fitted_on),
    }
