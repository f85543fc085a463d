"""All that is made of one recording of a task."""

from dataclasses import dataclass

import numpy as np

from annotator.core.geometry import Floats
from annotator.core.motion import speech
from annotator.core.motion.kinematics import Measured, Summary, measure, summarise
from annotator.core.motion.repetitions import Found, Repetition, gestures
from annotator.core.motion.signals import SIGNAL_OF_TASK, jitter, signal_of, smoothed

SYLLABLES_A_CYCLE = {"PA": 1, "PATAKA": 3, "BBP": 0}
# A real smile can arrive in a tenth of a second, so speeds get less smoothing than positions.
SPEECH_SIGMA_S, GESTURE_SIGMA_S, GESTURE_SPEED_SIGMA_S = 0.025, 0.1, 0.05
# What a still face's track wanders by, in per cent of the eye distance.
FLOORS = {"opening": 1.5, "width": 1.2, "pucker": 1.2, "brow": 0.8}
NOISE_MARGIN = 4
# A shorter gap cannot hide a repetition.
LONG_GAP_S = 0.5
LEAST_FRAMES = 5


@dataclass(frozen=True)
class Analysis:
    signal: str
    curve: Floats
    """(frames,), NaN in a gap and outside the trim."""
    repetitions: list[Repetition]
    doubts: list[str]
    measured: list[Measured | None]
    summary: Summary | None


def _gap_doubts(seen_s: Floats, measured: list[Measured | None]) -> list[str]:
    if None in measured:
        return ["The face is lost during a repetition."]
    is_lost = np.diff(seen_s).max() > LONG_GAP_S
    return ["The face is lost for long enough to hide a repetition."] * bool(is_lost)


def _find(
    task: str, curve: Floats, times_s: Floats, floor: float, expected: int, loudness: Floats | None
) -> Found:
    if task not in SYLLABLES_A_CYCLE:
        return gestures(curve, floor, expected)
    spans = None if loudness is None else speech.utterances(loudness)
    if task == "BBP":
        return speech.sentences(curve, times_s, floor, expected, spans)
    return speech.syllables(task, curve, times_s, floor, expected, spans)


def analyse(
    points: Floats,
    times_s: Floats,
    task: str,
    expected: int,
    *,
    loudness: Floats | None = None,
    mirrored: bool = False,
) -> Analysis:
    """points: as `steadied` gives them; times_s: (frames,); loudness: 100 values a second from time 0."""
    name, is_speech = SIGNAL_OF_TASK[task], task in SYLLABLES_A_CYCLE
    raw = signal_of(points, name)[:, [0, 2, 1] if mirrored else [0, 1, 2]]
    seen = np.isfinite(raw[:, 0])
    if seen.sum() < LEAST_FRAMES:
        return Analysis(name, raw[:, 0], [], ["No face was tracked."], [], None)
    course = smoothed(raw, times_s, SPEECH_SIGMA_S if is_speech else GESTURE_SIGMA_S)
    if not is_speech:
        course[1:] = smoothed(raw, times_s, GESTURE_SPEED_SIGMA_S)[1:]
    bridged = np.interp(times_s, times_s[seen], course[0, seen, 0])
    # Quick syllables would pass for jitter, and cancel between the two sides. Gestures are smoothed more.
    noise = jitter(raw[:, 1] - raw[:, 2]) / np.sqrt(2) if is_speech else jitter(raw[:, 0]) / 2
    floor = max(FLOORS[name], NOISE_MARGIN * noise)
    found = _find(task, bridged, times_s, floor, max(expected, 1), loudness)
    measured = [measure(course, times_s, one, rests=not is_speech) for one in found.repetitions]
    peaks_s = times_s[[one.peak for one in found.repetitions]]
    rate = speech.syllable_rate_hz(loudness, peaks_s, SYLLABLES_A_CYCLE[task]) if is_speech else None
    doubts = found.doubts + _gap_doubts(times_s[seen], measured)
    return Analysis(name, course[0, :, 0], found.repetitions, doubts, measured, summarise(measured, rate))
