"""The gold that fine-tuning learns from, and how a run is going. Light to import."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from annotator.core.disagreement import can_teach, placed_points
from annotator.core.folds import NO_GROUP
from annotator.core.geometry import Floats
from annotator.models import Assignment, Recording, Revision, Study, Tuning
from annotator.reports.agreement.table import PARTICIPANTS, Column, Table, count_column
from annotator.reports.gold import BATCH, Status, gold_of

CURVE_WIDTH, CURVE_HEIGHT = 400, 120


class Example(NamedTuple):
    revision_id: int
    key_frame_id: UUID
    recording: Recording
    frame_index: int
    points: Floats

    @property
    def participant(self) -> str:
        return str(self.recording.participant_id)

    @property
    def group(self) -> str:
        return self.recording.participant.group if self.recording.participant else ""


def gold_revisions(study: Study, answers: QuerySet[Assignment]) -> list[int]:
    golds = gold_of(study, answers, Assignment.Kind.LANDMARKS)
    return sorted(one.gold[0].revision_id for one in golds if one.gold and one.status != Status.IN_DISPUTE)


def examples_of(study: Study, revisions: Sequence[int]) -> list[Example]:
    """A face with no participant could be neither held out nor withdrawn, so it is left out."""
    recordings = study.recordings.exclude(participant=None).select_related("participant").in_bulk()
    columns = ("pk", "assignment__key_frame", "assignment__recording", "assignment__key_frame__frame_index")
    examples = []
    for start in range(0, len(revisions), BATCH):
        rows = Revision.objects.filter(pk__in=revisions[start : start + BATCH]).order_by("pk")
        for pk, key_frame_id, recording_id, frame_index, answer in rows.values_list(*columns, "answer"):
            if can_teach(answer) and (recording := recordings.get(recording_id)):
                examples.append(Example(pk, key_frame_id, recording, frame_index, placed_points(answer)))
    return examples


def groups_of(examples: Iterable[Example]) -> dict[str, str]:
    return {example.participant: example.group for example in examples}


def held_out_rows(scored: Iterable[tuple[str, Example, Floats]]) -> list[list[Any]]:
    """From (the group trained on, a face, its errors before and after). Each participant weighs the same."""
    errors: defaultdict[tuple[str, str], defaultdict[str, list[Floats]]]
    errors = defaultdict(lambda: defaultdict(list))
    for trained_on, example, pair in scored:
        errors[trained_on, example.group or NO_GROUP][example.participant].append(pair)
    rows = []
    for (trained_on, group), own in sorted(errors.items()):
        before, after = np.mean([np.mean(faces, axis=0) for faces in own.values()], axis=0).tolist()
        rows.append([trained_on, group, len(own), sum(map(len, own.values())), before, after, before - after])
    return rows


def mean_gain(tuning: Tuning) -> float:
    rows = tuning.held_out or []
    return float(np.average([row[-1] for row in rows], weights=[row[2] for row in rows]))


def held_out_table(tuning: Tuning) -> Table:
    figures = (Column(title, "number") for title in ("Before, %", "After, %", "Gain (ΔE)"))
    columns = [Column("Trained on"), Column("Group"), PARTICIPANTS, count_column("Faces"), *figures]
    first = 0 if tuning.protocol == Tuning.Protocol.LTGO else 1
    return Table(
        "held-out",
        "Error on participants who were held out",
        "Mean nRMSE with the true box. Each participant weighs the same.",
        columns[first:],
        [row[first:] for row in tuning.held_out or []],
    )


def loss_curve(tuning: Tuning) -> dict[str, Any] | None:
    """An SVG polyline for each model so far, on one scale."""
    losses = [loss for _, own in tuning.losses for loss in own]
    if not losses:
        return None
    low, high = min(losses), max(losses)

    def places(own: Sequence[float]) -> Iterator[str]:
        for epoch, loss in enumerate(own):
            x, y = epoch / max(tuning.epochs - 1, 1), (high - loss) / (high - low or 1)
            yield f"{x * CURVE_WIDTH:.1f},{y * CURVE_HEIGHT:.1f}"

    # A line needs two places, even to show as a dot.
    lines = [" ".join([*places(own[:1]), *places(own)]) for _, own in tuning.losses]
    return {"lines": lines, "low": low, "high": high, "title": tuning.losses[-1][0]}
