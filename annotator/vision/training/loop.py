"""The training loop that every engine shares. A run that is stopped goes on from its last checkpoint."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from annotator.vision.atomic import replacing

CHECKPOINT_EVERY_S = 20

# What an engine keeps of a face: an array for the network, and the points in it.
Lesson = tuple[NDArray[Any], NDArray[np.float64]]
# The share that is done, and the mean loss of each finished epoch. It may raise to stop the run.
Report = Callable[[float, Sequence[float]], None]


@dataclass(frozen=True)
class Course:
    """What is trained, on how many faces, and how."""

    network: torch.nn.Module
    optimisers: Sequence[torch.optim.Optimizer]
    faces: int
    batch_faces: int
    # The mean loss of the faces at these indices.
    loss: Callable[[NDArray[np.int64], np.random.Generator], torch.Tensor]
    # The factor on the optimisers' rates, from the epochs done and the epochs in all.
    rate: Callable[[float, int], float]


def name_for(*facts: object) -> str:
    """For a file that may be taken up again only while all these facts stay the same."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:20]


def leave_a_core_free() -> None:
    """Threads wait for one another, so at low priority one that shares a core would stall them all."""
    torch.set_num_threads(max(1, cv2.getNumberOfCPUs() - 1))


def quick_precision(device: str) -> torch.autocast:
    """bfloat16 where the hardware has it; emulated, it is slower than single precision."""
    has_it = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if device == "cuda"
        else device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    )
    return torch.autocast(device, torch.bfloat16, enabled=has_it)


def take_step(course: Course, batch: NDArray[np.int64], random: np.random.Generator) -> float:
    course.network.zero_grad()
    loss = course.loss(batch, random)
    loss.backward()
    for optimiser in course.optimisers:
        optimiser.step()
    return loss.item()


def train(course: Course, epochs: int, checkpoint: Path, report: Report, seed: int = 0) -> list[float]:
    """Returns each epoch's mean loss. Every epoch has a seed of its own, so resuming changes nothing."""
    losses = _resume(course, checkpoint) if checkpoint.exists() else []
    steps, saved_at = math.ceil(course.faces / course.batch_faces), time.monotonic()
    for epoch in range(len(losses), epochs):
        random, total = np.random.default_rng([seed, epoch]), 0.0
        for step, batch in enumerate(np.array_split(random.permutation(course.faces), steps)):
            done = epoch + step / steps
            report(done / epochs, losses)
            for group in (group for optimiser in course.optimisers for group in optimiser.param_groups):
                group["lr"] = group.setdefault("initial_lr", group["lr"]) * course.rate(done, epochs)
            total += take_step(course, batch, random) * len(batch)
        losses.append(total / course.faces)
        if epoch + 1 == epochs or time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
            _save(course, losses, checkpoint)
            saved_at = time.monotonic()
    report(1, losses)
    return losses


def _save(course: Course, losses: list[float], checkpoint: Path) -> None:
    optimisers = [optimiser.state_dict() for optimiser in course.optimisers]
    with replacing(checkpoint) as partial:
        torch.save(
            {"network": course.network.state_dict(), "optimisers": optimisers, "losses": losses}, partial
        )


def _resume(course: Course, checkpoint: Path) -> list[float]:
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    course.network.load_state_dict(state["network"])
    for optimiser, saved in zip(course.optimisers, state["optimisers"], strict=True):
        optimiser.load_state_dict(saved)
    return state["losses"]
