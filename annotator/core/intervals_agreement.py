"""How far two sets of intervals agree: two people's, or the detector's against gold.

Each recording gives counts, which add up over recordings. Every figure is a function of those sums.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.core.bootstrap import Estimate, Resamples, estimate, numbered, ratio
from annotator.core.geometry import Floats
from annotator.core.intervals import BROWS, EVENT_GRADES, QUIET, SURE_GRADES, UNSEEN, Interval, Segment

Counts = dict[str, float]

MIN_IOU = 0.5
SHARE = (0.0, 1.0)
NO_EVENTS = "Undefined where there is no event to find."
NO_MATCHES = "Edges are compared only between matched events, and there are none."
CONSTANT = "κ is undefined where both give every frame the same label."


def overlapping(a: Sequence[Interval], b: Sequence[Interval]) -> list[tuple[int, int]]:
    """The places in a and in b of each two intervals that share a frame."""
    starts = sorted((one.start_frame, k, i) for k, set_ in enumerate((a, b)) for i, one in enumerate(set_))
    under_way: list[list[int]] = [[], []]
    pairs = []
    for start, k, i in starts:
        others = a if k else b
        under_way[1 - k] = [j for j in under_way[1 - k] if others[j].end_frame >= start]
        pairs += [(j, i) if k else (i, j) for j in under_way[1 - k]]
        under_way[k].append(i)
    return pairs


def matches(
    a: Sequence[Interval], b: Sequence[Interval], edges: NDArray[np.float64] | None = None
) -> list[tuple[int, int]]:
    """One-to-one pairs of the same label whose intersection is at least half their union, best first.

    Lengths are counted in frames, unless `edges` (frames + 1,) gives the frames lengths of their own.
    """

    def length(first: int, last: int) -> float:
        return last + 1 - first if edges is None else edges[last + 1] - edges[first]

    candidates = []
    for i, j in overlapping(a, b):
        starts, ends = sorted((a[i].start_frame, b[j].start_frame)), sorted((a[i].end_frame, b[j].end_frame))
        iou = round(length(starts[1], ends[0]) / length(starts[0], ends[1]), 9)
        if a[i].label == b[j].label and iou >= MIN_IOU:
            candidates.append((a[i].side != b[j].side, -iou, i, j))
    partner: dict[int, int] = {}
    taken = set()
    for *_, i, j in sorted(candidates):
        if i not in partner and j not in taken:
            partner[i] = j
            taken.add(j)
    return list(partner.items())


def compare_people(
    a: Sequence[Interval], b: Sequence[Interval], times_s: NDArray[np.float64], *, by_time: bool = False
) -> Counts:
    """by_time weighs each frame by its length, for files whose "frames" are the gaps between their edges."""
    pairs = matches(a, b, times_s if by_time else None)
    counts: Counts = defaultdict(float, n_a=len(a), n_b=len(b), matched=len(pairs))
    for i, j in pairs:
        counts["same_side"] += a[i].side == b[j].side
        for edge, first_s, second_s in zip(
            ("onset", "offset"), a[i].seconds(times_s), b[j].seconds(times_s), strict=True
        ):
            counts[f"{edge}_ms"] += 1000 * abs(second_s - first_s)
            counts[f"{edge}_bias_ms"] += 1000 * (second_s - first_s)

    # Each brow of each frame is one observation, so a disagreement about the side counts half.
    codes = {label: code for code, label in enumerate(["", *sorted({one.label for one in (*a, *b)})])}
    lengths = np.diff(times_s) if by_time else np.ones(len(times_s) - 1)
    labelled = np.zeros((2, len(BROWS), len(lengths)), np.int32)
    for frames, intervals, name in zip(labelled, (a, b), "ab", strict=True):
        for one in intervals:
            frames[list(map(one.moves, BROWS)), one.start_frame : one.end_frame + 1] = codes[one.label]
        totals = np.bincount(frames.ravel(), np.tile(lengths, len(BROWS)), len(codes))
        counts.update({f"frames_{name}:{label}": float(totals[code]) for label, code in codes.items()})
    counts["frames"] = float(len(BROWS) * lengths.sum())
    counts["frames_alike"] = float(((labelled[0] == labelled[1]) @ lengths).sum())
    return dict(counts)


def compare_suggestions(
    segments: Sequence[Segment],
    gold: Sequence[Interval],
    times_s: NDArray[np.float64],
    *,
    by_time: bool = False,
) -> Counts:
    """compare_people of classes A to C against gold, and the counts of Rauzy and Goujon's Table 2."""
    sure = [one for one in segments if one.grade in SURE_GRADES]
    counts = defaultdict(float, compare_people(sure, gold, times_s, by_time=by_time))
    pairs = overlapping(segments, gold)
    right = {i for i, _ in pairs}
    same_type = {i for i, j in pairs if segments[i].label == gold[j].label}
    for i, one in enumerate(segments):
        start_s, end_s = one.seconds(times_s)
        counts[f"duration_s:{one.grade}"] += end_s - start_s
        if one.is_event:
            counts[f"predicted:{one.grade}"] += 1
            counts[f"right:{one.grade}"] += i in right
            counts[f"same_type:{one.grade}"] += i in same_type

    # A true event belongs to the best class that touches it, else to X if most of it is unseen, else to N.
    shared_s: list[Counter[str]] = [Counter() for _ in gold]
    for i, j in pairs:
        starts_s, ends_s = zip(segments[i].seconds(times_s), gold[j].seconds(times_s), strict=True)
        shared_s[j].update({segments[i].grade: min(ends_s) - max(starts_s)})
    for event, shared in zip(gold, shared_s, strict=True):
        start_s, end_s = event.seconds(times_s)
        missed = UNSEEN if shared[UNSEEN] > (end_s - start_s) / 2 else QUIET
        counts[f"observed:{next((grade for grade in EVENT_GRADES if grade in shared), missed)}"] += 1
    return dict(counts)


