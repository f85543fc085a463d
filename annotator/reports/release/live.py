"""A snapshot of the study as it stands."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from annotator.access.blinding import measurable, visible_answers
from annotator.access.releases import withheld_answers
from annotator.core.disagreement import INCOMPARABLE
from annotator.core.splits import SplitRule, loso_folds, splits_of
from annotator.models import (
    Assignment,
    DisputeRules,
    Member,
    Motion,
    Participant,
    Plan,
    Recording,
    Study,
)
from annotator.reports.covariates import at_visit, values_of
from annotator.reports.gold import Given, Gold, Item, Status, gold_of
from annotator.reports.kinematics import in_units
from annotator.reports.release.snapshot import (
    RECORDINGS_AT_ONCE,
    Entry,
    Facts,
    Part,
    Round,
    Snapshot,
    batches,
    revision_rows,
)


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
        for batch in batches(recordings, RECORDINGS_AT_ONCE):
            entries = selection.entries(batch)
            rows = Motion.objects.filter(recording__in=measurable(viewer).filter(pk__in=list(entries)))
            motions = {one.recording_id: one for one in rows.defer("curve") if one.counts}
            yield from (
                _part(one, entries[one.pk], places, motions.get(one.pk), known_of(one)) for one in batch
            )

    return Snapshot(study, _facts(viewer, rule, members), len(recordings), parts())
