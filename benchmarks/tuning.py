"""Real fine-tunings through `facegold train study`, on faces/check as another kind of camera sees it."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from django.core.management import call_command

import benchmarks.site  # noqa: F401
from annotator.vision.training.fan_course import LAST_STACK
from benchmarks.command import run_facegold
from benchmarks.figure import SHARED, Figure
from benchmarks.peers.face_alignment import CHECK, STAND_IN
from tests.support.engines import fan_folder, using_models
from tests.support.tuning import shifted_study

FACES, PARTICIPANTS = 80, 20
EPOCHS = {"slim": 30, "fan": 8}


def measure() -> Iterator[Figure]:
    call_command("migrate", verbosity=0)
    study = shifted_study(CHECK, FACES, PARTICIPANTS)
    for base, epochs in EPOCHS.items():
        with using_models(fan_folder(SHARED)):
            run_facegold("train", "study", "--study", study.pk, "--engine", base, "--epochs", epochs, "--yes")
        tuning = study.tunings.get(base=base)
        rows = np.array([row[2:] for row in tuning.held_out])
        before, after = np.average(rows[:, 2:4], axis=0, weights=rows[:, 0])
        took_s = time.time() - tuning.started_at.timestamp()
        yield Figure(f"{base}, held-out participants of a shifted domain, before", before, "%")
        yield Figure(f"{base}, after {epochs} epochs on {FACES} faces", after, "%", at_most=round(before, 2))
        yield Figure(f"{base}, time for both models", took_s, "s")
        yield Figure(f"{base}, time as a share of the estimate", 100 * took_s / tuning.estimate_s, "%")
    start, tuned = (torch.load(file, weights_only=True) for file in (STAND_IN, tuning.weights_path))
    changed = {
        name.partition(".")[0] for name in start if not torch.equal(start[name].to(tuned[name]), tuned[name])
    }
    yield Figure(
        "FAN's layers that changed outside the last stack", len(changed - {*LAST_STACK}), "", at_most=0
    )
