"""The zip of a study's submitted work, for the study's own use. docs/export.md describes its files."""

import io
import shutil
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify

from annotator.core.scheme import POINT_COUNT
from annotator.formats.pts import pts_text
from annotator.formats.tables import write_csv
from annotator.models import Assignment, Recording, Study
from annotator.vision.atomic import replacing

Round = Assignment.Round
FILING = ("recording", "participant", "group", "visit", "task")
LANDMARK_COLUMNS = (
    *("image", *FILING, "frame", "time_s", "round", "gold", "annotator", "start", "carried"),
    *("engine", "weights_sha256", "active_s", "points_moved", "unusable", "occluded", "unplaceable"),
    *(f"{axis}{point}" for point in range(POINT_COUNT) for axis in "xy"),
)
RATING_COLUMNS = (*FILING, "rater", "round", "aspect", "score", "cannot_rate", "comment", "calibration_item")
RECORDING_COLUMNS = (*FILING, "sha256", "width", "height", "frames", "duration_s")
PTS_FOLDERS = {Round.FIRST.value: "frames", Round.SECOND.value: "second_round", Round.REPEAT.value: "repeats"}


class Face(NamedTuple):
    recording_id: UUID
    frame_index: int
    round: str
    member_id: UUID
    start: str
    engine: str | None
    weights_sha256: str | None
    active_s: float
    points_moved: int | None
    answer: dict[str, Any]

    @property
    def is_usable(self) -> bool:
        return not self.answer["unusable"].strip()


def _filing(recording: Recording) -> tuple[str, ...]:
    participant, task = recording.participant, recording.task
    who = (participant.code, participant.group) if participant else ("", "")
    return recording.code, *who, recording.visit, task.code if task else ""


def _yes_no(fact: object) -> str:
    return "yes" if fact else "no"


