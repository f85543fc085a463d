"""A study in full swing, with something for every page to show. Django must be set up first.

A quarter of the work is still open. Every recording has the files of one short clip.
"""

import os
import shutil
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from annotator.actions.agreement import refresh_agreement
from annotator.actions.bias import choose_engines, refresh_bias
from annotator.actions.covariates import add_covariate
from annotator.actions.exports import request_export
from annotator.actions.releases import freeze_release
from annotator.actions.review_items import refresh_items
from annotator.actions.reviews import take_next
from annotator.actions.uploads import Offer, begin_uploads
from annotator.core.file_names import Filing
from annotator.core.intervals import Interval, Segment
from annotator.core.motion.analysis import analyse
from annotator.core.motion.signals import steadied
from annotator.models import (
    Assignment,
    AuditEvent,
    BrowSuggestions,
    Job,
    KeyFrame,
    Learning,
    Motion,
    Plan,
    PreLabel,
    Recording,
    ReleasedRecording,
    Study,
)
from annotator.reports.brow_gold import answer_of
from annotator.reports.motion import stored_analysis
from annotator.reports.release.choices import Choices
from annotator.vision.stills import ensure_stills
from annotator.vision.track import ROW
from benchmarks.simulated_study import DOUBLE_SHARE, FACE, Answers, simulated_study
from tests.support import studies as make
from tests.support.bias import add_predictions, erring
from tests.support.performances import performed, tracked
from tests.support.routes import add_leftovers

CLIP_FRAMES = 60
EVENTS = [(5, 12, "raise"), (20, 26, "frown"), (40, 50, "raise")]


def _add_media(study: Study, stills: int) -> None:
    clip = make.add_recording(make.make_study("The clip"), frames=CLIP_FRAMES, size=(640, 480), sound=True)
    ensure_stills(clip.files, range(stills))
    track = np.zeros(CLIP_FRAMES, ROW)
    track["confidence"], track["points"] = 1, FACE
    np.save(clip.files.track, track)
    study.folder.mkdir(parents=True, exist_ok=True)
    for sha256 in study.recordings.values_list("sha256", flat=True):
        shutil.copytree(clip.files.folder, study.folder / sha256, copy_function=os.link)
    study.recordings.update(
        frame_count=CLIP_FRAMES,
        duration_s=clip.duration_s,
        has_sound=True,
        face_share=1,
        face_box=[220, 130, 420, 350],
        key_frames_chosen=True,
    )


def _add_proposals(study: Study, recordings: list[Recording]) -> None:
    """What the engine, the eyebrow detector and the search for repetitions leave behind."""
    key_frames = KeyFrame.objects.filter(recording__study=study)
    key_frames.update(engine_ran=True)
    label = {"engine": study.engine, "points": FACE.round(2).tolist(), "confidence": [0.9] * 68}
    labels = (PreLabel(key_frame_id=pk, **label) for pk in key_frames.values_list("pk", flat=True))
    PreLabel.objects.bulk_create(labels, batch_size=500)
    own = PreLabel.objects.filter(key_frame=OuterRef("key_frame")).values("pk")
    opened = study.assignments.exclude(state=Assignment.State.OPEN)
    opened.filter(start=Assignment.Start.PRE_LABEL).update(pre_label=Subquery(own))
    segments = [asdict(Segment(*event, grade="A")) for event in EVENTS]
    suggested = BrowSuggestions.objects.bulk_create(
        BrowSuggestions(recording=one, method="fitted", segments=segments, sure_events=len(EVENTS))
        for one in recordings
    )
    for one in suggested:
        one.curves_path.parent.mkdir(exist_ok=True)
        np.zeros(2 * CLIP_FRAMES, "<f4").tofile(one.curves_path)
    truths = [performed("SPREAD", seed) for seed in range(5)]
    found = [
        stored_analysis(analyse(steadied(tracked(one)).points, one.times_s, one.task, one.asked))
        for one in truths
    ]
    motions = (Motion(recording=one, confirmed=True, **found[one.number % len(found)]) for one in recordings)
    Motion.objects.bulk_create(motions, batch_size=100)


