"""Carrying out a fine-tuning. Every step leaves a file, so that a run can go on where it stopped."""

import shutil
import time
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from django.db import transaction
from filelock import FileLock, Timeout

from annotator.actions.audit import record
from annotator.actions.bias import outdate_bias
from annotator.actions.jobs import JobStopped
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.folds import Fold, folds_of
from annotator.core.geometry import Floats, nrmse_pct
from annotator.core.progress import Progress
from annotator.core.room import shortfall
from annotator.models import KeyFrame, Prediction, Tuning
from annotator.reports.tuning import Example, examples_of, groups_of, held_out_rows
from annotator.vision import weights
from annotator.vision.atomic import replacing
from annotator.vision.engines import catalog
from annotator.vision.engines.interface import Engine, Pixels
from annotator.vision.engines.upright import locate_near
from annotator.vision.stills import read_frames
from annotator.vision.training.learners import learner_for, seconds_per_face
from annotator.vision.training.lessons import StoredLessons, store_lesson
from annotator.vision.training.loop import name_for, train

TIMED_FACES = 4
LOCATED_TOGETHER = 8
# The shares of the progress bar that reading the faces and testing on them take.
READING, TESTING = 0.05, 0.05


def _pictures(examples: Sequence[Example]) -> Iterator[tuple[Example, Pixels]]:
    in_order = sorted(examples, key=lambda one: (one.recording.number, one.frame_index))
    for recording, own in groupby(in_order, key=lambda one: one.recording):
        frames = {example.frame_index: example for example in own}
        yield from ((frames[index], pixels) for index, pixels in read_frames(recording.files, frames))


def _located(engine: Engine, examples: Sequence[Example]) -> Iterator[tuple[Example, Floats]]:
    """With the true box, as in the paper."""
    pictures = _pictures(examples)
    while batch := list(islice(pictures, LOCATED_TOGETHER)):
        faces = locate_near(engine, [pixels for _, pixels in batch], [one.points for one, _ in batch])
        yield from ((one, face.points) for (one, _), face in zip(batch, faces, strict=True) if face)


