"""What an export is made from: the study as it stands, or as a release stored it. Both have one shape.

A snapshot copies everything that can be edited, and names the revisions, which cannot.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, TypedDict
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from annotator.access.blinding import measurable, visible_answers
from annotator.access.releases import withheld_answers
from annotator.core.disagreement import INCOMPARABLE, Answer
from annotator.core.splits import SplitRule, loso_folds, splits_of
from annotator.models import (
    Assignment,
    DisputeRules,
    Member,
    Motion,
    Participant,
    Plan,
    Recording,
    Release,
    Revision,
    Study,
)
from annotator.reports.covariates import at_visit, values_of
from annotator.reports.gold import Given, Gold, Item, Status, gold_of
from annotator.reports.kinematics import in_units

Kind, Round = Assignment.Kind, Assignment.Round
RECORDINGS_AT_ONCE = 25
REVISIONS_AT_ONCE = 500


class Entry(TypedDict):
    """One answer. It is gold, or an answer to the same item that is not."""

    revision: int
    kind: str
    frame: int | None
    repetition: int | None
    phase: str
    box: list[float] | None
    round: str
    gold: bool
    status: str
    disagreement: float | None
    member: str
    start: str
    engine: str
    weights_sha256: str
    engine_method: str
    correction_version: int | None
    active_s: float
    points_moved: int | None
    calibration_item: bool


class Part(TypedDict):
    """One recording with its answers, which are in the order of kind, frame and round."""

    id: str
    participant_id: str | None
    recording: str
    participant: str
    group: str
    visit: str
    task: str
    consent: str
    split: str
    loso_fold: int | None
    sha256: str
    width: int
    height: int
    frames: int
    duration_s: float
    has_video: bool
    has_track: bool
    has_depth: bool
    mirrored: bool
    # Null unless its repetitions are sure or confirmed. Each repetition has its frames beside its figures.
    kinematics: dict[str, Any] | None
    repetitions: list[dict[str, Any]]
    entries: list[Entry]
    # Names and values, as they hold at this visit.
    covariates: list[tuple[str, str | float]]
    # Only a release has these two. The checksums are by file name.
    checksums: dict[str, str]
    answers_sha256: str


class Facts(TypedDict):
    study: str
    synthetic: bool
    release: str | None
    taken_at: str
    taken_by: str | None
    scale: dict[str, Any]
    tasks: list[tuple[str, str, int]]
    control_group: str
    plan: dict[str, Any] | None
    dispute_rules: dict[str, float]
    split_rule: tuple[int, int, int]
    unblinded: list[str]
    open_assignments: int
    withheld: int
    agreement: dict[str, Any] | None  # Only a release has it.
    reissue_of: str | None


@dataclass(frozen=True)
class Snapshot:
    study: Study
    facts: Facts
    part_count: int
    parts: Iterator[Part]
    """In the order of their recordings' numbers. It can be gone through once."""

    @property
    def taken_at(self) -> datetime:
        return datetime.fromisoformat(self.facts["taken_at"])