def _mark_eyebrows(study: Study, recordings: list[Recording], finished: int) -> None:
    rng, answers = np.random.default_rng(1), Answers(finished)
    annotators = list(study.members.filter(is_annotator=True))
    for recording in recordings:
        rounds = [("first", "suggestions"), ("second", "blank")]
        for step, (name, start) in enumerate(rounds[: 1 + (recording.number % round(1 / DOUBLE_SHARE) == 1)]):
            seen = [
                Interval(first + int(rng.integers(3)), last, label) for first, last, label in EVENTS[step:]
            ]
            person = annotators[(recording.number + step) % len(annotators)]
            answers.add(person, recording, name, answer_of(seen, CLIP_FRAMES), start=start)
    answers.save(study)


def _details(kind: str, recording: Recording) -> dict[str, Any]:
    read = {"sha256": recording.sha256, "file_name": f"{recording.code}.mp4", "filing": asdict(Filing())}
    return read if kind == Job.Kind.INGEST else {}


def _add_history(study: Study, recordings: list[Recording]) -> None:
    submitted = study.assignments.exclude(submission=None)
    submitted.update(opened_at=timezone.now())
    AuditEvent.objects.bulk_create(
        AuditEvent(
            user_id=user, kind="work", action="assignment.submitted", study_id=study.pk, subject=str(pk)
        )
        for pk, user in submitted.values_list("pk", "member__user")
    )
    kinds = (Job.Kind.INGEST, Job.Kind.TRACK, Job.Kind.MOTION, Job.Kind.PRE_LABEL, Job.Kind.BROWS)
    Job.objects.bulk_create(
        Job(study=study, kind=kind, recording=one, state=Job.State.DONE, details=_details(kind, one))
        for one in recordings
        for kind in kinds
    )
    plan = Plan.objects.create(study=study)
    for name, role in (
        ("annotators", "annotator"),
        ("brow_annotators", "annotator"),
        ("clinicians", "clinician"),
    ):
        getattr(plan, name).set(study.members.filter(**{f"is_{role}": True}))
    Learning.objects.update_or_create(study=study, defaults={"figures": {"curve": [[0, 2], [9, 1]]}})
    add_covariate(study, "Age", is_number=True, by=None)


def _add_releases(study: Study) -> None:
    """The earlier one is a copy that lacks every tenth recording, which is quicker than freezing it."""
    release = freeze_release(study, "v2", by=None)
    earlier = study.releases.create(
        name="v1", facts=release.facts, tally=release.tally, created_at=study.created_at
    )
    rows = release.recordings.values("recording_id", "participant_id", "split", "part")
    kept = (ReleasedRecording(release=earlier, **row) for place, row in enumerate(rows) if place % 10)
    ReleasedRecording.objects.bulk_create(kept, batch_size=100)
    add_predictions(release, "A method", erring(0))
    choose_engines(release, [], by=None)
    refresh_bias(release, lambda _: None)


def busy_study(participants: int, videos: int, faces: int) -> Study:
    unfinished = videos // 4
    with transaction.atomic():
        study = simulated_study(participants, videos, faces, unfinished=unfinished)
        recordings = list(study.recordings.all())
        _add_media(study, stills=faces // videos + 1)
        _mark_eyebrows(study, recordings, videos - unfinished)
        _add_proposals(study, recordings)
        _add_history(study, recordings)
        add_leftovers(study)
    admin, reviewer = make.admin_of(study), make.make_member(study, "reviewer")
    refresh_items(study)
    refresh_agreement(study)
    _add_releases(study)
    for kind in Assignment.Kind.values:
        take_next(reviewer, kind)
    begin_uploads(admin, [Offer("a.mp4", 9, "1")])
    study.jobs.filter(state__in=Job.UNDER_WAY).update(state=Job.State.DONE)
    request_export(admin, Choices(("csv",), pictures=False), study.releases.last())
    make.run_jobs()
    return study
