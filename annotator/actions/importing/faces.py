"""An import's faces: gathered by recording, checked, and stored as answers or pre-labels."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from annotator.actions.imported_faces import ImportedFace, points_checksum, store_faces
from annotator.actions.importing.placing import Placer, first_frame_number
from annotator.actions.importing.report import FACES, PRE_LABELS, Options, Report, file_of
from annotator.actions.importing.rounds import Rounds
from annotator.actions.importing.targets import Target
from annotator.core.disagreement import Answer
from annotator.core.errors import BadInput
from annotator.core.geometry import Floats
from annotator.core.scheme import MIRROR
from annotator.formats.face_points import corners_of
from annotator.formats.import_contents import Source
from annotator.formats.records import FaceRecord
from annotator.formats.spool import Spool
from annotator.models import Assignment, PreLabel, Study
from annotator.vision.mean_shape import mean_shape_in

# Few enough that people who are saving meanwhile do not notice the transaction.
BATCH_FACES = 400
# dlib's files hold whole pixels.
SAME_WITHIN_PX = 0.51
MAX_VIDEOS_COMPARED = 12
MAX_OVERHANG = 2


class Face(NamedTuple):
    place: str
    number: int
    unsure_in: Source | None
    author: str  # Empty for a pre-label.
    points: bytes
    occluded: tuple[int, ...]
    size: tuple[int, int]
    box: tuple[float, ...] | None

    @property
    def array(self) -> Floats:
        return np.frombuffer(self.points).reshape(-1, 2)

    @property
    def kind(self) -> str:
        return FACES if self.author else PRE_LABELS


@dataclass
class Numbering:
    """What tells whether a data set counts its frames from 0 or 1."""

    has_zero: bool = False
    pictures: dict[Target, dict[int, Path]] = field(default_factory=dict)


def _close(one: Floats, other: Floats) -> bool:
    return bool(np.allclose(one, other, rtol=0, atol=SAME_WITHIN_PX, equal_nan=True))


def _same_points(stored: Answer, new: Answer) -> bool:
    placed = np.ones(len(new["points"]), bool)
    placed[new["unplaceable"]] = False
    return _close(np.array(stored["points"])[placed], np.array(new["points"])[placed])


def is_reflected(points: Floats) -> bool:
    """Whether the points of the right side lie on the picture's right, as they do in a mirror."""
    x, y = np.nan_to_num(points - np.nanmean(points, axis=0)).T
    usual_x, usual_y = mean_shape_in((-1, -1, 1, 1)).T
    return bool((x @ usual_x) * (y @ usual_y) < (x @ usual_y) * (y @ usual_x))


def _as_the_picture_shows(face: Face) -> Face:
    swapped = {
        "points": face.array[list(MIRROR)].tobytes(),
        "occluded": tuple(sorted(MIRROR[p] for p in face.occluded)),
    }
    return face._replace(**swapped) if is_reflected(face.array) else face  # type: ignore[arg-type]


def _answer(face: Face) -> Answer:
    points = face.array
    unplaced = np.isnan(points[:, 0])
    if unplaced.any():
        # The editor needs somewhere to show a point that was not placed.
        left, top, right, bottom = corners_of(points)
        points = np.where(unplaced[:, None], mean_shape_in((left, top, right, bottom)).round(3), points)
    marks = {"occluded": list(face.occluded), "unplaceable": unplaced.nonzero()[0].tolist()}
    return {"points": points.tolist(), **marks, "pinned": [], "moved": [], "carried": False, "unusable": ""}


def _misfit(face: Face, frame: int, target: Target) -> str:
    width, height = target.width, target.height
    if target.refusal:
        return f"{target.name} was refused."
    if not width:
        return ""
    if frame < 0 or 0 < target.frame_count <= frame:
        return f"{target.name} has {target.frame_count} frames, and none numbered {face.number}."
    if all(face.size) and face.size != (width, height):
        return f"It is for {face.size[0]} × {face.size[1]} pixels, and {target.name} is {width} × {height}."
    left, top, right, bottom = corners_of(face.array)
    is_inside = 0 <= left + right <= 2 * width and 0 <= top + bottom <= 2 * height
    if not is_inside or max(right - left, bottom - top) > MAX_OVERHANG * max(width, height):
        return f"Its points lie outside {target.name}, which is {width} × {height}."
    if max(right - left, bottom - top) <= 1:
        return "Its points lie within one pixel. They should be in pixels, not in shares of the picture."
    return ""


