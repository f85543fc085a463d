"""Applying a study's learned correction, at the moment when work on a frame is first opened.

It takes milliseconds. So a new version, or a rollback, holds at once for all the work that is still unopened.
"""

import hashlib
import json
from functools import lru_cache
from typing import TYPE_CHECKING
from uuid import UUID

from annotator.models import Assignment, Correction, KeyFrame, PreLabel, Study
from annotator.models.learned import feature_folder
from annotator.reports.corrections import usable_versions
from annotator.vision.atomic import replacing

if TYPE_CHECKING:
    from annotator.vision.corrections import Corrector
    from annotator.vision.engines.interface import Pixels


def level_picture_of(label: PreLabel, pixels: "Pixels | None" = None) -> "Pixels":
    """Kept with the recording, because decoding a frame takes far longer than learning from it."""
    import numpy as np

    from annotator.vision.corrections import level_picture

    recording, frame_index = label.key_frame.recording, label.key_frame.frame_index
    digest = hashlib.sha256(json.dumps(label.points).encode()).hexdigest()[:16]
    path = feature_folder(recording) / f"level-{frame_index}-{digest}.npy"
    if path.exists():
        return np.load(path)
    if pixels is None:
        from annotator.vision.stills import read_frames

        pixels = dict(read_frames(recording.files, [frame_index]))[frame_index]
    picture = level_picture(pixels, np.array(label.points))
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as partial, partial.open("wb") as file:
        np.save(file, picture)
    return picture


@lru_cache(maxsize=4)
def _corrector(version_id: UUID) -> "Corrector":
    from annotator.vision.corrections import Corrector

    return Corrector.from_bytes(bytes(Correction.objects.get(pk=version_id).regressions))


def _corrected(label: PreLabel, version_id: UUID, number: int) -> PreLabel:
    import numpy as np

    same = {"engine": label.engine, "weights_sha256": label.weights_sha256, "correction": number}
    if earlier := label.key_frame.pre_labels.filter(**same).first():
        return earlier
    points = _corrector(version_id).corrected(level_picture_of(label), np.array(label.points))
    defaults = {"points": points.round(3).tolist(), "confidence": label.confidence, "method": label.method}
    return label.key_frame.pre_labels.get_or_create(**same, defaults=defaults)[0]


def starting_pre_label(study: Study, key_frame: KeyFrame) -> PreLabel | None:
    """The pre-label for work on this frame that is opened now."""
    label = key_frame.pre_label_for(study.engine)
    if label is None:
        return None
    usable = usable_versions(study.pk, label.engine, label.weights_sha256)
    version = usable.filter(in_use=True, corrects=True).values_list("pk", "number").first()
    if version is None:
        return label
    # A version may have learned from an answer to this very frame, and would pass it on to the next person.
    golden = [Assignment.Round.FIRST, Assignment.Round.ADJUDICATION]
    if key_frame.assignments.filter(round__in=golden, submission__isnull=False).exists():
        return label
    return _corrected(label, *version)
