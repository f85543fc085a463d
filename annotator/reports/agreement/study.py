"""A study's answers, from the database to the statistics."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations
from statistics import median
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

import numpy as np
from django.db.models import Count, QuerySet

from annotator.access.blinding import unanswered, visible_answers
from annotator.core import bootstrap, neuroface
from annotator.core.disagreement import is_usable, placed_points
from annotator.core.geometry import Floats
from annotator.core.landmark_summary import Frame, summarise_landmarks
from annotator.core.rating_summary import Rating, summarise_ratings
from annotator.core.scheme import MIRROR
from annotator.models import Assignment, Member, Plan, Recording, Study
from annotator.models.work import marked_unusable
from annotator.reports.agreement.intervals import against_gold, between_people

Kind, Round, Start = Assignment.Kind, Assignment.Round, Assignment.Start
Value = TypeVar("Value")
START_NAMES = {
    Start.PRE_LABEL.value: "pre-label",
    Start.MEAN_SHAPE.value: "mean shape",
    Start.IMPORTED.value: "unknown start (imported)",
}


class Source(NamedTuple):
    """What the figures say about a recording."""

    code: str
    participant: str
    group: str
    task: str
    mirrored: bool = False


class Way(NamedTuple):
    """How the two answers to a frame were started. Frames are only ever pooled within one way."""

    is_repeat: bool
    starts: tuple[str, ...]
    carried: bool

    @property
    def key(self) -> str:
        words = ["repeat"] * self.is_repeat + list(self.starts) + ["carried"] * self.carried
        return "-".join(words).replace("_", "")

    @property
    def name(self) -> str:
        one, other = (START_NAMES[start] for start in self.starts)
        name = "starting " + (f"both from the {one}" if one == other else f"from the {other} and the {one}")
        return name + (", with points carried over from an earlier frame" if self.carried else "")

    @property
    def shares_pre_label(self) -> bool:
        return set(self.starts) == {Start.PRE_LABEL}


class _Lookup(dict[UUID, Value]):
    """It is read again for a row that arrived meanwhile, and keeps one that has gone."""

    def __init__(self, read: Callable[[], dict[UUID, Value]]) -> None:
        super().__init__(read())
        self._read = read

    def __missing__(self, pk: UUID) -> Value:
        self.update(fresh := self._read())
        return fresh[pk]


def counted_answers(viewer: Member, kind: Assignment.Kind) -> QuerySet[Assignment]:
    """The answers that reliability rests on. An item that was discussed in calibration is no fair test."""
    item = Assignment.item_field(kind)
    calibration = viewer.study.assignments.filter(kind=kind, round=Round.CALIBRATION).values(item)
    answers = visible_answers(viewer).filter(kind=kind, unaided__isnull=False)
    return (
        answers.exclude(**{f"{item}__in": calibration}).exclude(state=Assignment.State.HANDED_ON).order_by()
    )


def _left_out(viewer: Member, kind: Assignment.Kind) -> dict[str, int]:
    item = Assignment.item_field(kind)
    work = viewer.study.assignments.filter(kind=kind).exclude(round=Round.ADJUDICATION).order_by()
    waiting = unanswered(viewer).filter(kind=kind).values(item)
    withheld = work.filter(submission__isnull=False, **{f"{item}__in": waiting})
    return {
        "withheld": withheld.values(item).distinct().count(),
        "unfinished": work.filter(state=Assignment.State.OPEN, submission=None).count(),
        "calibration_items": work.filter(round=Round.CALIBRATION).values(item).distinct().count(),
    }


def _sources(study: Study) -> dict[UUID, Source]:
    rows = study.recordings.values_list(
        "pk", "number", "participant__code", "participant__group", "task__code", "mirrored"
    )
    return {
        pk: Source(Recording(pk=pk, number=number).code, participant or "", group or "", task or "", mirrored)
        for pk, number, participant, group, task, mirrored in rows
    }


def _sample(sources: Iterable[Source]) -> dict[str, Any]:
    """Who and what was recorded, for the methods paragraph."""
    recordings = set(sources)
    group_of = {source.participant: source.group for source in recordings if source.participant}
    return {
        "recordings": len(recordings),
        "unfiled_recordings": sum(not source.participant for source in recordings),
        "participants": len(group_of),
        "groups": [[group, count] for group, count in sorted(Counter(group_of.values()).items())],
        "tasks": sorted({source.task for source in recordings} - {""}),
    }


def _repeat_gap_s(answers: QuerySet[Assignment]) -> float | None:
    times = answers.filter(repeat_of__unaided__isnull=False).values_list(
        "unaided__created_at", "repeat_of__unaided__created_at"
    )
    gaps = [(repeat - original).total_seconds() for repeat, original in times]
    return median(gaps) if gaps else None


def _ratings(viewer: Member, sources: dict[UUID, Source], codes: dict[UUID, str]) -> dict[str, Any]:
    study, answers = viewer.study, counted_answers(viewer, Kind.RATING)
    scale = study.scale
    ratings, rated, unusable, cannot_rate = [], [], 0, 0
    for recording, member, round_name, answer in answers.values_list(
        "recording", "member", "round", "unaided__answer"
    ):
        if not is_usable(answer):
            unusable += 1
            continue
        cannot_rate += len(answer["cannot_rate"])
        if scores := answer["scores"]:
            code, participant, group, _, _ = sources[recording]
            rated.append(sources[recording])
            ratings.append(
                Rating(code, participant, group, codes[member], round_name == Round.REPEAT, scores)
            )
    aspects = {aspect.key: aspect.name for aspect in scale.aspects}
    levels = range(min(scale.levels), max(scale.levels) + 1)
    return {
        **summarise_ratings(ratings, aspects, levels, study.control_group),
        **_left_out(viewer, Kind.RATING),
        "unusable": unusable,
        "cannot_rate": cannot_rate,
        "scale_name": scale.name,
        "is_neuroface": scale == neuroface.SCALE,
        "sample": _sample(rated),
        "repeat_gap_s": _repeat_gap_s(answers),
    }


def _effort(answers: QuerySet[Assignment], codes: dict[UUID, str]) -> list[dict[str, Any]]:
    work = defaultdict(list)
    for member, start, active_s, moved in answers.exclude(start=Start.IMPORTED).values_list(
        "member", "start", "unaided__active_s", "unaided__points_moved"
    ):
        work[codes[member], start].append((active_s, moved or 0))
    rows = []
    for (annotator, start), frames in sorted(work.items()):
        active_s, moved = np.array(frames).T
        rows.append(
            {
                "annotator": annotator,
                "start": START_NAMES[start],
                "n": len(frames),
                "median_active_s": float(np.median(active_s)),
                "median_moved": float(np.median(moved)),
                "untouched_pct": float(100 * np.mean(moved == 0)),
            }
        )
    return rows


class Answer(NamedTuple):
    annotator: str
    start: str
    carried: bool
    points: Floats


def _answered_twice(
    answers: QuerySet[Assignment], sources: dict[UUID, Source], codes: dict[UUID, str]
) -> dict[Way, list[tuple[Frame, Answer, Answer]]]:
    twice = (
        answers.values("key_frame").annotate(answers=Count("pk")).filter(answers__gt=1).values("key_frame")
    )
    rows = answers.filter(key_frame__in=twice).values_list(
        "recording", "key_frame__frame_index", "key_frame", "round", "member", "start", "unaided__answer"
    )
    originals: defaultdict[tuple[Source, int, UUID], list[Answer]] = defaultdict(list)
    repeats = originals.copy()
    # A few at a time: parsed, an answer takes ten times the room of its points.
    for recording, frame_index, key_frame, round_name, member, start, given in rows.iterator(chunk_size=200):
        answer = Answer(codes[member], start, given["carried"], placed_points(given))
        if sources[recording].mirrored:
            answer = answer._replace(points=answer.points[list(MIRROR)])
        kept = repeats if round_name == Round.REPEAT else originals
        kept[sources[recording], frame_index, key_frame].append(answer)

    ways = defaultdict(list)
    for item in sorted(originals):
        source, frame_index, key_frame = item
        own = [
            (one, again)
            for one in originals[item]
            for again in repeats[item]
            if again.annotator == one.annotator
        ]
        for one, other in [*combinations(originals[item], 2), *own]:
            annotators = tuple(sorted({one.annotator, other.annotator}))
            way = Way(
                len(annotators) == 1, tuple(sorted((one.start, other.start))), one.carried or other.carried
            )
            name = f"{source.code} frame {frame_index}"
            frame = Frame(name, source.participant, source.group, source.task, annotators, str(key_frame))
            ways[way].append((frame, one, other))
    return ways


def _landmarks(viewer: Member, sources: dict[UUID, Source], codes: dict[UUID, str]) -> dict[str, Any]:
    counted = counted_answers(viewer, Kind.LANDMARKS)
    # Few are unusable, so they are found once and no later query has to look inside every answer.
    unusable = list(counted.filter(marked_unusable("unaided__answer")).values_list("pk", "key_frame"))
    answers = counted.exclude(pk__in=[pk for pk, _ in unusable])
    sets = []
    # The most telling way comes first: between people, without a shared pre-label, with the most frames.
    for way, pairs in sorted(
        _answered_twice(answers, sources, codes).items(),
        key=lambda entry: (entry[0].is_repeat, entry[0].shares_pre_label, -len(entry[1]), entry[0]),
    ):
        frames, ones, others = zip(*pairs, strict=True)
        first, second = (np.array([answer.points for answer in side]) for side in (ones, others))
        if summary := summarise_landmarks(first, second, frames):
            about = {"key": way.key, "name": way.name, "is_repeat": way.is_repeat}
            sets.append({**summary, **about, "shares_pre_label": way.shares_pre_label})
    per_recording = list(answers.values_list("recording").annotate(frames=Count("key_frame", distinct=True)))
    engines = answers.filter(pre_label__isnull=False).values_list("pre_label__engine", flat=True).distinct()
    return {
        **_left_out(viewer, Kind.LANDMARKS),
        "sets": sets,
        "frames": sum(frames for _, frames in per_recording),
        "unusable": len({key_frame for _, key_frame in unusable}),
        "effort": _effort(answers, codes),
        "annotators": sorted(
            {codes[member] for member in answers.order_by().values_list("member", flat=True).distinct()}
        ),
        "engines": sorted(engines),
        "sample": _sample(sources[recording] for recording, _ in per_recording),
        "repeat_gap_s": _repeat_gap_s(answers),
    }


def _intervals(viewer: Member, sources: dict[UUID, Source], codes: dict[UUID, str]) -> dict[str, Any]:
    answers = counted_answers(viewer, Kind.INTERVALS)
    rows = list(answers.values_list("recording", "member"))
    return {
        **_left_out(viewer, Kind.INTERVALS),
        **against_gold(viewer),
        "people": between_people(viewer, answers),
        "annotators": sorted({codes[member] for _, member in rows}),
        "unusable": answers.filter(marked_unusable("unaided__answer")).count(),
        "sample": _sample(sources[recording] for recording, _ in rows),
    }


def study_figures(viewer: Member) -> dict[str, Any]:
    study = viewer.study
    sources = _Lookup(lambda: _sources(study))
    codes = _Lookup(lambda: {member.pk: member.code for member in study.members.all()})
    ratings, landmarks = _ratings(viewer, sources, codes), _landmarks(viewer, sources, codes)
    intervals = _intervals(viewer, sources, codes)
    answered = {*ratings["raters"], *intervals["annotators"], *landmarks["annotators"]}
    outsiders = set(study.assignments.filter(start=Start.IMPORTED).values_list("member", flat=True))
    imported = answered & {codes[member] for member in outsiders}
    return {
        "synthetic": study.synthetic,
        "unblinded": [one.code for one in study.members.all() if one.unblinded and one.code in answered],
        "imported": sorted(imported),
        "any_made_here": answered != imported,
        "plan_seed": study.seed if Plan.objects.filter(study=study).exists() else None,
        "bootstrap": {"resamples": bootstrap.RESAMPLES, "seed": bootstrap.SEED},
        "ratings": ratings,
        "landmarks": landmarks,
        "intervals": intervals,
    }