class Faces:
    def __init__(
        self, study: Study, placer: Placer, options: Options, report: Report, spool: IO[bytes]
    ) -> None:
        self._study, self._placer, self._options, self._report = study, placer, options, report
        self._spool = Spool(spool)
        self._targets: dict[Target, None] = {}
        self._unsure: defaultdict[Source, Numbering] = defaultdict(Numbering)
        self._first_number: dict[Source | None, int | None] = {None: 0}

    def _author(self, face: FaceRecord, source: Source) -> str:
        if face.is_prediction:
            return ""
        named = str(face.extra.get("annotator") or "")[:120]
        return self._options.author(self._report, source.is_peoples_work, named)

    def add(self, face: FaceRecord, source: Source) -> None:
        author = self._author(face, source)
        try:
            target, number, counts_from_0 = self._placer.place(face, source)
            if not counts_from_0:
                numbering = self._unsure[source]
                numbering.has_zero |= number == 0
                wanted = target in numbering.pictures or len(numbering.pictures) < MAX_VIDEOS_COMPARED
                if wanted and (picture := self._placer.picture(face, source)):
                    numbering.pictures.setdefault(target, {})[number] = picture
        except BadInput as cause:
            self._report.add("refused", FACES if author else PRE_LABELS, file_of(face.place), str(cause))
            return
        self._targets[target], target.has_faces = None, True
        facts = (face.points.tobytes(), face.occluded, (face.width, face.height), face.box)
        self._spool.add(target, Face(face.place, number, None if counts_from_0 else source, author, *facts))

    def settle_numbering(self) -> None:
        for source, numbering in self._unsure.items():
            self._report.options.add("frames_from")
            first, why = self._options.frames_from, "as you said"
            if first is None and numbering.pictures:
                first, why = first_frame_number(numbering.pictures), "as its pictures show"
            if first is None and numbering.has_zero:
                first, why = 0, "since it has a frame 0"
            self._first_number[source] = first
            if first is None:
                self._report.questions.add("frames_from")
            else:
                self._report.add("note", FACES, source.path, f"Its frames count from {first}, {why}.")

    def _fitting(self, target: Target) -> Iterator[tuple[int, Face]]:
        """One face for each frame and author."""
        rivals: defaultdict[tuple[int, str], list[Face]] = defaultdict(list)
        for face in self._spool.read(target):
            if (first := self._first_number[face.unsure_in]) is None:
                cause = "No picture shows whether its frames count from 0 or from 1."
                self._report.add("refused", face.kind, face.unsure_in.path, cause)
            elif cause := _misfit(face, face.number - first, target):
                self._report.add("refused", face.kind, face.place, cause)
            else:
                own = _as_the_picture_shows(face) if target.mirrored else face
                rivals[face.number - first, face.author].append(own)
        for (frame, _), (face, *others) in rivals.items():
            if rival := next((other for other in others if not _close(face.array, other.array)), None):
                cause = f"{rival.place} has another face for that picture. Import one of them at a time."
                self._report.add("refused", face.kind, face.place, cause)
            else:
                yield frame, face

    def _batches(self) -> Iterator[list[tuple[Target, int, Face]]]:
        batch = []
        for target in self._targets:
            batch += [(target, frame, face) for frame, face in self._fitting(target)]
            while len(batch) >= BATCH_FACES:
                yield batch[:BATCH_FACES]
                del batch[:BATCH_FACES]
        if batch:
            yield batch

    def take_in(self, *, write: bool) -> None:
        for batch in self._batches():
            targets = {target for target, _, _ in batch}
            rounds = Rounds(self._study, Assignment.Kind.LANDMARKS, targets, _same_points)
            imported = PreLabel.objects.filter(
                engine=PreLabel.IMPORTED,
                key_frame__recording__in=[target.recording for target in targets if target.recording],
            )
            known = set(
                imported.values_list("key_frame__recording", "key_frame__frame_index", "weights_sha256")
            )
            new = []
            for target, frame, face in batch:
                answer, recording = _answer(face), target.recording
                if face.author:
                    why_not = rounds.claim(face.author, target, frame, answer)
                else:
                    is_known = recording and (recording.pk, frame, points_checksum(answer)) in known
                    why_not = "Already in the study." if is_known else ""
                self._report.add("skipped" if why_not else "created", face.kind, target.name, why_not)
                if recording and not why_not:
                    new.append(ImportedFace(recording, frame, face.author, answer, face.box))
            if write and new:
                store_faces(self._study, new)
