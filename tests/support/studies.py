"""Studies, people and work to test with. Plain functions, so that benchmarks can call them too.

Nothing here queues a job that must run before the result can be used.
"""

import itertools
import tempfile
import uuid
from pathlib import Path
from unittest.mock import patch

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from annotator.actions.answers import save_answer
from annotator.actions.jobs import QUEUES
from annotator.actions.people import add_member
from annotator.actions.recordings import checksum, ingest_recording, store_original
from annotator.actions.studies import create_study
from annotator.core.file_names import Filing
from annotator.models import Assignment, Job, KeyFrame, PreLabel, User
from annotator.vision.mean_shape import default_box, mean_shape_in
from annotator.vision.stills import ensure_stills
from tests.support.clips import write_numbered_clip
from workers import runner

PASSWORD = "a-test-password"
serial = itertools.count(1)


def make_user(name="Member", **fields):
    return User.objects.create_user(f"user{next(serial)}", password=PASSWORD, name=name, **fields)


def make_study(name="A study", engine="mesh", **fields):
    """Its creator is `admin_of(study)`."""
    return create_study(name, engine=engine, by=make_user("Admin", creates_studies=True), **fields)


def admin_of(study):
    return study.members.select_related("user", "study").get(number=1)


def make_member(study, *roles, user=None):
    return add_member(study, user or make_user(f"{roles[0].capitalize()} {next(serial)}"), roles, by=None)


def add_recording(
    study, path=None, *, file_name=None, participant="P01", group="HC", visit="", task="KISS", **clip
):
    """Ingest a file, or a new numbered clip. It is tracked if the mesh's weights are in place."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / (Path(path).name if path else "clip.mp4")
        if path:
            source.write_bytes(Path(path).read_bytes())
        else:
            write_numbered_clip(source, **{"frames": 12, "metadata": {"comment": uuid.uuid4().hex}} | clip)
        sha256 = checksum(source)
        store_original(study, source, sha256)
    filing = Filing(participant, group if participant else "", visit, task)
    return ingest_recording(study, sha256, file_name or source.name, filing, progress=lambda _: None)


def face_points(recording):
    return mean_shape_in(default_box(recording.width, recording.height)).round(3).tolist()


def add_key_frame(recording, frame_index=0, *, points=None, confidence=None):
    """A prepared key frame whose pre-label is `points`, or a mean face in the middle of the picture."""
    key_frame, _ = KeyFrame.objects.update_or_create(
        recording=recording, frame_index=frame_index, defaults={"prepared": True, "engine_ran": True}
    )
    recording.key_frames_chosen = True
    recording.save(update_fields=["key_frames_chosen"])
    ensure_stills(recording.files, [frame_index])
    PreLabel.objects.create(
        key_frame=key_frame,
        engine="mesh",
        weights_sha256="0" * 64,
        points=face_points(recording) if points is None else [[float(x), float(y)] for x, y in points],
        confidence=[0.9] * 68 if confidence is None else list(confidence),
    )
    return key_frame


def assign(member, item, round="first", **fields):
    """Landmark work for a key frame, or a rating for a recording, at the end of the member's list."""
    is_face = isinstance(item, KeyFrame)
    start = {"start": "mean_shape" if round == "second" else "pre_label"} if is_face else {}
    return Assignment.objects.create(
        study=member.study,
        member=member,
        round=round,
        recording=item.recording if is_face else item,
        key_frame=item if is_face else None,
        position=member.assignments.count() + 1,
        **{"kind": "landmarks" if is_face else "rating"} | start | fields,
    )


def landmark_answer(points, **fields):
    marks = {"occluded": [], "unplaceable": [], "pinned": [], "moved": [], "carried": False, "unusable": ""}
    return {"points": [[float(x), float(y)] for x, y in points]} | marks | fields


def rating_answer(scores=(1, 2, 3, 4, 5), **fields):
    """`scores` in the order of the NeuroFace aspects, or by aspect key."""
    aspects = ("symmetry", "rom", "speed", "variability", "fatigue")
    scores = scores if isinstance(scores, dict) else dict(zip(aspects, scores, strict=True))
    return {"scores": scores, "cannot_rate": {}, "unusable": "", "comment": ""} | fields


def submit(assignment, answer=None, active_s=10):
    assignment.refresh_from_db()
    if answer is None:
        answer = (
            landmark_answer(face_points(assignment.recording)) if assignment.key_frame else rating_answer()
        )
    based_on = assignment.latest.number if assignment.latest else 0
    return save_answer(
        assignment, key=uuid.uuid4(), based_on=based_on, answer=answer, submit=True, active_s=active_s
    )


def mark_opened(assignment):
    Assignment.objects.filter(pk=assignment.pk).update(opened_at=timezone.now())


def run_jobs():
    """Run what is queued in this process. A server left from an earlier test may take some of it."""
    # A heartbeat has a connection of its own, which would wait for the test's transaction to end.
    with patch.object(runner, "BEAT_EVERY_S", 3600 if connection.in_atomic_block else runner.BEAT_EVERY_S):
        while Job.objects.filter(state__in=Job.UNDER_WAY).exists():
            for queue in QUEUES:
                runner.run_waiting_jobs(queue)


def client_for(member):
    client = Client(headers={"host": "localhost"})
    client.force_login(getattr(member, "user", member))
    return client


@pytest.fixture
def study(db):
    return make_study()
