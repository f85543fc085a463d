"""Keeping each recording's eyebrow suggestions up to date. Opened work keeps the ones it started from."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from annotator.actions.agreement import queue_agreement
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_study
from annotator.core.intervals import SURE_GRADES, Segment
from annotator.models import BrowMethod, BrowSuggestions, Job, Recording, Study, TrackerImport
from annotator.models.brows import waveform_path
from annotator.vision.atomic import replacing

if TYPE_CHECKING:
    from annotator.core.brows.detector import Suggestions
    from annotator.core.brows.features import BrowFeatures


def queue_for_participant(study: Study, participant_id: UUID | None) -> None:
    if participant_id:
        queue_job(Job.Kind.BROWS, study, participant=str(participant_id))


def queue_suggestions(recording: Recording) -> None:
    """The resting level is the participant's, so a change to one recording concerns them all."""
    if recording.is_photo:
        return
    if recording.participant_id:
        queue_for_participant(recording.study, recording.participant_id)
    else:
        queue_job(Job.Kind.BROWS, recording.study, recording)


def queue_all_suggestions(study: Study) -> None:
    videos = study.recordings.filter(is_photo=False)
    for recording in {video.participant_id or video.pk: video for video in videos}.values():
        queue_suggestions(recording)


def features_of(recording: Recording) -> "BrowFeatures | None":
    from annotator.core.brows.features import BrowFeatures
    from annotator.vision.brow_input import features_of_track
    from annotator.vision.track import read_track

    if imported := TrackerImport.objects.filter(recording=recording).first():
        return BrowFeatures.load(imported.features_path)
    if not recording.face_share:
        return None
    return features_of_track(read_track(recording.files.track), recording.files.times_s())


def suggest_for_recording(recording: Recording, *, over_file: bool = False) -> None:
    """Suggestions that came from a file stay, unless `over_file`."""
    alone = recording.study.recordings.filter(pk=recording.pk)
    one_person = recording.participant.recordings.all() if recording.participant else alone
    suggest_for(recording.study, one_person, over_file=recording if over_file else None)


def suggest_for(study: Study, one_person: QuerySet[Recording], over_file: Recording | None = None) -> None:
    from annotator.vision.waveform import ensure_waveform

    videos = one_person.filter(is_photo=False).select_related("study")
    while not _suggest_once(study, videos, over_file):
        pass
    for recording in videos.filter(has_sound=True):
        ensure_waveform(recording.files.proxy, waveform_path(recording))


def _inputs(study: Study, videos: QuerySet[Recording]) -> list[Any]:
    setting = BrowMethod.of(study)
    return [setting.method, setting.weights, *videos.values_list("pk", "face_share", "tracker_import")]


def _suggest_once(study: Study, videos: QuerySet[Recording], over_file: Recording | None) -> bool:
    """False if an input changed meanwhile: a stale result must not overtake another worker's."""
    from annotator.core.brows.detector import suggest
    from annotator.core.brows.weights import Weights

    inputs, setting, recordings = _inputs(study, videos), BrowMethod.of(study), list(videos.all())
    weights = Weights.from_json(setting.weights) if setting.weights else Weights.default()
    sha256 = hashlib.sha256(json.dumps(weights.as_json(), sort_keys=True).encode()).hexdigest()
    tracked = {video: features for video in recordings if (features := features_of(video)) is not None}
    results = suggest(list(tracked.values()), method=setting.method, weights=weights) if tracked else []
    found = dict(zip(tracked, results, strict=True))
    with transaction.atomic():
        lock_study(study)
        if inputs != _inputs(study, videos):
            return False
        for recording in recordings:
            newest = recording.brow_suggestions.last()
            if not newest or newest.method != BrowSuggestions.FROM_FILE or recording == over_file:
                _keep(recording, newest, found.get(recording), setting.method, sha256)
    return True


def _keep(
    recording: Recording, old: BrowSuggestions | None, found: "Suggestions | None", method: str, sha256: str
) -> None:
    segments = _stored(found.segments) if found else []
    if old and (old.method, old.weights_sha256, old.segments) == (method, sha256, segments):
        return
    row = add_suggestions(recording, found.segments if found else [], method, sha256)
    if found:
        row.curves_path.parent.mkdir(exist_ok=True)
        with replacing(row.curves_path) as target:
            target.write_bytes(
                b"".join(c.astype("<f4").tobytes() for c in (found.raise_curve, found.frown_curve))
            )


def _stored(segments: Sequence[Segment]) -> list[dict[str, Any]]:
    return [vars(segment) | {"score": round(float(segment.score), 2)} for segment in segments]


def add_suggestions(
    recording: Recording, segments: Sequence[Segment], method: str, weights_sha256: str = ""
) -> BrowSuggestions:
    """They replace the earlier ones, but for those that someone's work started from."""
    for row in recording.brow_suggestions.select_for_update().defer("segments"):
        if not row.assignments.exists():
            transaction.on_commit(partial(row.curves_path.unlink, missing_ok=True))
            row.delete()
    if recording.assignments.filter(kind="intervals", submission__isnull=False).exists():
        queue_agreement(recording.study)
    return recording.brow_suggestions.create(
        method=method,
        weights_sha256=weights_sha256,
        segments=_stored(segments),
        sure_events=sum(one.grade in SURE_GRADES for one in segments),
    )
