"""Train, validation and test splits and leave-one-subject-out folds, by participant."""

from collections.abc import Mapping
from typing import NamedTuple

from annotator.core.sampling import draw, stratified_sample

TRAIN, VALIDATION, TEST = SPLITS = ("train", "validation", "test")


class SplitRule(NamedTuple):
    seed: int
    validation_pct: int = 15
    test_pct: int = 15


def splits_of(groups: Mapping[str, str], rule: SplitRule, earlier: Mapping[str, str]) -> dict[str, str]:
    """Each participant's split, drawn within groups. `groups` and `earlier` are by participant code.

    Whoever had a split keeps it, or a model trained on one release would be tested on its own people.
    """
    splits = {code: earlier[code] for code in groups if code in earlier}
    draws = {code: draw(rule.seed, "split", code) for code in groups}
    for name, pct in ((TEST, rule.test_pct), (VALIDATION, rule.validation_pct)):
        free = [code for code in groups if splits.get(code, name) == name]
        strata = {group: [code for code in free if groups[code] == group] for group in set(groups.values())}
        size = max(1, (len(groups) * pct + 50) // 100) if pct else 0
        if TRAIN not in splits.values():
            size = min(size, len(free) - 1)
        splits |= dict.fromkeys(stratified_sample(strata, size, draws.__getitem__, splits.keys()), name)
    return {code: splits.get(code, TRAIN) for code in groups}


def loso_folds(groups: Mapping[str, str]) -> dict[str, int]:
    """The fold, from 1, that tests on each participant. The folds of one group follow each other."""
    ordered = sorted(groups, key=lambda code: (groups[code], code))
    return {code: fold for fold, code in enumerate(ordered, 1)}
