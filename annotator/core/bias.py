"""An engine's error on gold frames, and whether it depends on whom they show.

An array of errors has one for each frame, with NaN where there is none. Results are data that JSON can hold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from annotator.core.bootstrap import Ints, Resamples, mean_estimate, sample_sd, share_pct
from annotator.core.figures import Figures
from annotator.core.geometry import Floats, Mask, face_error
from annotator.core.groups import MAX_GROUPS, MIN_GROUP_SIZE, compare_groups, kruskal_wallis, rank_sum_p
from annotator.core.landmark_summary import CURVE_PCT, mean_row
from annotator.core.paired import (
    LEAST_PAIRS,
    friedman,
    signed_rank_p,
    spearman,
    with_holm,
    within_people_p,
)
from annotator.core.scheme import PARTS

ALPHA = 0.05
# The limit by which the paper compares its curves.
CLOSE_PCT = 3
# Points that are further off than this are not on the face.
ASTRAY_PCT = 10
NOT_NEGATIVE, ANY_VALUE = (0, np.inf), (-np.inf, np.inf)


def _means(values: Floats, unit: Ints, units: int) -> Floats:
    """Of each unit's values that are not NaN. Rounded, so that equal means tie."""
    known = ~np.isnan(values)
    counts = np.bincount(unit[known], minlength=units)
    return (np.bincount(unit[known], values[known], units) / np.where(counts, counts, np.nan)).round(9)


@dataclass(frozen=True)
class Sample:
    """Whom each frame shows. Participants and recordings are numbered from 0."""

    participant: Ints
    recording: Ints
    groups: Sequence[str]  # Of each participant; empty if they have none.
    control: str

    @cached_property
    def group_of_frame(self) -> NDArray[np.str_]:
        return np.array(self.groups)[self.participant]

    @cached_property
    def group_names(self) -> list[str]:
        """The control group comes first."""
        names = sorted(set(self.groups) - {""}, key=lambda name: (not self.is_control(name), name))
        return names if len(names) <= MAX_GROUPS else []

    def is_control(self, group: str) -> bool:
        return group.casefold() == self.control.casefold()

    def means(self, values: Floats) -> Floats:
        return _means(values, self.participant, len(self.groups))

    def recording_means(self, values: Floats) -> Floats:
        return _means(values, self.recording, int(self.recording.max()) + 1)


def _compared(means: Floats, labels: Sequence[str], control: str, within: tuple[float, float]) -> Figures:
    """As compare_groups, with "p" for any difference. That of two groups is the exact test's."""
    kept = np.flatnonzero(~np.isnan(means) & (np.array(labels) != ""))
    result = compare_groups(means[kept], kept, [labels[one] for one in kept.tolist()], control, within)
    tested = [np.array(row["means"]) for row in result["groups"] if row["participants"] >= MIN_GROUP_SIZE]
    overall = result["kruskal_wallis"]
    return result | {"p": overall and (rank_sum_p(*tested) if len(tested) == 2 else overall["p"])}


def by_participant(values: Floats, sample: Sample, within: tuple[float, float] = NOT_NEGATIVE) -> Figures:
    return _compared(sample.means(values), sample.groups, sample.control, within)


def by_frame(values: Floats, sample: Sample) -> Figures:
    """The paper's form, which takes every frame for a new person and corrects nothing."""
    frames = {
        name: values[(sample.group_of_frame == name) & ~np.isnan(values)] for name in sample.group_names
    }
    frames = {name: own for name, own in frames.items() if len(own)}
    tested = {name for name, own in frames.items() if len(own) >= MIN_GROUP_SIZE}
    control = next(filter(sample.is_control, frames), "")
    can_test = len(frames) > 1 and np.ptp(np.concatenate(list(frames.values()))) > 0
    rows = [
        {
            "group": name,
            "n": len(own),
            "mean": float(own.mean()),
            "sd": sample_sd(own),
            "p": rank_sum_p(own, frames[control]) if name in tested and control in tested - {name} else None,
        }
        for name, own in frames.items()
    ]
    return {"groups": rows, "kruskal_wallis": kruskal_wallis(list(frames.values())) if can_test else None}


def summary(values: Floats, sample: Sample, within: tuple[float, float] = NOT_NEGATIVE) -> Figures:
    return mean_row("", values, sample.participant, within) | {
        "comparison": by_participant(values, sample, within),
        "by_frame": by_frame(values, sample),
    }


def curve(errors: Floats, scored: Mask, sample: Sample) -> Figures:
    """Of the frames that were tried, so that one without a face is under no limit."""
    tried = np.nan_to_num(errors[scored], nan=np.inf).round(9)
    resamples = Resamples(sample.participant[scored])
    close = resamples.total(tried < CLOSE_PCT) / resamples.total(np.ones(len(tried)))
    return {
        "curve": (100 * np.searchsorted(np.sort(tried), CURVE_PCT) / len(tried)).tolist(),
        "close_pct": share_pct(close, resamples.units, len(tried)),
    }


