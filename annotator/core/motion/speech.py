"""Syllables and sentences, from the opening of the lips and the loudness of the sound."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from annotator.core.geometry import Floats
from annotator.core.intervals import runs
from annotator.core.motion.repetitions import Found, Hill, Repetition, count_doubt, halfway, hills_in

LOUDNESS_PER_S = 100
SYLLABLE_SHARE = 0.2
USUAL_SYLLABLES = 15
VOICED_SHARE = 0.12
# Longer than the silence of a /p/, and shorter than a breath.
PAUSE_S = 0.25
# Lips part a little before the sound.
LEAD_S = 0.08
WORD_SHARE = 0.6
# Buy, Bob, by a, pup, py.
OPENINGS_IN_A_SENTENCE = 5
SLOWEST_SYLLABLE_S = 1.0

Span = tuple[float, float]


def utterances(loudness: Floats) -> list[Span]:
    spans: list[Span] = []
    for start, stop in (runs(loudness > VOICED_SHARE * loudness.max()) / LOUDNESS_PER_S).tolist():
        if spans and start - spans[-1][1] < PAUSE_S:
            start = spans.pop()[0]
        spans.append((start, stop))
    return spans


def _rate(times_s: Floats) -> float | None:
    steps = np.diff(times_s)
    steps = steps[steps < min(SLOWEST_SYLLABLE_S, 2 * np.median(steps))] if len(steps) else steps
    return float(1 / steps.mean()) if len(steps) >= 2 else None


def syllable_rate_hz(loudness: Floats | None, peaks_s: Floats, syllables_a_peak: int) -> float | None:
    """Without pauses. The sound counts first, since weak lips may hardly move."""
    if loudness is not None and len(loudness) > 10:
        level = np.convolve(loudness, np.hanning(7) / 3, "same")
        nuclei, _ = hills_in(level, 0.1 * level.max(), USUAL_SYLLABLES, SYLLABLE_SHARE)
        if rate := _rate(np.array([hill.peak for hill in nuclei]) / LOUDNESS_PER_S):
            return rate
    return _rate(peaks_s / syllables_a_peak) if syllables_a_peak else None


def _spoken(hills: list[Hill], curve: Floats, times_s: Floats, spans: list[Span] | None) -> list[list[Hill]]:
    """The lips' openings, an utterance at a time. One without sound is a breath or a swallow."""
    if not hills:
        return []
    peaks_s = times_s[[hill.peak for hill in hills]]
    steps = np.diff(peaks_s)
    usual_s = float(np.median(steps)) if len(steps) else SLOWEST_SYLLABLE_S
    hills = [_without_pauses(curve, times_s, hill, usual_s) for hill in hills]
    if spans is None:
        edges = [0, *(np.flatnonzero(steps > max(1.8 * usual_s, usual_s + PAUSE_S)) + 1).tolist(), len(hills)]
        return [hills[first:stop] for first, stop in pairwise(edges)]
    groups = (np.flatnonzero((peaks_s >= start - LEAD_S) & (peaks_s <= end + LEAD_S)) for start, end in spans)
    return [[hills[place] for place in group] for group in groups if len(group)]


def _without_pauses(curve: Floats, times_s: Floats, hill: Hill, usual_s: float) -> Hill:
    """The tightest frame of a long silence is not this syllable's closure."""
    first, last = np.searchsorted(times_s, times_s[hill.peak] + np.array([-1, 1]) * usual_s).tolist()
    first, last = min(max(first, hill.start), hill.peak), max(min(last, hill.end), hill.peak)
    start = first + int(np.argmin(curve[first : hill.peak + 1]))
    return hill._replace(start=start, end=hill.peak + int(np.argmin(curve[hill.peak : last + 1])))


def _spread_over_the_breath(cycles: list[Repetition], wanted: int) -> list[Repetition]:
    chosen = {(2 * step + 1) * len(cycles) // (2 * wanted) for step in range(wanted)}
    return [one if place in chosen else replace(one, key_frames={}) for place, one in enumerate(cycles)]


def _pa(curve: Floats, hills: list[Hill]) -> list[Repetition]:
    return [
        Repetition(start, peak, end, {"p": start, "midpoint": halfway(curve, start, peak), "a": peak})
        for start, peak, end, _ in hills
    ]


def _pataka(curve: Floats, hills: list[Hill]) -> list[Repetition]:
    """Only the /p/ closes the lips, so a hill is a whole word, and /pa/ is its first third."""
    words = []
    for start, _, end, _ in hills:
        third = max(1, round((end - start) / 3))
        pa = start + int(np.argmax(curve[start : start + third + 1]))
        ta = min(end, start + third + int(np.argmax(curve[start + third : start + 2 * third + 1])))
        words.append(Repetition(start, pa, end, {"p": start, "a": pa, "pa to ta": (pa + ta) // 2}))
    return words


def syllables(
    task: str, curve: Floats, times_s: Floats, floor: float, wanted: int, spans: list[Span] | None
) -> Found:
    """Those of the longest breath."""
    usual = (USUAL_SYLLABLES, SYLLABLE_SHARE) if task == "PA" else (wanted, WORD_SHARE)
    groups = _spoken(hills_in(curve, floor, *usual)[0], curve, times_s, spans)
    hills = max(groups, key=len, default=[])
    cycles = (_pa if task == "PA" else _pataka)(curve, hills) if hills else []
    doubts = [f"Found only {len(cycles)} in one breath."] if len(cycles) < 2 * wanted else []
    if 2 * len(hills) < sum(map(len, groups)):
        doubts.append("The speech is broken up, and only its longest stretch is used.")
    lengths_s = np.diff(times_s[[one.peak for one in cycles]])
    if len(lengths_s) > 1 and (abs(np.log(lengths_s / np.median(lengths_s))) > np.log(1.7)).any():
        doubts.append("The syllables are so uneven that one may be missed or split.")
    return Found(_spread_over_the_breath(cycles, wanted), doubts)


def _sentence(curve: Floats, hills: list[Hill]) -> Repetition:
    clearest = sorted(sorted(hills, key=lambda hill: -hill.height)[:OPENINGS_IN_A_SENTENCE])
    buy, bob, a, pup, py = (clearest[k] for k in np.linspace(0, len(clearest) - 1, 5).round().astype(int))
    phases = {
        "b of Buy": buy.start,
        "o of Bobby": bob.peak,
        "a": a.peak,
        "p of puppy": pup.start,
        "y of puppy": py.peak,
    }
    return Repetition(buy.start, max(clearest, key=lambda hill: curve[hill.peak]).peak, py.end, phases)


def sentences(curve: Floats, times_s: Floats, floor: float, expected: int, spans: list[Span] | None) -> Found:
    """Buy Bobby a puppy. Fewer than three openings are a false start."""
    said = []
    for hills in _spoken(hills_in(curve, floor, USUAL_SYLLABLES, SYLLABLE_SHARE)[0], curve, times_s, spans):
        # People run sentences together.
        count = round(len(hills) / OPENINGS_IN_A_SENTENCE)
        said += [hills[k * len(hills) // count : (k + 1) * len(hills) // count] for k in range(count)]
    doubts = count_doubt(len(said), expected, "sentence")
    if unclear := sum(len(hills) != OPENINGS_IN_A_SENTENCE for hills in said):
        doubts.append(
            f"In {unclear} of the sentences the lips do not open five times, so check their frames."
        )
    return Found([_sentence(curve, hills) for hills in said], doubts)
