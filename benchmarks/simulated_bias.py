"""Studies in which an engine's bias is known, to check what the report finds."""

import numpy as np

from annotator.core.bias import Sample, by_frame, by_participant
from annotator.reports.bias.findings import between_groups, is_significant
from benchmarks.simulated_raters import GROUPS, frame_errors_pct, participant_of_rows

PLANTED_IN = "PS"


def verdicts_pct(worse_pct: float, studies: int, seed: int, participants: int = 36) -> dict[str, float]:
    """How often each verdict comes when errors in one group are larger by that share."""
    rng, verdicts = np.random.default_rng(seed), []
    groups = [GROUPS[person % len(GROUPS)] for person in range(participants)]
    for _ in range(studies):
        participant = participant_of_rows(rng, participants, 60, 120)
        sample = Sample(participant, participant, groups, "HC")
        errors = frame_errors_pct(rng, participant)
        errors[sample.group_of_frame == PLANTED_IN] *= 1 + worse_pct / 100
        finding = between_groups({"name": "It", "comparison": by_participant(errors, sample)})
        in_papers_form = is_significant(by_frame(errors, sample)["kruskal_wallis"]["p"])
        verdicts.append([finding.is_warning, PLANTED_IN in finding.headline, in_papers_form])
    names = ("by participant", "with the group named", "by frame")
    return dict(zip(names, (100 * np.mean(verdicts, axis=0)).tolist(), strict=True))