class _Pooled:
    """The sum of each count: as it is, and then in each resample of the participants."""

    def __init__(self, counts: Sequence[Mapping[str, float]], participants: Sequence[str]) -> None:
        self.counts = counts
        self.resamples = Resamples(numbered(participants)[1])

    def __call__(self, *names: str) -> Floats:
        return self.resamples.total([sum(one.get(name, 0) for name in names) for one in self.counts])

    def estimate(self, replicates: Floats, why: str, within: tuple[float, float] = SHARE) -> Estimate:
        return estimate(replicates, self.resamples.units, why=why, within=within)


def summarise_people(counts: Sequence[Mapping[str, float]], participants: Sequence[str]) -> dict[str, Any]:
    """Precision is the matched share of A's events and recall that of B's. A bias is B's time less A's.

    There is one participant for each recording's counts, and at least one recording.
    """
    total = _Pooled(counts, participants)
    n_a, n_b, matched, frames = total("n_a"), total("n_b"), total("matched"), total("frames")
    labels = sorted(
        {name.partition(":")[2] for one in counts for name in one if name.startswith("frames_a:")}
    )
    chance = ratio(sum(total(f"frames_a:{one}") * total(f"frames_b:{one}") for one in labels), frames**2)
    kappa = ratio(ratio(total("frames_alike"), frames) - chance, 1 - chance)
    lowest = {"onset_ms": 0, "offset_ms": 0, "onset_bias_ms": -np.inf, "offset_bias_ms": -np.inf}
    return {
        "recordings": len(counts),
        "participants": total.resamples.participants,
        **{name: round(total(name)[0]) for name in ("n_a", "n_b", "matched")},
        "f1": total.estimate(ratio(2 * matched, n_a + n_b), NO_EVENTS),
        "precision": total.estimate(ratio(matched, n_a), NO_EVENTS),
        "recall": total.estimate(ratio(matched, n_b), NO_EVENTS),
        "same_side": total.estimate(ratio(total("same_side"), matched), NO_MATCHES),
        "kappa": total.estimate(kappa, CONSTANT, (-1, 1)),
        **{
            name: total.estimate(ratio(total(name), matched), NO_MATCHES, (low, np.inf))
            for name, low in lowest.items()
        },
    }


def summarise_suggestions(
    counts: Sequence[Mapping[str, float]], participants: Sequence[str]
) -> dict[str, Any]:
    """summarise_people with the suggestions as A, and "classes"."""
    return {**summarise_people(counts, participants), "classes": summarise_classes(counts)}


def summarise_classes(counts: Sequence[Mapping[str, float]]) -> dict[str, dict[str, float | None]]:
    """The rows of the paper's Table 2."""

    def total(name: str, grades: str) -> float:
        return sum(one.get(f"{name}:{grade}", 0) for one in counts for grade in grades)

    def share(part: float, whole: float) -> float | None:
        return part / whole if whole else None

    events = "".join(EVENT_GRADES)
    classes = {}
    for grades in (*events, QUIET, UNSEEN, *(events[:end] for end in range(2, len(events) + 1))):
        is_event, observed = grades[0] in events, total("observed", grades)
        classes[grades] = {
            "predicted": round(total("predicted", grades)) if is_event else None,
            "observed": round(observed),
            "precision": share(total("right", grades), total("predicted", grades)),
            "recall": share(observed, total("observed", events + QUIET)) if is_event else None,
            "type_match": share(total("same_type", grades), total("right", grades)),
            "duration_s": total("duration_s", grades),
        }
    return classes
