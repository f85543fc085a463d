"""Recordings of the tasks as patients give them, with known repetitions: as tracks, and as clips."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from annotator.core.motion.signals import SIGNAL_OF_TASK, signal_of
from annotator.vision.synthetic import write_demo_clip
from annotator.vision.synthetic.movements import MOVEMENTS, movement_fields
from annotator.vision.synthetic.portrait import resting_face
from annotator.vision.synthetic.rendering import render
from annotator.vision.synthetic.tasks import AH, SOUND_RATE, TASKS, Performance, syllable_sound

# Each syllable's length in seconds, how far the lips open, and how far they are open before it.
SYLLABLES = {
    "PA": [(0.22, 1, 0)],
    "PATAKA": [(0.22, 1, 0), (0.2, 0.9, 0.55), (0.22, 1, 0.6)],
    "BBP": [(0.36, 1, 0), (0.28, 0.9, 0), (0.34, 0.55, 0), (0.24, 0.7, 0), (0.3, 0.45, 0)],
}
EYE_DISTANCE_PX = 80
NOISE_PX = 0.25


@dataclass
class Truth:
    task: str
    fps: int
    weak_side: str | None
    weakness: float
    performance: Performance
    peaks: list[tuple[int, int]]
    """The first and last frame of each repetition's peak."""

    @property
    def asked(self):
        return {"BBP": 10, "PA": 3, "PATAKA": 3}.get(self.task, 5)

    @property
    def times_s(self):
        return np.arange(len(self.performance.amounts)) / self.fps

    @property
    def loudness(self):
        if (sound := self.performance.sound) is None:
            return None
        step = SOUND_RATE // 100
        return abs(sound[: len(sound) // step * step]).reshape(-1, step).max(axis=1)

    @property
    def points(self):
        """(frames, 68, 2) in per cent of the eye distance, with the head still."""
        rest, moves = _shapes(self.weak_side, self.weakness)
        return rest + np.tensordot(self.performance.amounts, moves, 1)

    @property
    def range_of_motion(self):
        curve = signal_of(self.points, SIGNAL_OF_TASK[self.task])[:, 0]
        return float(np.mean([curve[first - 1 : first + 2].max() - curve[0] for first, _ in self.peaks]))


@cache
def _shapes(weak_side, weakness):
    resting, moving = movement_fields(weak_side, weakness)
    rest, *moved = (render(resting_face(), resting + f, np.zeros(3), (480, 480))[1] for f in (0, *moving))
    scale = 100 / np.linalg.norm(rest[[42, 45]].mean(axis=0) - rest[[36, 39]].mean(axis=0))
    return (rest - rest[[36, 39, 42, 45]].mean(axis=0)) * scale, (np.array(moved) - rest) * scale


def _gesture_knots(rng, count):
    knots, peaks, pace = [(0, 0), (rng.uniform(0.4, 1.2), 0)], [], rng.choice([0.8, 1, 1, 2])
    fatigue, false_start = rng.choice([0, 0.07]), rng.integers(-count, count)

    def then(length_s, level):
        knots.append((knots[-1][0] + length_s, level))

    for number in range(count):
        if number == false_start:
            for step in ((0.2, rng.uniform(0.1, 0.25)), (0.2, 0), (0.4, 0)):
                then(*step)
        level = rng.uniform(0.85, 1) * (1 - fatigue * number)
        then(pace * rng.uniform(0.35, 0.6), level)
        then(rng.uniform(0.4, 1.5) if rng.random() < 0.3 else 1e-6, level)
        peaks.append((knots[-2][0], knots[-1][0]))
        then(pace * rng.uniform(0.35, 0.7), 0)
        then(rng.uniform(0.3, 1.0), 0)
    return knots, peaks, []


def _speech_knots(rng, task, count):
    knots, peaks, sounds, pace = [(0, 0), (rng.uniform(0.5, 1), 0)], [], [], rng.choice([0.85, 1, 1.6])
    for _ in range(count):
        effort, start_s = rng.uniform(0.85, 1), knots[-1][0]
        for place, (length_s, level, before) in enumerate(SYLLABLES[task]):
            length_s *= pace * rng.uniform(0.92, 1.08)
            knots[-1] = (start_s, effort * before)
            knots += [(start_s + length_s / 2, effort * level), (start_s + length_s, 0)]
            peaks += [(start_s + length_s / 2,) * 2] * (place == 0)
            sounds.append((start_s, syllable_sound(length_s, AH, rng)))
            start_s += length_s
        if task == "BBP":
            knots.append((start_s + rng.uniform(0.5, 1), 0))
    return [*knots, (knots[-1][0] + 0.6, 0)], peaks, sounds


def performed(task, seed, *, amplitude=None, count=None, weak_side=..., fps=None):
    """Weak, slow or one-sided by chance, with held peaks, false starts, fatigue and a wrong count."""
    rng = np.random.default_rng([seed, list(TASKS).index(task)])
    fps, amplitude = fps or int(rng.choice([25, 30, 50])), amplitude or rng.choice([0.25, 0.5, 1])
    if weak_side is ...:
        # The jaw is one bone, so a weak side hardly shows in the lips' opening.
        weak_side = None if SIGNAL_OF_TASK[task] == "opening" else [None, "left", "right"][rng.integers(3)]
    usual = {"BBP": 10, "PA": 20, "PATAKA": 8}.get(task, 5)
    count = count or usual + int(rng.choice([-2, -1, 0, 0, 0, 1, 2]))
    knots, peaks, sounds = (
        _speech_knots(rng, task, count) if task in SYLLABLES else _gesture_knots(rng, count)
    )
    at_s, levels = np.transpose(knots)
    place = np.interp(np.arange(int(at_s[-1] * fps)) / fps, at_s, np.arange(len(at_s)))
    course = np.interp(place // 1 + np.sin(np.pi / 2 * (place % 1)) ** 2, np.arange(len(at_s)), levels)
    mix = {"jaw": 0.55} if sounds else TASKS[task][0].amounts
    sound = np.zeros(int(at_s[-1] * SOUND_RATE), np.float32) if sounds else None
    for start_s, samples in sounds:
        sound[round(start_s * SOUND_RATE) :][: len(samples)] = samples
    amounts = np.outer(amplitude * course, [mix.get(name, 0) for name in MOVEMENTS])
    weakness = float(rng.choice([0.5, 0.8])) if weak_side else 0.0
    frames = [(round(first * fps), round(last * fps)) for first, last in peaks]
    return Truth(task, fps, weak_side, weakness, Performance(amounts, [], sound), frames)


def tracked(truth, seed=0):
    """(frames, 68, 3) in pixels: the head turns by up to 10° about each axis, and every point has noise."""
    rng, flat = np.random.default_rng(seed), truth.points
    depth = 0.006 * flat[0, :, 0] ** 2 - 30 * np.exp(-((flat[0] - (0, 45)) ** 2).sum(axis=1) / 900)
    solid = np.dstack([flat, np.broadcast_to(depth, flat.shape[:2])]) * EYE_DISTANCE_PX / 100
    waves = np.sin(2 * np.pi * (truth.times_s[:, None] * rng.uniform(0.05, 0.6, 7) + rng.random(7)))
    turns = Rotation.from_euler("xyz", 10 * waves[:, :3], degrees=True).as_matrix()
    moved = solid @ turns * (1 + 0.05 * waves[:, 6, None, None]) + 15 * waves[:, None, 3:6] + (320, 200, 0)
    return moved + rng.normal(0, NOISE_PX, moved.shape)


def write_clip(truth, path, seed=0):
    how = {"weak_side": truth.weak_side, "weakness": truth.weakness, "performance": truth.performance}
    write_demo_clip(path, task=truth.task, seed=seed, fps=truth.fps, **how)
    return path