def failures(failed: Mask, scored: Mask, sample: Sample) -> Figures:
    """Counts by group, and whether participants' shares of failed frames differ between groups."""
    in_group = {name: scored & (sample.group_of_frame == name) for name in sample.group_names}
    return {
        "tried": int(scored.sum()),
        "failed": int((failed & scored).sum()),
        "groups": {name: [int((failed & own).sum()), int(own.sum())] for name, own in in_group.items()},
        "p": by_participant(np.where(scored, failed, np.nan), sample)["p"],
    }


def by_part(point_errors: Floats, sample: Sample) -> list[Figures]:
    """From (frames, 68). Holm's correction is over the parts."""
    rows = []
    for part in PARTS:
        errors = face_error(point_errors[:, part.points])
        comparison = by_participant(errors, sample)
        means = {row["group"]: row["mean"]["value"] for row in comparison["groups"]}
        rows.append(mean_row(part.name, errors, sample.participant) | {"groups": means, "p": comparison["p"]})
    return with_holm(rows)


def _correlation(first: Floats, second: Floats) -> Figures:
    known = ~np.isnan(first + second)
    rho, p = spearman(first[known], second[known])
    return {"n": int(known.sum()), "rho": rho, "p": p}


def _both(errors: Floats, values: Floats, kept: Mask) -> tuple[Floats, Floats]:
    kept = kept & ~np.isnan(errors + values)
    return np.where(kept, errors, np.nan), np.where(kept, values, np.nan)


def by_severity(errors: Floats, scores: Mapping[str, Floats], sample: Sample) -> list[Figures]:
    """Within each group. `scores` has, for each aspect, the mean rating of each frame's recording."""
    rows = []
    for group in sample.group_names or [""]:
        in_group = (sample.group_of_frame == group) | (not group)
        for aspect, score in scores.items():
            pair = _both(errors, score, in_group)
            recordings = _correlation(*map(sample.recording_means, pair))
            if recordings["n"]:
                about = {"group": group, "aspect": aspect, "recordings": recordings}
                rows.append(about | _correlation(*map(sample.means, pair)))
    return with_holm(rows)


def by_number(errors: Floats, values: Floats, sample: Sample) -> Figures:
    means = map(sample.means, _both(errors, values, np.ones(len(errors), bool)))
    return _correlation(*means) | {"test": "Spearman", "levels": []}


def by_category(errors: Floats, labels: NDArray[np.str_], sample: Sample) -> Figures:
    """Between people, or within them where most change category between visits. Nobody counts twice."""
    names = sorted(set(labels[~np.isnan(errors)].tolist()) - {""})
    result: Figures = {"n": 0, "rho": None, "p": None, "test": "", "levels": []}
    if not 0 < len(names) <= MAX_GROUPS:
        return result
    table = np.column_stack([sample.means(np.where(labels == name, errors, np.nan)) for name in names])
    has = ~np.isnan(table)
    in_one, in_all = has.sum(axis=1) == 1, has.all(axis=1)
    result["levels"] = [
        mean_row(name, means, np.arange(len(means))) for name, means in zip(names, table.T, strict=True)
    ]
    if len(names) > 1 and in_all.sum() > in_one.sum():
        return result | {"n": int(in_all.sum()), "p": within_people_p(table), "test": "Within people"}
    own = [names[place] if alone else "" for place, alone in zip(has.argmax(axis=1), in_one, strict=True)]
    p = _compared(np.nansum(table, axis=1), own, "", NOT_NEGATIVE)["p"]
    return result | {"n": int(in_one.sum()), "p": p, "test": "Between people"}


def between_methods(errors: Mapping[str, Floats], sample: Sample) -> Figures:
    """Friedman's test on the frames that every method answered, and each pair on the frames of both."""
    pairs = []
    for first, second in combinations(errors, 2):
        means = sample.means(errors[first] - errors[second])
        if len(means := means[~np.isnan(means)]) >= LEAST_PAIRS:
            difference = mean_estimate(means, np.arange(len(means)))
            about = {"first": first, "second": second, "n": len(means), "difference": difference}
            pairs.append(about | {"p": signed_rank_p(means)})
    if not pairs:
        return {"friedman": None, "friedman_by_frame": None, "pairs": []}
    frames = np.column_stack(list(errors.values()))
    frames[np.isnan(frames).any(axis=1)] = np.nan
    people = np.column_stack([sample.means(column) for column in frames.T])
    return {"friedman": friedman(people), "friedman_by_frame": friedman(frames), "pairs": with_holm(pairs)}
