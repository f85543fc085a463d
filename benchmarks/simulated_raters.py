"""Raters whose true agreement is known, for checking intervals and tests, and for timing."""

import numpy as np

from annotator.core.bootstrap import Estimate, Ints, Resamples, mean_estimate, share_pct
from annotator.core.geometry import Floats
from annotator.core.groups import compare_groups
from annotator.core.rater_agreement import Agreement, Scores

GROUPS = ("HC", "ALS", "PS")
# Most scores are 1 or 2, as in the NeuroFace data set.
THRESHOLDS = (0.2, 1.1, 1.9, 2.6)


def participant_of_rows(rng: np.random.Generator, participants: int, fewest: int, most: int) -> Ints:
    return np.repeat(np.arange(participants), rng.integers(fewest, most + 1, participants))


def rater_levels(rng: np.random.Generator, severity: Floats, participant: Ints, raters: int) -> Ints:
    """(items, raters), from 0 to 4. Each rater has a lean, and a lasting impression of each participant."""
    truth = severity[participant] + rng.normal(0, 0.5, len(participant))
    impression = rng.normal(0, 0.2, (len(severity), raters))[participant]
    seen = truth[:, None] + 0.15 * np.arange(raters) + impression + rng.normal(0, 0.45, impression.shape)
    return np.digitize(seen, THRESHOLDS)


def frame_errors_pct(rng: np.random.Generator, participant: Ints) -> Floats:
    """Skewed, and alike within a participant."""
    difficulty = rng.normal(0, 0.2, participant.max() + 1)[participant]
    return 1.3 * np.exp(difficulty + rng.normal(0, 0.25, len(participant)))


def study_estimates(rng: np.random.Generator, participants: int) -> dict[str, Estimate]:
    """One simulated study: 5 to 9 recordings and 5 to 24 doubled frames for each participant."""
    participant = participant_of_rows(rng, participants, 5, 9)
    levels = rater_levels(rng, rng.normal(0, 0.8, participants), participant, raters=2)
    item, rater = np.indices(levels.shape).reshape(2, -1)
    agreement = Agreement(Scores(item, rater, participant[item], levels.ravel()), 5)
    owner = participant_of_rows(rng, participants, 5, 24)
    errors, frames = frame_errors_pct(rng, owner), Resamples(owner)
    under_2 = frames.total(errors < 2) / frames.total(np.ones(len(errors)))
    return {
        "linear κ": agreement.kappa(1),
        "quadratic κ": agreement.kappa(2),
        "ordinal α": agreement.alpha_ordinal(),
        "ICC(A,1)": agreement.icc_a1(),
        "exact agreement": agreement.within_pct(0),
        "mean nRMSE": mean_estimate(errors, owner),
        "share under 2%": share_pct(under_2, frames.units, len(errors)),
    }


def coverage_pct(participants: int, studies: int, seed: int) -> dict[str, float]:
    """How often each interval that is given holds the value of a study of 100,000 participants."""
    rng = np.random.default_rng(seed)
    truth = study_estimates(rng, 100_000)
    held: dict[str, list[bool]] = {name: [] for name in truth}
    for _ in range(studies):
        for name, one in study_estimates(rng, participants).items():
            if one["low"] is not None and one["high"] is not None and (true := truth[name]["value"]):
                held[name].append(one["low"] <= true <= one["high"])
    return {name: 100 * float(np.mean(hits)) for name, hits in held.items()}


def false_positives_pct(participants: int, studies: int, seed: int) -> dict[str, float]:
    """How often three groups that do not differ come out different at p < 0.05."""
    from scipy.stats import kruskal

    rng = np.random.default_rng(seed)
    rejections = []
    for _ in range(studies):
        participant = participant_of_rows(rng, participants, 60, 120)
        errors, group = frame_errors_pct(rng, participant), participant % len(GROUPS)
        result = compare_groups(errors, participant, [GROUPS[g] for g in group.tolist()], "HC", (0, np.inf))
        against_control = min(row["against_control"]["p_holm"] for row in result["groups"][1:])
        by_frame = kruskal(*(errors[group == g] for g in range(len(GROUPS)))).pvalue
        rejections.append(np.array([result["kruskal_wallis"]["p"], against_control, by_frame]) < 0.05)
    names = ("Kruskal–Wallis by participant", "rank-sum with Holm by participant", "Kruskal–Wallis by frame")
    return dict(zip(names, (100 * np.mean(rejections, axis=0)).tolist(), strict=True))
