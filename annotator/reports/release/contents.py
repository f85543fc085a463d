"""What goes into one export: a snapshot narrowed by consent, in a form that writers can go through again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Generic, NamedTuple, TypeVar

import numpy as np

from annotator.access.releases import Shareable
from annotator.core.checksums import sha256_of
from annotator.core.disagreement import Answer, intervals_of, is_usable
from annotator.core.errors import BadInput
from annotator.core.geometry import Floats
from annotator.core.intervals import sided
from annotator.core.progress import Progress
from annotator.core.scale import Scale
from annotator.core.scheme import MIRROR
from annotator.formats.records import DataSet, FaceRecord, Filed, RatingRecord
from annotator.formats.spool import Spool
from annotator.models import Assignment
from annotator.reports.release.choices import Choices
from annotator.reports.release.snapshot import Entry, Kind, Part, Snapshot, with_answers
from annotator.reports.release.tally import Tally, amounts_of
from annotator.vision.recording_files import RecordingFiles

Record = TypeVar("Record")
WITHHELD = "(text withheld)"
RESTORE = "Restore it from a backup."


class LeftOut(NamedTuple):
    recording: str
    participant: str
    consent: str
    what: str
    faces: int
    ratings: int
    events: int


class Answered(NamedTuple):
    part: Part
    entry: Entry
    answer: Answer


@dataclass(frozen=True)
class _Again(Generic[Record]):
    start: Callable[[], Iterator[Record]]

    def __iter__(self) -> Iterator[Record]:
        return self.start()


def _without_free_text(answer: Answer) -> Answer:
    """What a person typed can name someone, and no consent was given to that."""
    blanked: Answer = {"unusable": "" if is_usable(answer) else WITHHELD}
    if "scores" in answer:
        blanked |= {"comment": "", "cannot_rate": dict.fromkeys(answer["cannot_rate"], WITHHELD)}
    return answer | blanked


def _in_own_sides(answer: Answer) -> Answer:
    """A mirrored recording was annotated as it looks. Numbers and sides swap, and no pixel moves."""
    if "intervals" in answer:
        return answer | {"intervals": [vars(one) for one in sided(intervals_of(answer), mirrored=True)]}
    if "points" not in answer:
        return answer
    marks = {name: sorted(MIRROR[point] for point in answer[name]) for name in ("occluded", "unplaceable")}
    return answer | marks | {"points": [answer["points"][point] for point in MIRROR]}


def yes_no(fact: object) -> str:
    return "yes" if fact else "no"


def filing_of(part: Part) -> dict[str, Any]:
    return {name: part[name] for name in ("recording", "participant", "group", "visit", "task")}


def video_name(part: Part) -> str:
    return f"videos/{part['recording']}.mp4" if part["has_video"] else ""


class Contents:
    def __init__(
        self, snapshot: Snapshot, choices: Choices, allowed: dict[str, Shareable], spool: IO[bytes]
    ) -> None:
        self.snapshot, self.choices, self.allowed = snapshot, choices, allowed
        self.scale = Scale.from_json(snapshot.facts["scale"])
        self.parts: dict[str, Part] = {}
        """By the recording's code, and without their entries."""
        self.left_out: list[LeftOut] = []
        self.tally = Tally()
        self._spool = Spool(spool)

    def gather(self, progress: Progress) -> None:
        for done, (part, found) in enumerate(with_answers(self.snapshot.parts), 1):
            answers = [answer for answer in found if answer is not None]
            if len(answers) < len(found):
                raise BadInput(f"The database has lost an answer to {part['recording']}. {RESTORE}")
            if not self.choices.sharing:
                self._keep(part, answers)
            elif self._narrow(part, answers):
                self._keep(part, [_without_free_text(answer) for answer in answers])
            progress(done / self.snapshot.part_count)

    def _narrow(self, part: Part, answers: list[Answer]) -> Shareable:
        """Consent that was widened after a freeze adds nothing; consent that was narrowed is obeyed."""
        level = min(Shareable.under(part["consent"]), self.allowed.get(part["id"], Shareable.NOTHING))
        part["consent"], amounts = level.consent, amounts_of(part, answers)
        who = (part["recording"], part["participant"], level.consent)
        if not level:
            self.left_out.append(
                LeftOut(*who, "everything", amounts["faces"], amounts["ratings"], amounts["events"])
            )
            return level
        if level < Shareable.PICTURES and (self.choices.pictures or self.choices.depth) and amounts["faces"]:
            self.left_out.append(LeftOut(*who, "pictures", amounts["faces"], 0, 0))
        if level < Shareable.VIDEO and self.choices.videos and part["has_video"]:
            self.left_out.append(LeftOut(*who, "video", 0, 0, 0))
        return level

    def _keep(self, part: Part, answers: list[Answer]) -> None:
        self.tally.add(part, answers)
        if part["mirrored"]:
            answers = [_in_own_sides(answer) for answer in answers]
        if repetitions := part["repetitions"]:
            self._spool.add("repetitions", (part["recording"], repetitions))
            part["repetitions"] = []
        code, pairs = part["recording"], list(zip(part["entries"], answers, strict=True))
        part["entries"], self.parts[code] = [], part
        faces = [pair for pair in pairs if pair[0]["kind"] == Kind.LANDMARKS and is_usable(pair[1])]
        times_s = self.times_s(part) if faces else np.empty(0)
        for gold in (True, False):
            if own := [pair for pair in faces if pair[0]["gold"] == gold]:
                self._spool.add(f"faces {gold}", (code, *self._packed_faces(part, own, times_s)))
        for kind in Kind:
            if own := [pair for pair in pairs if pair[0]["kind"] == kind]:
                light = [(entry, answer | {"points": None}) for entry, answer in own]
                self._spool.add(kind.value, (code, light))

    def _packed_faces(
        self, part: Part, faces: list[tuple[Entry, Answer]], times_s: Floats
    ) -> tuple[Floats, list[dict[str, Any]]]:
        numbers = [number for _, answer in faces for point in answer["points"] for number in point]
        points, fields = np.array(numbers, np.float64).reshape(len(faces), -1, 2), []
        for own, (entry, answer) in zip(points, faces, strict=True):
            if answer["unplaceable"]:
                own[answer["unplaceable"]] = np.nan
            fields.append(
                {
                    "occluded": tuple(one for one in answer["occluded"] if one not in answer["unplaceable"]),
                    "frame_index": entry["frame"],
                    "time_s": round(float(times_s[entry["frame"]]), 6),
                    "box": entry["box"] and tuple(entry["box"]),
                    "extra": {
                        "repetition": entry["repetition"],
                        "phase": entry["phase"],
                        "split": part["split"],
                        "status": entry["status"],
                        "annotator": entry["member"],
                        "round": entry["round"],
                    },
                }
            )
        return points, fields

    def may_hold(self, part: Part, level: Shareable) -> bool:
        return not self.choices.sharing or Shareable.under(part["consent"]) >= level

    def files(self, part: Part) -> RecordingFiles:
        return RecordingFiles(self.snapshot.study.folder / part["sha256"])

    def times_s(self, part: Part) -> Floats:
        index = self.files(part).index
        self.check(part, index, sha256_of(self.present(part, index)))
        return self.files(part).times_s()

    def present(self, part: Part, path: Path) -> Path:
        if not path.exists():
            raise BadInput(f"{path}, a file of {part['recording']}, is missing. {RESTORE}")
        return path

    def check(self, part: Part, path: Path, sha256: str) -> None:
        """A release gives the bytes that it froze, or none."""
        if part["checksums"] and part["checksums"][path.name] != sha256:
            raise BadInput(f"{path}, a file of {part['recording']}, has changed since the freeze. {RESTORE}")

    def answered(self, kind: Assignment.Kind) -> Iterator[Answered]:
        """Gold or not, usable or not, and without points."""
        for code, pairs in self._spool.read(kind.value):
            yield from (Answered(self.parts[code], *pair) for pair in pairs)

    def faces(self, *, gold: bool) -> Iterator[FaceRecord]:
        for code, points, fields in self._spool.read(f"faces {gold}"):
            part = self.parts[code]
            shared: dict[str, Any] = filing_of(part) | {
                "video": video_name(part),
                "width": part["width"],
                "height": part["height"],
                "frame_count": part["frames"],
            }
            for own, facts in zip(points, fields, strict=True):
                yield FaceRecord(points=own, **shared, **facts)

    def ratings(self, wanted: Callable[[Entry], bool]) -> Iterator[RatingRecord]:
        keys = [aspect.key for aspect in self.scale.aspects]
        for part, entry, answer in self.answered(Kind.RATING):
            if wanted(entry):
                unusable = answer["unusable"].strip()
                yield RatingRecord(
                    **filing_of(part),
                    video=video_name(part),
                    rater=entry["member"],
                    round=entry["round"],
                    scores={key: None if unusable else answer["scores"].get(key) for key in keys},
                    cannot_rate=dict.fromkeys(keys, unusable) if unusable else answer["cannot_rate"],
                    comment=answer["comment"],
                    extra={
                        "split": part["split"],
                        "status": entry["status"],
                        "calibration_item": yes_no(entry["calibration_item"]),
                    },
                )

    def repetitions(self) -> Iterator[tuple[Part, dict[str, Any]]]:
        for code, own in self._spool.read("repetitions"):
            yield from ((self.parts[code], one) for one in own)

    def has(self, kind: Assignment.Kind) -> bool:
        return kind.value in self._spool

    @property
    def gold(self) -> DataSet:
        return DataSet(
            faces=_Again(lambda: self.faces(gold=True)),
            ratings=_Again(lambda: self.ratings(lambda entry: entry["gold"])),
            recordings=[Filed(**filing_of(part), video=video_name(part)) for part in self.parts.values()],
        )
