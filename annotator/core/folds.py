"""Which participants each fine-tuned model learns from, which it is tested on, and for how long."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from annotator.core.errors import BadInput
from annotator.core.sampling import draw

HELD_OUT_EVERY = 5
HOLD_OUT, LOSO, LTGO = PROTOCOLS = ("hold_out", "loso", "ltgo")
NO_GROUP = "No group"
PAPER_EPOCHS, MOST_EPOCHS = 50, 1000
# slim has learned most of what it will once it has seen this many faces.
SLIM_FACES_SEEN, SLIM_FEWEST_EPOCHS = 12_000, 4


class Fold(NamedTuple):
    title: str
    trains_on: frozenset[str]
    tests_on: frozenset[str]
    # Set when it learns from one group and is tested on the others.
    group: str = ""


def folds_of(protocol: str, groups: Mapping[str, str], seed: int) -> list[Fold]:
    """`groups` gives each participant's group. The last fold learns from everyone, and is kept."""
    members: defaultdict[str, list[str]] = defaultdict(list)
    for participant in sorted(groups, key=lambda one: (groups[one], draw(seed, "folds", one))):
        members[groups[participant] or NO_GROUP].append(participant)
    everyone = frozenset(groups)
    if protocol == LOSO:
        needs = "two participants of one group"
        folds = [
            Fold(f"{group}, leaving out {at + 1} of {len(own)}", frozenset(own) - {one}, frozenset([one]))
            for group, own in members.items()
            for at, one in enumerate(own)
            if len(own) > 1
        ]
    elif protocol == LTGO:
        needs = "participants of two groups"
        folds = [
            Fold(f"{group} only", frozenset(own), everyone - {*own}, group)
            for group, own in members.items()
            if group != NO_GROUP and len(members.keys() - {NO_GROUP}) > 1
        ]
    else:
        needs = "two participants"
        # Going through the groups in turn holds out some of each.
        held = frozenset([*chain(*members.values())][::HELD_OUT_EVERY])
        folds = [Fold("Without those held out", everyone - held, held)] if len(everyone) > 1 else []
    if not folds:
        raise BadInput(f"This test needs the gold landmarks of at least {needs}.")
    return [*folds, Fold("Everyone", everyone, frozenset())]


def default_epochs(base: str, faces: int) -> int:
    wanted = PAPER_EPOCHS if base == "fan" else max(SLIM_FEWEST_EPOCHS, round(SLIM_FACES_SEEN / faces))
    return min(wanted, PAPER_EPOCHS)
