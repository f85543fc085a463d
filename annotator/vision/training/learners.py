"""What each trainable engine does with labelled faces, behind one interface."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from annotator.core.geometry import Floats
from annotator.vision.atomic import replacing
from annotator.vision.engines.fan_torch import read_network
from annotator.vision.engines.interface import Pixels
from annotator.vision.training import fan_course
from annotator.vision.training.augmenting import cut_out
from annotator.vision.training.loop import Course, Lesson, take_step
from annotator.vision.training.slim_course import slim_course
from annotator.vision.training.slim_file import read_slim, write_slim

TIMED_STEPS = 3


@dataclass(frozen=True)
class Learner:
    # What is kept of a face, so that its picture is decoded once however many models learn from it.
    lesson: Callable[[Pixels, Floats], Lesson]
    course: Callable[[Sequence[Lesson]], Course]
    write: Callable[[torch.nn.Module, Path], None]


def learner_for(base: str, start: Path | None) -> Learner:
    """`start` holds the weights to begin with. Only slim can do without."""
    if base == "slim":
        return Learner(
            cut_out, lambda cuts: slim_course(cuts, read_slim(start) if start else None), write_slim
        )
    assert start
    network = read_network(start)

    def write(stack: torch.nn.Module, file: Path) -> None:
        with replacing(file) as draft, draft.open("wb") as stream:
            torch.save(fan_course.with_last_stack(network, stack), stream)

    return Learner(
        partial(fan_course.frozen_features, network), partial(fan_course.fan_course, start=network), write
    )


def seconds_per_face(learner: Learner, lessons: Sequence[Lesson]) -> float:
    """Of one epoch on this computer, timed on a few real steps."""
    course, random = learner.course(lessons), np.random.default_rng(0)
    batch, quickest = np.resize(np.arange(len(lessons)), course.batch_faces), math.inf
    for _ in range(TIMED_STEPS):
        started = time.perf_counter()
        take_step(course, batch, random)
        quickest = min(quickest, time.perf_counter() - started)
    return quickest / len(batch)