class Run:
    def __init__(self, tuning: Tuning, progress: Progress) -> None:
        self.tuning, self.progress = tuning, progress
        self.row = Tuning.objects.filter(pk=tuning.pk, saw_withdrawn=False)
        self.examples = examples_of(tuning.study, tuning.revisions)
        self.folds = folds_of(tuning.protocol, groups_of(self.examples), tuning.study.seed)
        self.start = catalog.load_engine(tuning.base).lossless()
        if tuning.base_sha256 not in ("", self.start.weights_sha256):
            raise BadInput("The weights that it started from have changed. Cancel it and start a new one.")
        self.learner = learner_for(tuning.base, weights.installed_files(tuning.base)[0])
        self.steps = tuning.folder / "steps"

    def __enter__(self) -> Self:
        self._note(base_sha256=self.start.weights_sha256)
        self.steps.mkdir(parents=True, exist_ok=True)
        try:
            self.lock = FileLock(self.tuning.folder / "lock")
            self.lock.acquire(timeout=5)
        except Timeout:
            raise BadInput("This fine-tuning is already running, in a shell or on another worker.") from None
        return self

    def __exit__(self, *_: object) -> None:
        self.lock.release()

    def _note(self, **fields: Any) -> None:
        if not self.row.update(**fields):
            raise JobStopped

    def _of(self, participants: frozenset[str]) -> list[Example]:
        return [example for example in self.examples if example.participant in participants]

    def _file(self, example: Example, what: str) -> Path:
        """Whatever derives from one face lies with its recording, so that a withdrawal erases it."""
        return self.tuning.feature_folder(example.recording) / f"{example.revision_id}-{what}.npy"

    def estimate(self) -> None:
        """From a few real faces and steps on the computer that will do the work."""
        sample, started = self.examples[:TIMED_FACES], time.perf_counter()
        lessons = [self.learner.lesson(pixels, example.points) for example, pixels in _pictures(sample)]
        reading_s, started = (time.perf_counter() - started) / len(sample), time.perf_counter()
        list(_located(self.start, sample))
        testing_s = (time.perf_counter() - started) / len(sample)
        if cause := shortfall(self.steps, lessons[0][0].nbytes * len(self.examples)):
            raise BadInput(f"There is no room for this fine-tuning: {cause}")
        trained = sum(len(self._of(fold.trains_on)) for fold in self.folds) * self.tuning.epochs
        tested = sum(len(self._of(fold.tests_on)) for fold in self.folds) + len(self._tested())
        training_s = trained * seconds_per_face(self.learner, lessons)
        self._note(estimate_s=len(self.examples) * reading_s + training_s + tested * testing_s)

    def _tested(self) -> list[Example]:
        return self._of(frozenset().union(*(fold.tests_on for fold in self.folds)))

    def train(self) -> None:
        self._store_lessons()
        sizes = np.array([0, *(len(self._of(fold.trains_on)) for fold in self.folds)]).cumsum()
        shares = (READING + (1 - READING - TESTING) * sizes / sizes[-1]).tolist()
        names = [self._fit(fold, *shares[at : at + 2]) for at, fold in enumerate(self.folds)]
        self._test(self.start, self._tested(), "before", 1 - TESTING)
        self._finish(names)
        for folder in (self.steps, *self.tuning.feature_folders()):
            shutil.rmtree(folder, ignore_errors=True)

    def _store_lessons(self) -> None:
        missing = [example for example in self.examples if not self._file(example, "lesson").exists()]
        for done, (example, pixels) in enumerate(_pictures(missing)):
            self.progress(READING * done / len(missing))
            file = self._file(example, "lesson")
            # Not with its parents, which would bring back the folder of a recording that was just erased.
            for folder in (file.parent.parent, file.parent):
                folder.mkdir(exist_ok=True)
            store_lesson(self.learner.lesson(pixels, example.points), file)

    def _fit(self, fold: Fold, first_share: float, last_share: float) -> str:
        """Train one model and store its points on the faces that it has not seen. Returns their name."""
        taught, tested = self._of(fold.trains_on), self._of(fold.tests_on)
        name = name_for(*(example.revision_id for example in taught))
        if tested and all(self._file(example, name).exists() for example in tested):
            return name

        def report(share: float, losses: Sequence[float]) -> None:
            self.progress(first_share + share * (last_share - first_share))
            curves = dict(self.tuning.losses)
            if losses and curves.get(fold.title) != losses:
                self.tuning.losses = list((curves | {fold.title: list(losses)}).items())
                self._note(losses=self.tuning.losses)

        course = self.learner.course(StoredLessons([self._file(example, "lesson") for example in taught]))
        folder = self.steps / name
        folder.mkdir(exist_ok=True)
        train(course, self.tuning.epochs, folder / "checkpoint.pt", report)
        tuned = folder / self.tuning.weights_path.name if tested else self.tuning.weights_path
        self.learner.write(course.network, tuned)
        if tested:
            self._test(
                catalog.load_tuned(self.tuning.base, tuned, name=name).lossless(), tested, name, last_share
            )
            shutil.rmtree(folder)
        return name

    def _test(self, engine: Engine, examples: Sequence[Example], name: str, share: float) -> None:
        for example, points in _located(
            engine, [one for one in examples if not self._file(one, name).exists()]
        ):
            self.progress(share)
            with replacing(self._file(example, name)) as draft, draft.open("wb") as stream:
                np.save(stream, points)

    def _finish(self, names: Sequence[str]) -> None:
        tuning = self.tuning
        held_out = [
            (fold.group, example, np.load(self._file(example, name)))
            for fold, name in zip(self.folds, names, strict=True)
            for example in self._of(fold.tests_on)
        ]
        rows = held_out_rows(
            (group, one, nrmse_pct([np.load(self._file(one, "before")), points], one.points))
            for group, one, points in held_out
        )
        self.progress(1)
        with transaction.atomic():
            lock_study(tuning.study)
            self._note(is_ready=True, held_out=rows, revisions=[])
            if tuning.protocol != Tuning.Protocol.HOLD_OUT:
                self._offer_to_bias_report(held_out)
            record(None, "tuning.finished", tuning)

    def _offer_to_bias_report(self, held_out: Sequence[tuple[str, Example, Floats]]) -> None:
        """In place of an earlier run's."""
        study = self.tuning.study
        kind = {"origin": self.tuning.protocol, "engine": self.tuning.base}
        study.prediction_sets.filter(**kind).delete()
        sets = {
            group: study.prediction_sets.create(
                name=self.tuning.title, weights_sha256=self.start.weights_sha256, trained_on=group, **kind
            )
            for group in sorted({group for group, _, _ in held_out})
        }
        remaining = set(KeyFrame.objects.filter(recording__study=study).values_list("pk", flat=True))
        Prediction.objects.bulk_create(
            Prediction(
                prediction_set=sets[group], key_frame_id=one.key_frame_id, points=points.round(3).tolist()
            )
            for group, one, points in held_out
            if one.key_frame_id in remaining
        )
        outdate_bias(study)
