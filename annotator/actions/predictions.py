"""Another program's predictions, read from files for the bias report."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.db import transaction

from annotator.actions.audit import record
from annotator.actions.bias import check_scorable, outdate_bias
from annotator.actions.deletions import set_aside
from annotator.actions.importing.faces import is_reflected
from annotator.actions.importing.placing import Placed, Placer
from annotator.actions.importing.report import Report
from annotator.actions.importing.sheets import Sheets
from annotator.actions.importing.targets import Targets
from annotator.actions.locks import lock_study
from annotator.actions.scratch import scratch_folder
from annotator.core.errors import BadInput
from annotator.core.geometry import Floats, box_diagonal
from annotator.core.scheme import MIRROR
from annotator.core.wording import counted
from annotator.formats.import_contents import Contents, gather
from annotator.formats.records import FaceRecord
from annotator.formats.registry import FORMATS
from annotator.models import Deletion, Prediction, PredictionSet, Release, Study, User
from annotator.reports.bias.faces import gold_recordings
from annotator.reports.engines import study_engines

MAX_NAME = 40
IMPORTED = PredictionSet.Origin.IMPORTED
# A recording's identifier and a frame's index.
FrameKey = tuple[str, int]


class Found(NamedTuple):
    placed: Placed
    place: str
    points: Floats

    def key(self, first_number: int) -> FrameKey:
        target, number, counts_from_0 = self.placed
        return str(target.recording and target.recording.pk), number - (0 if counts_from_0 else first_number)


def _checked(face: FaceRecord, placed: Placed) -> Floats:
    target, size = placed.target, (face.width, face.height)
    if np.isnan(face.points).any():
        raise BadInput(f"{face.place}: lacks some points, and leaving hard ones out would flatter a method.")
    if all(size) and size != (target.width, target.height):
        raise BadInput(
            f"{face.place}: is for {size[0]} × {size[1]} pixels, not {target.width} × {target.height}."
        )
    if np.abs(face.points).max() <= 2 and box_diagonal(face.points) > 0:
        raise BadInput(f"{face.place}: its points should be in pixels, not in shares of the picture.")
    return face.points[list(MIRROR)] if target.mirrored and is_reflected(face.points) else face.points


def _faces(study: Study, contents: Contents) -> Iterator[Found | str]:
    """Each face, or why it belongs to no recording. A damaged file stops all: it would pass for a failure."""
    if contents.refused:
        raise contents.refused[0]
    targets = Targets(study, contents, {})
    placer = Placer(targets, Sheets([], targets, Report(contents.shown)))
    for source in contents.sources:
        for face in FORMATS[source.key].read(source.path):
            if isinstance(face, BadInput):
                raise face
            if isinstance(face, FaceRecord):
                try:
                    placed = placer.place(face, source)
                except BadInput as cause:
                    yield str(cause)
                else:
                    yield Found(placed, face.place, _checked(face, placed))


def _read(study: Study, contents: Contents, wanted: set[FrameKey]) -> tuple[dict[FrameKey, Floats], int]:
    """The points for the wanted frames, and how many faces were of no recording of the study."""
    found, strangers, cause = [], 0, ""
    for one in _faces(study, contents):
        if isinstance(one, str):
            strangers, cause = strangers + 1, cause or one
        elif one.key(0) in wanted or one.key(1) in wanted:
            found.append(one)
    # Key frames are sparse, so only the right way of counting meets them all.
    first = max((0, 1), key=lambda first: sum(one.key(first) in wanted for one in found))
    chosen: dict[FrameKey, Found] = {}
    for one in (one for one in found if one.key(first) in wanted):
        if not np.allclose((rival := chosen.setdefault(one.key(first), one)).points, one.points, atol=0.01):
            raise BadInput(
                f"{one.place}: {rival.place} has another face for that frame. Import one method at a time."
            )
    if not chosen:
        raise BadInput(
            f"No face in the files is of a gold frame of this release. {cause} Name them as the release’s "
            "export does, such as R0001_000012.pts."
        )
    return {key: one.points for key, one in chosen.items()}, strangers


def _check_name(study: Study, name: str) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise BadInput(f"Predictions need a name of at most {MAX_NAME} characters on one line.")
    for title in (engine.title.casefold() for engine in study_engines(study)):
        if name.casefold() == title or name.casefold().startswith(f"{title} fine-tuned "):
            raise BadInput(f"“{name}” is the name of one of facegold’s engines. Choose another.")


def import_predictions(release: Release, name: str, path: Path, *, by: User | None) -> str:
    """They replace any of the same name. Returns what was taken, in words.

    A participant who has any prediction was tried, and each of their other frames is a failure.
    """
    study = release.study
    check_scorable(release)
    _check_name(study, name)
    gold = list(gold_recordings(release))
    frames = {(part["id"], face.frame_index): (part, face) for part, faces, _ in gold for face in faces}
    with scratch_folder() as scratch:
        contents = gather([path], scratch)
        try:
            points, strangers = _read(study, contents, set(frames))
        except BadInput as cause:
            raise BadInput(" ".join(contents.shown(cause).split())) from None
    person = {key: part["participant"] or part["id"] for key, (part, _) in frames.items()}
    people = {person[key] for key in points}
    tried = {face.key_frame: points.get(key) for key, (_, face) in frames.items() if person[key] in people}
    with transaction.atomic():
        lock_study(study)
        release.refresh_from_db()
        check_scorable(release)  # Someone may have withdrawn meanwhile.
        study.prediction_sets.filter(origin=IMPORTED, name__iexact=name).delete()
        stored = study.prediction_sets.create(name=name, origin=IMPORTED)
        Prediction.objects.bulk_create(
            (
                Prediction(
                    prediction_set=stored,
                    key_frame_id=pk,
                    points=None if own is None else own.round(3).tolist(),
                )
                for pk, own in tried.items()
            ),
            batch_size=300,
        )
        study.bias_reports.get_or_create(release=release)
        outdate_bias(study)
        record(by, "predictions.imported", stored, faces=len(points))
    remarks = {
        "Counted as failures, having no prediction": len(tried) - len(points),
        "Not scored, being of people with no prediction at all": len(frames) - len(tried),
        "Passed over, being of no recording of the study": strangers,
    }
    listed = "".join(f" {what}: {count:,}." for what, count in remarks.items() if count)
    return f"{name}: imported {counted(len(points), 'face')}.{listed}"


@transaction.atomic
def remove_predictions(stored: PredictionSet, *, by: User) -> Deletion:
    deletion = set_aside(stored, name=stored.name, by=by)
    outdate_bias(stored.study)
    return deletion
