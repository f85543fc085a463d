"""A study in the database, with simulated answers and no media. Django must be set up first."""

import uuid
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import OuterRef, Subquery

from annotator.core.neuroface import SCALE
from annotator.models import Assignment, KeyFrame, Member, Participant, Recording, Revision, Study
from annotator.vision.mean_shape import mean_shape_in
from benchmarks.simulated_raters import GROUPS, frame_errors_pct, rater_levels
from tests.support.studies import landmark_answer, make_member, make_study, rating_answer

DOUBLE_SHARE, REPEAT_SHARE = 515 / 3306, 0.1
FACE = mean_shape_in((220, 130, 420, 350))
# People differ most on the jaw, which has no edge to follow.
JITTER_PX = np.where(np.arange(68) < 17, 2.6, 1.3)[:, None]


class Answers:
    """Work on recordings numbered above `finished` stays open, at the end of its owner's list."""

    def __init__(self, finished: int) -> None:
        self.finished = finished
        self.assignments: list[Assignment] = []
        self.revisions: list[Revision] = []

    def add(
        self, member: Member, item: Recording | KeyFrame, round: str, answer: Any, **fields: Any
    ) -> Assignment:
        key_frame = item if isinstance(item, KeyFrame) else None
        recording = item.recording if isinstance(item, KeyFrame) else item
        is_open = recording.number > self.finished
        assignment = Assignment(
            study_id=member.study_id,
            member=member,
            kind="landmarks" if key_frame else "rating" if "scores" in answer else "intervals",
            round=round,
            recording_id=recording.pk,
            key_frame=key_frame,
            position=len(self.assignments) + 10**6 * is_open,
            state="open" if is_open else "submitted",
            **fields,
        )
        self.assignments.append(assignment)
        if is_open:
            return assignment
        moved = len(answer["moved"]) if key_frame else None
        saved = {"key": uuid.uuid4(), "number": 1, "submitted": True, "active_s": 30, "points_moved": moved}
        self.revisions.append(Revision(assignment=assignment, answer=answer, **saved))
        return assignment

    def save(self, study: Study) -> None:
        Assignment.objects.bulk_create(self.assignments)
        Revision.objects.bulk_create(self.revisions, batch_size=500)
        own = Subquery(Revision.objects.filter(assignment=OuterRef("pk")).values("pk"))
        study.assignments.update(latest=own, submission=own, unaided=own)


def _rate(
    answers: Answers, rng: np.random.Generator, study: Study, videos: list[Recording], people: int
) -> None:
    raters = [make_member(study, "clinician") for _ in range(2)]
    severity = rng.normal(0, 0.6, people) + 0.9 * (np.arange(people) % len(GROUPS) > 0)
    # Columns 2 and 3 stand in for the same two raters on a second look.
    levels = np.stack(
        [rater_levels(rng, severity, np.arange(len(videos)) % people, 4) for _ in SCALE.aspects], -1
    )
    for video, scores in zip(videos, (levels + 1).tolist(), strict=True):
        for place, rater in enumerate(raters):
            first = answers.add(rater, video, "first", rating_answer(scores[place]))
            if rng.random() < REPEAT_SHARE:
                answers.add(rater, video, "repeat", rating_answer(scores[place + 2]), repeat_of=first)


def _annotate(answers: Answers, rng: np.random.Generator, study: Study, frames: list[KeyFrame]) -> None:
    annotators = [make_member(study, "annotator") for _ in range(3)]
    doubled = rng.permutation(len(frames)) < round(DOUBLE_SHARE * len(frames))
    owner = np.unique([str(frame.recording.participant) for frame in frames], return_inverse=True)[1]
    for number, (frame, error) in enumerate(zip(frames, frame_errors_pct(rng, owner), strict=True)):
        rounds = [("first", "pre_label"), ("second", "mean_shape")][: 1 + doubled[number]]
        for step, (round_name, start) in enumerate(rounds):
            points = (FACE + error * JITTER_PX * rng.normal(size=FACE.shape)).round(3)
            answer = landmark_answer(points.tolist(), moved=list(range(rng.integers(20))))
            answers.add(annotators[(number + step) % 3], frame, round_name, answer, start=start)


@transaction.atomic
def simulated_study(
    participants: int, videos: int, frames: int, *, unfinished: int = 0, **fields: Any
) -> Study:
    """Two clinicians rate every video, a tenth twice. Three annotators share the frames and double 15.6%."""
    rng, study = np.random.default_rng(0), make_study("Simulated study", **fields)
    tasks = list(study.tasks.all())
    people = Participant.objects.bulk_create(
        Participant(study=study, code=f"P{n:03}", group=GROUPS[n % len(GROUPS)]) for n in range(participants)
    )
    recordings = Recording.objects.bulk_create(
        Recording(
            study=study,
            number=n + 1,
            participant=people[n % participants],
            task=tasks[(n + n // participants) % len(tasks)],
            sha256=f"{n:064}",
            **{"width": 640, "height": 480, "frame_count": 1000, "duration_s": 20},
        )
        for n in range(videos)
    )
    key_frames = KeyFrame.objects.bulk_create(
        KeyFrame(recording=recordings[n % videos], frame_index=n // videos, prepared=True)
        for n in range(frames)
    )
    answers = Answers(videos - unfinished)
    _rate(answers, rng, study, recordings, participants)
    if key_frames:
        _annotate(answers, rng, study, key_frames)
    answers.save(study)
    return study
