"""What an admin sees of a study's eyebrow suggestions and answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, QuerySet, Subquery

from annotator.access.blinding import marked_blind, visible_answers
from annotator.core.disagreement import intervals_of, is_usable
from annotator.core.intervals import Interval
from annotator.models import Assignment, BrowSuggestions, Member, Recording
from annotator.models.review import ANSWERING
from annotator.reports.brow_gold import gold_events

GAINS = {"f1": "F1", "precision": "Precision", "recall": "Recall"}


class IntervalSet(NamedTuple):
    title: str
    intervals: Sequence[Interval]
    is_answer: bool = True

    @property
    def events(self) -> int:
        return sum(bool(one.label) for one in self.intervals)


def listed_videos(admin: Member) -> QuerySet[Recording]:
    newest = BrowSuggestions.objects.filter(recording=OuterRef("pk")).exclude(
        recording__in=marked_blind(admin)
    )
    newest = newest.order_by("-created_at")[:1]
    answers = Assignment.objects.filter(
        recording=OuterRef("pk"), kind=Assignment.Kind.INTERVALS, round__in=ANSWERING
    )
    answered = answers.exclude(submission=None).order_by().values("recording").annotate(count=Count("pk"))
    return (
        admin.study.recordings.filter(is_photo=False)
        .select_related("participant", "task", "tracker_import")
        .annotate(
            method=Subquery(newest.values("method")),
            sure_events=Subquery(newest.values("sure_events")),
            answers=Subquery(answered.values("count")),
        )
    )


def interval_sets(admin: Member, recording: Recording) -> dict[str, IntervalSet]:
    """What this admin may download, by the name that it has in an address."""
    gold = gold_events(admin, recording)
    sets = {"gold": IntervalSet("Gold", gold[0].intervals)} if gold else {}
    answers = visible_answers(admin).filter(
        recording=recording, kind=Assignment.Kind.INTERVALS, round__in=ANSWERING
    )
    for one in answers.select_related("submission", "member__user").order_by("round"):
        if one.submission and is_usable(one.submission.answer):
            title = f"{one.get_round_display()} round, by {one.member}"
            sets[one.member.code] = IntervalSet(title, intervals_of(one.submission.answer))
    newest = recording.brow_suggestions.exclude(recording__in=marked_blind(admin)).last()
    if newest and newest.saw_a_face:
        sets["suggestions"] = IntervalSet("Suggestions, classes A to E", newest.read_segments(), False)
    return sets


def gain_rows(proposal: dict[str, Any]) -> list[dict[str, Any]]:
    before, after = proposal["before"], proposal["after"]
    return [
        {
            "name": name,
            "before": before[key],
            "after": after[key],
            "gain": round(after[key] or 0, 2) - round(before[key] or 0, 2),
        }
        for key, name in GAINS.items()
    ]
