"""Kinematics in their units: for one recording, by visit, and beside the clinicians' scores."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from annotator.access.blinding import measurable, visible_answers
from annotator.core.disagreement import is_usable
from annotator.core.file_names import natural_order
from annotator.core.paired import LEAST_FOR_A_CORRELATION, spearman
from annotator.core.scale import TOTAL
from annotator.models import Assignment, Member, Motion, Participant, Revision
from annotator.reports.agreement.table import Column, Table, decimal
from annotator.reports.gold import gold_of

EYE_UNIT = "% of eye distance"
LENGTHS = {"range_of_motion", "peak_speed", "peak_acceleration", "right", "left"}


class Measure(NamedTuple):
    key: str
    name: str
    unit: str
    """{} stands for the unit of length."""
    aspect: str = ""


MEASURES = (
    Measure("asymmetry_pct", "Asymmetry", "%", "symmetry"),
    Measure("range_of_motion", "Range of motion", "{}", "rom"),
    Measure("peak_speed", "Peak speed", "{}/s", "speed"),
    Measure("peak_acceleration", "Peak acceleration", "{}/s²"),
    Measure("variability_pct", "Variability", "%", "variability"),
    Measure("trend_pct", "Trend", "% a repetition", "fatigue"),
    Measure("syllable_rate_hz", "Syllable rate", "Hz", "speed"),
)


def in_units(values: Mapping[str, Any], eye_distance_mm: float | None) -> dict[str, Any]:
    """Lengths in millimetres where the recording has depth."""
    scale = eye_distance_mm / 100 if eye_distance_mm else 1
    scaled = {key: value * scale if key in LENGTHS else value for key, value in values.items()}
    rounded = {key: round(value, 4) if isinstance(value, float) else value for key, value in scaled.items()}
    return rounded | {"unit": "mm" if eye_distance_mm else EYE_UNIT}


def described_summary(summary: Mapping[str, Any], eye_distance_mm: float | None) -> list[list[str]]:
    values = in_units(summary, eye_distance_mm)
    rows = [
        [one.name, f"{decimal(values[one.key], 1)} {one.unit.format(values['unit'])}"]
        for one in MEASURES
        if values[one.key] is not None
    ]
    return rows + [["Weaker side", values["weak_side"].capitalize()]] * bool(values["weak_side"])


def measured(admin: Member) -> QuerySet[Motion]:
    rows = Motion.objects.filter(recording__in=measurable(admin), summary__isnull=False).order_by(
        "recording__number"
    )
    return rows.select_related("recording__task", "recording__participant").defer("curve", "repetitions")


def by_visit(admin: Member, participant: Participant) -> dict[str, Any]:
    """In millimetres only if every recording has depth, so that visits can be compared."""
    motions = list(measured(admin).filter(recording__participant=participant))
    counted = [one for one in motions if one.counts]
    in_mm = bool(counted) and all(one.recording.eye_distance_mm for one in counted)
    rows = [
        in_units(one.summary or {}, one.recording.eye_distance_mm if in_mm else None)
        | {
            "visit": one.recording.visit or "–",
            "task": str(one.recording.task),
            "recording": one.recording.code,
        }
        for one in counted
    ]
    rows.sort(key=lambda row: (natural_order(row["visit"].casefold()), row["task"]))
    return {"rows": rows, "unit": "mm" if in_mm else EYE_UNIT, "waiting": len(motions) - len(counted)}


def visit_table(figures: Mapping[str, Any]) -> Table:
    columns = [Column(name) for name in ("Visit", "Task", "Recording", "Weaker side")]
    columns += [Column("Repetitions", "number", 0)]
    columns += [Column(f"{one.name}, {one.unit.format(figures['unit'])}", "number", 1) for one in MEASURES]
    keys = ("visit", "task", "recording", "weak_side", "repetitions", *(one.key for one in MEASURES))
    rows = [[row[key] for key in keys] for row in figures["rows"]]
    return Table(
        "kinematics", "By recording", "Asymmetry is above 0 where the left side moves less.", columns, rows
    )


def _mean_scores(admin: Member, task_code: str) -> dict[UUID, dict[str, float]]:
    answers = visible_answers(admin).filter(kind=Assignment.Kind.RATING, recording__task__code=task_code)
    golds = gold_of(admin.study, answers, Assignment.Kind.RATING)
    recording_of = {given.revision_id: gold.item.recording_id for gold in golds for given in gold.gold}
    revisions = Revision.objects.filter(pk__in=answers.values("submission"))
    scale, scores = admin.study.scale, defaultdict[UUID, dict[str, list[int]]](lambda: defaultdict(list))
    for pk, answer in revisions.values_list("pk", "answer"):
        if pk in recording_of and is_usable(answer):
            for aspect, score in (answer["scores"] | {TOTAL: scale.total(answer["scores"])}).items():
                scores[recording_of[pk]][aspect] += [] if score is None else [score]
    return {pk: {key: fmean(given) for key, given in own.items() if given} for pk, own in scores.items()}


def against_scores(admin: Member, task_code: str) -> dict[str, Any]:
    """A point is a participant's mean over their recordings of the task, since those are not independent."""
    motions = list(
        measured(admin).filter(recording__task__code=task_code, recording__participant__isnull=False)
    )
    scores, names = _mean_scores(admin, task_code), {one.key: one.name for one in admin.study.scale.aspects}
    panels = []
    for measure in (one for one in MEASURES if one.aspect):
        aspect = measure.aspect if measure.aspect in names else TOTAL
        pairs: defaultdict[Participant, list[tuple[float, float]]] = defaultdict(list)
        for motion in motions:
            value, score = (
                (motion.summary or {})[measure.key],
                scores.get(motion.recording_id, {}).get(aspect),
            )
            if motion.counts and motion.recording.participant and value is not None and score is not None:
                # A score says how lopsided a face is, and not which way.
                pairs[motion.recording.participant].append(
                    (score, abs(value) if measure is MEASURES[0] else value)
                )
        points = [[*map(fmean, zip(*own, strict=True)), person.group] for person, own in pairs.items()]
        if points:
            about = {
                "name": measure.name,
                "unit": measure.unit.format(EYE_UNIT),
                "aspect": names.get(aspect, "Total"),
            }
            times = 1 if aspect in names else len(names)
            ends = [times * admin.study.scale.levels[end] for end in (0, -1)]
            panels.append(
                about
                | {
                    "ends": ends,
                    "points": points,
                    "spearman": spearman(*np.array([point[:2] for point in points]).T),
                }
            )
    return {"panels": panels, "waiting": sum(not one.counts for one in motions)}


def correlation_table(figures: Mapping[str, Any]) -> Table:
    columns = [Column("Measure"), Column("Rated aspect"), Column("Participants", "number", 0)]
    columns += [Column("Spearman’s ρ", "number", csv_name="rho"), Column("p", "p")]
    rows = [[one["name"], one["aspect"], len(one["points"]), *one["spearman"]] for one in figures["panels"]]
    few = f"A correlation needs {LEAST_FOR_A_CORRELATION} participants, and scores that differ."
    remarks = [few] * any(row[3] is None for row in rows)
    return Table(
        "kinematics", "Measured against rated", "The p values are not corrected.", columns, rows, remarks
    )