def _batches(things: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(things)
    while batch := list(islice(remaining, size)):
        yield batch


def revision_rows(ids: Iterable[int], *fields: str) -> Iterator[tuple[Any, ...]]:
    for batch in _batches(ids, REVISIONS_AT_ONCE):
        yield from Revision.objects.filter(pk__in=batch).values_list("pk", *fields)


def with_answers(parts: Iterable[Part]) -> Iterator[tuple[Part, list[Answer | None]]]:
    """Each part with the answer of each of its entries; None if the database has lost it."""
    for batch in _batches(parts, RECORDINGS_AT_ONCE):
        read = dict(
            revision_rows((entry["revision"] for part in batch for entry in part["entries"]), "answer")
        )
        for part in batch:
            yield part, [read.get(entry["revision"]) for entry in part["entries"]]


def released_snapshot(release: Release) -> Snapshot:
    ids = list(release.recordings.values_list("pk", flat=True))
    parts = (
        part
        for batch in _batches(ids, RECORDINGS_AT_ONCE)
        for part in release.recordings.filter(pk__in=batch).values_list("part", flat=True)
    )
    return Snapshot(release.study, release.facts, len(ids), parts)


def latest_split_rule(study: Study) -> SplitRule:
    latest = study.releases.last()
    return SplitRule(*latest.facts["split_rule"]) if latest else SplitRule(study.seed)


def _places(study: Study, people: set[Participant], rule: SplitRule) -> dict[str, tuple[str, int]]:
    """The split and the fold of each participant, by code."""
    earlier: dict[str, str] = {}
    for release in study.releases.defer("tally"):
        if SplitRule(*release.facts["split_rule"]) == rule:
            earlier |= dict(release.recordings.exclude(split="").values_list("participant__code", "split"))
    groups = {person.code: person.group for person in people}
    splits, folds = splits_of(groups, rule, earlier), loso_folds(groups)
    return {code: (splits[code], folds[code]) for code in groups}


def _facts(viewer: Member, rule: SplitRule, members: list[Member]) -> Facts:
    study = viewer.study
    rules = DisputeRules.of(study)
    shares = ("double_pct", "second_start", "brow_double_pct", "brow_second_start", "rating_repeat_pct")
    still_open = study.assignments.filter(state=Assignment.State.OPEN).exclude(round=Round.ADJUDICATION)
    return Facts(
        study=study.name,
        synthetic=study.synthetic,
        release=None,
        taken_at=timezone.now().isoformat(),
        taken_by=None,
        scale=study.scale_definition,
        tasks=list(study.tasks.values_list("code", "name", "repetitions")),
        control_group=study.control_group,
        plan=next((dict(row) for row in Plan.objects.filter(study=study).values(*shares)), None),
        dispute_rules={
            name: getattr(rules, name) for name in ("nrmse_pct", "unmatched_intervals", "score_gap")
        },
        split_rule=rule,
        unblinded=[member.code for member in members if member.unblinded],
        open_assignments=still_open.count(),
        withheld=withheld_answers(viewer).count(),
        agreement=None,
        reissue_of=None,
    )


class _Selection:
    """Which revisions are taken. That is fixed at once; what is said of them is read as it is needed."""

    def __init__(self, study: Study, answers: QuerySet[Assignment], members: list[Member]) -> None:
        self.codes = {member.pk: member.code for member in members}
        self.repeats: defaultdict[Item, list[Given]] = defaultdict(list)
        item = ("kind", "recording", "key_frame")
        for row in answers.filter(round=Round.REPEAT).values_list(*item, "submission", "member", "round"):
            self.repeats[Item(*row[:3])].append(Given(*row[3:]))
        self.practised = {
            Item(*row) for row in study.assignments.filter(round=Round.CALIBRATION).values_list(*item)
        }
        self.items: defaultdict[UUID, list[Gold]] = defaultdict(list)
        for gold in gold_of(study, answers):
            if gold.gold or gold.answers:
                self.items[gold.item.recording_id].append(gold)

    def _given(self, gold: Gold) -> set[Given]:
        return {*gold.gold, *gold.answers, *self.repeats.get(gold.item, ())}

    def entries(self, recordings: list[Recording]) -> dict[UUID, list[Entry]]:
        chosen = {
            given.revision_id: (gold, given)
            for recording in recordings
            for gold in self.items.pop(recording.pk)
            for given in self._given(gold)
        }
        of_assignment = (
            *("key_frame__frame_index", "key_frame__repetition", "key_frame__phase", "key_frame__box"),
            *("start", "pre_label__engine", "pre_label__weights_sha256"),
            *("pre_label__method", "pre_label__correction"),
            *("suggestions__method", "suggestions__weights_sha256"),
        )
        rows = revision_rows(chosen, "active_s", "points_moved", *(f"assignment__{f}" for f in of_assignment))
        entries: dict[UUID, list[Entry]] = {recording.pk: [] for recording in recordings}
        for pk, active_s, moved, frame, repetition, phase, box, start, *proposal in rows:
            engine, weights, engine_method, correction, method, fitted = proposal
            gold, given = chosen[pk]
            apart = gold.disagreement
            entries[gold.item.recording_id].append(
                Entry(
                    revision=pk,
                    kind=gold.item.kind,
                    frame=frame,
                    repetition=repetition,
                    phase=phase or "",
                    box=box,
                    round=given.round,
                    gold=given in gold.gold,
                    status=Status(gold.status).value,
                    disagreement=None if apart is None or apart >= INCOMPARABLE else round(apart, 4),
                    member=self.codes[given.member_id],
                    start=start,
                    engine=engine or method or "",
                    weights_sha256=weights or fitted or "",
                    engine_method=engine_method or "",
                    correction_version=correction or None,
                    active_s=round(active_s, 1),
                    points_moved=moved,
                    calibration_item=gold.item in self.practised,
                )
            )
        for own in entries.values():
            own.sort(key=lambda entry: (entry["kind"], entry["frame"] or 0, entry["round"], entry["member"]))
        return entries


def _part(
    recording: Recording,
    entries: list[Entry],
    places: dict[str, tuple[str, int]],
    motion: Motion | None,
    covariates: list[tuple[str, str | float]],
) -> Part:
    mm = recording.eye_distance_mm
    person = recording.participant
    split, fold = places[person.code] if person else ("", None)
    return Part(
        id=str(recording.pk),
        participant_id=str(person.pk) if person else None,
        recording=recording.code,
        participant=person.code if person else "",
        group=person.group if person else "",
        visit=recording.visit,
        task=recording.task.code if recording.task else "",
        consent=person.consent if person else Participant.Consent.NOT_RECORDED.value,
        split=split,
        loso_fold=fold,
        sha256=recording.sha256,
        width=recording.width,
        height=recording.height,
        frames=recording.frame_count,
        duration_s=round(recording.duration_s, 6),
        has_video=not recording.is_photo,
        has_track=recording.face_share is not None,
        has_depth=recording.has_depth,
        mirrored=recording.mirrored,
        kinematics=in_units(motion.summary, mm) if motion and motion.summary else None,
        repetitions=[
            {"repetition": number, **{f"{edge}_frame": one[edge] for edge in ("start", "peak", "end")}}
            | in_units(one["measured"] or {}, mm)
            for number, one in enumerate(motion.repetitions if motion else [], 1)
        ],
        entries=entries,
        covariates=covariates,
        checksums={},
        answers_sha256="",
    )


def live_snapshot(viewer: Member, rule: SplitRule | None = None) -> Snapshot:
    """The recordings that have an answer which this viewer may see."""
    study = viewer.study
    rule = rule or latest_split_rule(study)
    selection = _Selection(study, visible_answers(viewer), members := list(study.members.all()))
    everything = study.recordings.prefetch_related("participant", "task")
    recordings = [recording for recording in everything if recording.pk in selection.items]
    places = _places(study, {one.participant for one in recordings if one.participant}, rule)
    covariates, values = list(study.covariates.all()), values_of(study.participants.all())

    def known_of(recording: Recording) -> list[tuple[str, str | float]]:
        own = at_visit(values, recording.participant_id, recording.visit) if recording.participant_id else {}
        given = [(one, own[one.pk]) for one in covariates if one.pk in own]
        return [(one.name, float(value) if one.is_number else value) for one, value in given]

    def parts() -> Iterator[Part]:
        for batch in _batches(recordings, RECORDINGS_AT_ONCE):
            entries = selection.entries(batch)
            rows = Motion.objects.filter(recording__in=measurable(viewer).filter(pk__in=list(entries)))
            motions = {one.recording_id: one for one in rows.defer("curve") if one.counts}
            yield from (
                _part(one, entries[one.pk], places, motions.get(one.pk), known_of(one)) for one in batch
            )

    return Snapshot(study, _facts(viewer, rule, members), len(recordings), parts())
