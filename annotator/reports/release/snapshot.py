"""What an export is made from: the study as it stands, or as a release stored it. Both have one shape.

A snapshot copies everything that can be edited, and names the revisions, which cannot.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, TypedDict

from annotator.core.disagreement import Answer
from annotator.models import (
    Assignment,
    Release,
    Revision,
    Study,
)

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


def batches(things: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(things)
    while batch := list(islice(remaining, size)):
        yield batch


def revision_rows(ids: Iterable[int], *fields: str) -> Iterator[tuple[Any, ...]]:
    for batch in batches(ids, REVISIONS_AT_ONCE):
        yield from Revision.objects.filter(pk__in=batch).values_list("pk", *fields)


def with_answers(parts: Iterable[Part]) -> Iterator[tuple[Part, list[Answer | None]]]:
    """Each part with the answer of each of its entries; None if the database has lost it."""
    for batch in batches(parts, RECORDINGS_AT_ONCE):
        read = dict(
            revision_rows((entry["revision"] for part in batch for entry in part["entries"]), "answer")
        )
        for part in batch:
            yield part, [read.get(entry["revision"]) for entry in part["entries"]]


def released_snapshot(release: Release) -> Snapshot:
    ids = list(release.recordings.values_list("pk", flat=True))
    parts = (
        part
        for batch in batches(ids, RECORDINGS_AT_ONCE)
        for part in release.recordings.filter(pk__in=batch).values_list("part", flat=True)
    )
    return Snapshot(release.study, release.facts, len(ids), parts)