class GoldSet:
    def __init__(self, study: Study, answers: QuerySet[Assignment], archive: zipfile.ZipFile) -> None:
        self.study, self.archive = study, archive
        self.answers = answers.exclude(round=Round.CALIBRATION)
        self.recordings = {r.pk: r for r in study.recordings.select_related("participant", "task")}
        self.members = {member.pk: member.code for member in study.members.all()}
        self.counts: Counter[str] = Counter(faces=0, ratings=0)

    def add_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        with io.TextIOWrapper(
            self.archive.open(name, "w", force_zip64=True), "utf-8-sig", newline=""
        ) as table:
            write_csv(table, header, rows)

    def add_faces(self, progress: Callable[[float], None]) -> None:
        faces = self.answers.filter(kind=Assignment.Kind.LANDMARKS)
        total = faces.count()
        rows = faces.order_by("recording__number", "key_frame__frame_index", "round").values_list(
            *("recording", "key_frame__frame_index", "round", "member", "start"),
            *("pre_label__engine", "pre_label__weights_sha256"),
            *("submission__active_s", "submission__points_moved", "submission__answer"),
        )
        # One pass feeds both the files and the table, so that a save during the export cannot part them.
        with tempfile.TemporaryFile("w+", encoding="utf-8-sig", newline="") as table:
            stream = (Face(*row) for row in rows.iterator(500))
            write_csv(
                table, LANDMARK_COLUMNS, self._face_rows(stream, lambda done: progress(done / max(total, 1)))
            )
            table.seek(0)
            with self.archive.open("landmarks.csv", "w", force_zip64=True) as entry:
                shutil.copyfileobj(table.buffer, entry)

    def _face_rows(self, faces: Iterator[Face], progress: Callable[[int], None]) -> Iterator[list[Any]]:
        written, done = "", 0
        for recording_id, own in groupby(faces, key=lambda face: face.recording_id):
            recording = self.recordings[recording_id]
            times_s, filing = recording.files.times_s(), _filing(recording)
            for face in own:
                stem = f"{recording.code}_{face.frame_index:06}"
                if stem != written:
                    still = recording.files.still(face.frame_index)
                    self.archive.write(still, f"frames/{stem}.png", zipfile.ZIP_STORED)
                    written = stem
                points = np.array(face.answer["points"], dtype=float).round(3)
                points[face.answer["unplaceable"] if face.is_usable else slice(None)] = np.nan
                if face.is_usable:
                    self.archive.writestr(f"{PTS_FOLDERS[face.round]}/{stem}.pts", pts_text(points))
                is_gold = face.is_usable and face.round == Round.FIRST
                self.counts["faces"] += is_gold
                done += 1
                yield [
                    *(
                        f"frames/{stem}.png",
                        *filing,
                        face.frame_index,
                        round(float(times_s[face.frame_index]), 6),
                    ),
                    *(face.round, _yes_no(is_gold), self.members[face.member_id], face.start),
                    *(_yes_no(face.answer["carried"]), face.engine, face.weights_sha256),
                    *(round(face.active_s, 1), face.points_moved, face.answer["unusable"]),
                    *(" ".join(map(str, face.answer[mark])) for mark in ("occluded", "unplaceable")),
                    *points.ravel().tolist(),
                ]
            progress(done)

    def add_ratings(self) -> None:
        scale = self.study.scale
        calibration = self.study.assignments.filter(kind=Assignment.Kind.RATING, round=Round.CALIBRATION)
        practised = set(calibration.values_list("recording", flat=True))
        ratings = self.answers.filter(kind=Assignment.Kind.RATING).order_by(
            "recording__number", "member__number", "round"
        )
        rows = []
        gold: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for recording_id, member_id, round_name, answer in ratings.values_list(
            "recording", "member", "round", "submission__answer"
        ):
            filing = _filing(self.recordings[recording_id])
            unusable = answer["unusable"].strip()
            given = {} if unusable else answer["scores"]
            scores = {aspect.key: given.get(aspect.key) for aspect in scale.aspects} | {
                "total": scale.total(given)
            }
            self.counts["ratings"] += round_name == Round.FIRST
            for aspect, score in scores.items():
                reason = unusable or answer["cannot_rate"].get(aspect, "")
                about = (self.members[member_id], round_name, aspect, score, reason, answer["comment"])
                rows.append((*filing, *about, _yes_no(recording_id in practised)))
                if score is not None and round_name == Round.FIRST:
                    gold[*filing, aspect].append(score)
        self.add_table("ratings.csv", RATING_COLUMNS, rows)
        means = ((*item, round(fmean(scores), 4), len(scores)) for item, scores in gold.items())
        self.add_table("rating_means.csv", (*FILING, "aspect", "mean", "raters"), means)

    def add_descriptions(self) -> None:
        participants = self.study.participants.values_list("code", "group", "consent")
        self.add_table("participants.csv", ("participant", "group", "consent"), participants)
        recordings = (
            (*_filing(r), r.sha256, r.width, r.height, r.frame_count, round(r.duration_s, 6))
            for r in self.recordings.values()
        )
        self.add_table("recordings.csv", RECORDING_COLUMNS, recordings)
        submitted = self.study.assignments.exclude(round=Round.CALIBRATION).filter(submission__isnull=False)
        self.counts["withheld"] = max(0, submitted.count() - self.answers.count())
        self.counts["unfinished"] = self.study.assignments.filter(state=Assignment.State.OPEN).count()
        facts = {"study": self.study, "counts": self.counts, "now": timezone.now()}
        self.archive.writestr("README.txt", render_to_string("export/readme.txt", facts))


def write_gold_set(
    study: Study, answers: QuerySet[Assignment], target: Path, progress: Callable[[float], None]
) -> dict[str, int]:
    """Write the zip whole or not at all, and return how much it holds."""
    with (
        replacing(target) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        gold_set = GoldSet(study, answers, archive)
        gold_set.add_faces(progress)
        gold_set.add_ratings()
        gold_set.add_descriptions()
    return dict(gold_set.counts)


def zip_name(study: Study) -> str:
    return f"{slugify(study.name) or 'study'}-{'synthetic-' if study.synthetic else ''}own-use.zip"
