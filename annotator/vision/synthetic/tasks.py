"""What the face does and says in each task, over time."""

from dataclasses import dataclass

import numpy as np

from annotator.vision.synthetic.movements import MOVEMENTS
from annotator.vision.synthetic.portrait import Array, ramp

REST_S = 0.4
SOUND_RATE = 48000
PITCH_HZ = 195


@dataclass(frozen=True)
class Gesture:
    """One movement out and back, or one syllable."""

    length_s: float
    amounts: dict[str, float]
    formants_hz: tuple[int, int] | None = None


AH, EE, UH = (850, 1300), (330, 2600), (600, 1400)
PA = Gesture(0.32, {"jaw": 0.55}, AH)

# The gestures of one repetition. Key frames lie in the first, which is the largest.
TASKS = {
    "BBP": (
        Gesture(0.4, {"jaw": 0.6, "spread": 0.15}, AH),
        Gesture(0.28, {"jaw": 0.5, "pucker": 0.25}, AH),
        Gesture(0.2, {"jaw": 0.15, "spread": 0.4}, EE),
        Gesture(0.16, {"jaw": 0.25}, UH),
        Gesture(0.24, {"jaw": 0.4}, UH),
        Gesture(0.32, {"jaw": 0.15, "spread": 0.45}, EE),
    ),
    "PA": (PA, PA, PA),
    "PATAKA": (PA, Gesture(0.24, {"jaw": 0.4, "spread": 0.2}, AH), Gesture(0.28, {"jaw": 0.48}, AH)),
    "BLOW": (Gesture(1.3, {"pucker": 0.8, "puff": 1}),),
    "KISS": (Gesture(1.2, {"pucker": 1}),),
    "OPEN": (Gesture(1.3, {"jaw": 1}),),
    "SPREAD": (Gesture(1.2, {"spread": 1}),),
    "BIGSMILE": (Gesture(1.3, {"smile": 1}),),
    "BROW": (Gesture(1.2, {"brow": 1}),),
}


@dataclass(frozen=True)
class Performance:
    amounts: Array
    """(frames, movements): how much of each movement shows."""
    key_frames: list[tuple[int, int, str]]
    sound: Array | None
    """Mono samples at SOUND_RATE."""


def perform(task: str, repetitions: int, fps: int, random: np.random.Generator) -> Performance:
    rest = np.zeros((max(1, round(REST_S * fps)), len(MOVEMENTS)))
    stretches, key_frames, syllables = [rest], [], []
    for repetition in range(1, repetitions + 1):
        effort, pace = random.uniform(0.88, 1), random.uniform(0.92, 1.08)
        for place, gesture in enumerate(TASKS[task]):
            start = sum(map(len, stretches))
            # An even count puts the peak on a frame.
            half = max(2, round(gesture.length_s * pace * fps / 2))
            course = np.sin(np.pi * np.arange(2 * half) / (2 * half)) ** 2
            stretches.append(np.outer(effort * course, [gesture.amounts.get(name, 0) for name in MOVEMENTS]))
            if place == 0:
                phases = {"rest": start, "midpoint": start + half // 2, "peak": start + half}
                key_frames += [(frame_index, repetition, phase) for phase, frame_index in phases.items()]
            if gesture.formants_hz:
                syllables.append((start / fps, syllable_sound(2 * half / fps, gesture.formants_hz, random)))
        stretches.append(rest)
    amounts = np.concatenate(stretches)
    sound = np.zeros(round(len(amounts) / fps * SOUND_RATE), np.float32)
    for start_s, samples in syllables:
        sound[round(start_s * SOUND_RATE) :][: len(samples)] = samples
    return Performance(amounts, key_frames, sound if syllables else None)


def syllable_sound(length_s: float, formants_hz: tuple[int, int], random: np.random.Generator) -> Array:
    """A puff of noise as the lips part, then a vowel: harmonics that are strongest near the formants."""
    times_s = np.arange(int(length_s * SOUND_RATE)) / SOUND_RATE
    share = times_s / length_s
    harmonics = np.arange(1, 17)
    gains = 0.3 / harmonics + sum(1 / (1 + ((harmonics * PITCH_HZ - f) / 110) ** 2) for f in formants_hz)
    vowel = gains @ np.sin(2 * np.pi * PITCH_HZ * np.outer(harmonics, times_s * (1 - 0.04 * share)))
    puff = random.normal(size=len(times_s)) * np.exp(-(((share - 0.15) / 0.03) ** 2))
    return 0.35 * vowel / abs(vowel).max() * ramp(share, 0.15, 0.3) * ramp(share, 0.9, 0.65) + 0.04 * puff
