"""A study whose engine always puts the jaw too high, and an annotator who puts that right."""

import numpy as np

from annotator.actions.answers import open_assignment
from annotator.actions.corrections import queue_learning
from annotator.core.geometry import box_diagonal
from annotator.models import Job
from tests.support import studies
from tests.support.studies import add_key_frame, add_recording, assign, face_points, make_member, submit

JAW = list(range(17))


class Lab:
    def __init__(self, study, participants=4):
        self.study, self.random = study, np.random.default_rng(0)
        self.annotator = make_member(study, "annotator")
        self.recordings = [add_recording(study, participant=f"P{n}") for n in range(participants)]
        self.face = np.array(face_points(self.recordings[0]))
        self.drop = 0.04 * box_diagonal(self.face)

    def noise(self):
        return self.random.normal(0, 0.01 * self.drop, (68, 2))

    def work(self, participant=0):
        """Unopened work on a new frame."""
        recording = self.recordings[participant]
        frame = add_key_frame(recording, recording.key_frames.count(), points=self.face + self.noise())
        return assign(self.annotator, frame)

    def correct(self, work, share=1.0, **marks):
        points = self.face + self.noise()
        points[JAW, 1] += share * self.drop
        return submit(work, studies.landmark_answer(points, **{"moved": JAW, "pinned": JAW} | marks))

    def correct_each(self, faces=1, **how):
        for participant in [*range(len(self.recordings))] * faces:
            self.correct(self.work(participant), **how)

    def start_of(self, work):
        """The version that the work starts from once it is opened, and the share of the drop that it has."""
        open_assignment(work)
        work.refresh_from_db()
        share = (np.array(work.start_points) - self.face)[JAW, 1].mean() / self.drop
        return work.pre_label.correction, round(share, 1)

    def run_jobs(self):
        studies.run_jobs()
        assert not list(self.study.jobs.filter(state=Job.State.FAILED).values_list("message", flat=True))

    def learn(self):
        # Agreement takes longer than learning, and is not what these tests are about.
        self.study.jobs.all().delete()
        queue_learning(self.study)
        self.run_jobs()
