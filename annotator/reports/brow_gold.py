"""Each recording's gold eyebrow events, with what a measurement against them has to know."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

from annotator.access.blinding import visible_answers
from annotator.core.disagreement import intervals_of, is_usable
from annotator.core.intervals import Interval
from annotator.models import Assignment, Member, Recording
from annotator.reports.gold import gold_of

# A missed event can hide only in what was not watched.
WATCHED_SHARE = 0.9


class GoldEvents(NamedTuple):
    recording: Recording
    intervals: list[Interval]
    started_from: UUID | None
    """The suggestions that one of the people behind it was shown."""
    watched: bool


def answer_of(intervals: Sequence[Interval], frame_count: int) -> dict[str, Any]:
    """The answer of someone who watched it all and marked these."""
    return {
        "intervals": [vars(one) for one in intervals],
        "rejected": [],
        "watched": [[0, frame_count - 1]],
        "no_events": not intervals,
        "unusable": "",
    }


def gold_events(viewer: Member, recording: Recording | None = None) -> list[GoldEvents]:
    """Of one recording or all, in their order, without those that could not be judged."""
    answers = visible_answers(viewer).filter(kind=Assignment.Kind.INTERVALS)
    if recording:
        answers = answers.filter(recording=recording)
    given = {one.submission_id: one for one in answers.select_related("submission")}
    recordings = viewer.study.recordings.select_related("participant", "task")
    by_id = {one.pk: one for one in recordings.filter(pk__in=answers.values("recording"))}
    events = []
    for one in gold_of(viewer.study, answers, Assignment.Kind.INTERVALS):
        # One that arrived between the queries is left to the job that it queued.
        chosen = given.get(one.gold[0].revision_id) if one.gold else None
        if not chosen or not chosen.submission or not is_usable(chosen.submission.answer):
            continue
        if (video := by_id.get(chosen.recording_id)) is None:
            continue
        decided = chosen.round == Assignment.Round.ADJUDICATION
        behind = [chosen, *(given.get(other.revision_id) for other in one.answers if decided)]
        authors = [author for author in behind if author]
        events.append(
            GoldEvents(
                video,
                intervals_of(chosen.submission.answer),
                next((author.suggestions_id for author in authors if author.suggestions_id), None),
                max(map(_frames_watched, authors)) >= WATCHED_SHARE * video.frame_count,
            )
        )
    return sorted(events, key=lambda one: one.recording.number)


def _frames_watched(assignment: Assignment) -> int:
    stretches = assignment.submission.answer["watched"] if assignment.submission else []
    return sum(last + 1 - first for first, last in stretches)
