"""Who does which item, and in what order. Dealing again after any change adds only what is missing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.core.sampling import draw, kept_apart, share_of, stratified_sample

CALIBRATION, FIRST, SECOND, REPEAT = "calibration", "first", "second", "repeat"


class Item(NamedTuple):
    recording: int
    frame_index: int | None = None


class Source(NamedTuple):
    """What the design needs to know about a recording."""

    participant: str
    group: str
    task: str


class Slot(NamedTuple):
    person: int
    item: Item
    round: str


@dataclass(frozen=True)
class Rules:
    people: Sequence[int]
    raters: int | None = None
    """How many rate each item. None for annotation, where one person does the first round."""
    double_pct: int = 0
    repeat_pct: int = 0
    calibration_size: int = 0


@dataclass
class Deal:
    seed: int
    rules: Rules
    items: Sequence[Item]
    sources: dict[int, Source]
    held: list[Slot]
    """Work that stays where it is."""
    given_up: Sequence[Slot] = ()
    """Work that someone left unfinished. Its items keep their place in the samples."""
    new: list[Slot] = field(default_factory=list)
    unplaced: int = 0
    """Rounds for which nobody is left who has not done the other one."""

    def __post_init__(self) -> None:
        self._rounds: defaultdict[tuple[Item, str], set[int]] = defaultdict(set)
        self._load: Counter[int] = Counter()
        for slot in self.held:
            self._note(slot)
        if self.rules.people:
            practice = self._deal_calibration()
            measured = [item for item in self.items if item not in practice]
            self._deal_first_round()
            self._deal_second_round(measured)
            self._deal_repeats(measured)

    def _note(self, slot: Slot) -> None:
        self._rounds[slot.item, slot.round].add(slot.person)
        self._load[slot.person] += 1

    def _give(self, person: int, item: Item, round_name: str) -> None:
        if person not in self._rounds[item, round_name]:
            self.new.append(Slot(person, item, round_name))
            self._note(self.new[-1])

    def _free_for(self, item: Item) -> list[int]:
        """Those who have neither round of the item, the least busy first."""
        busy = self._rounds[item, FIRST] | self._rounds[item, SECOND]
        free = (person for person in self.rules.people if person not in busy)
        return sorted(free, key=lambda person: (self._load[person], draw(self.seed, "tie", item, person)))

    def _stratum(self, item: Item) -> tuple[str, str]:
        return self.sources[item.recording].group, self.sources[item.recording].task

    def _sample(self, round_name: str, items: list[Item], size: int, person: int | None = None) -> list[Item]:
        earlier = {
            slot.item
            for slot in (*self.held, *self.given_up)
            if slot.round == round_name and person in (None, slot.person)
        }
        earlier &= set(items)
        if len(earlier) >= size:
            return sorted(earlier)
        strata = {item: self._stratum(item) for item in items}
        draws = {item: draw(self.seed, round_name, item, person) for item in strata}
        return sorted(stratified_sample(strata, size, draws, earlier))

    def _deal_calibration(self) -> set[Item]:
        # An item that is already being worked on would lose its place in the results.
        in_use = {slot.item for slot in self.held if slot.round != CALIBRATION}
        practice = {slot.item for slot in self.held if slot.round == CALIBRATION}
        candidates = [item for item in self.items if item in practice or item not in in_use]
        chosen = self._sample(CALIBRATION, candidates, self.rules.calibration_size)
        for item in chosen:
            for person in self.rules.people:
                self._give(person, item, CALIBRATION)
        return set(chosen)

    def _deal_first_round(self) -> None:
        # A recording's frames go to one annotator, who can then carry a face from one to the next.
        keeper = {slot.item.recording: slot.person for slot in self.held if slot.round == FIRST}
        # Stratum by stratum, so that no person stands for one group or task.
        turn = {number: draw(self.seed, "deal", number) for number in self.sources}
        for item in sorted(self.items, key=lambda i: (self._stratum(i), turn[i.recording], i)):
            missing = (self.rules.raters or 1) - len(self._rounds[item, FIRST])
            if missing <= 0:
                continue
            free = self._free_for(item)
            if self.rules.raters is None:
                free.sort(key=lambda person: person != keeper.get(item.recording))
                self.unplaced += not free
            for person in free[:missing]:
                self._give(person, item, FIRST)
                keeper[item.recording] = person

    def _deal_second_round(self, items: list[Item]) -> None:
        for item in self._sample(SECOND, items, share_of(len(items), self.rules.double_pct)):
            if not self._rounds[item, SECOND]:
                free = self._free_for(item)
                self.unplaced += not free
                for person in free[:1]:
                    self._give(person, item, SECOND)

    def _deal_repeats(self, items: list[Item]) -> None:
        for person in self.rules.people:
            own = [item for item in items if person in self._rounds[item, FIRST]]
            for item in self._sample(REPEAT, own, share_of(len(own), self.rules.repeat_pct), person):
                self._give(person, item, REPEAT)


def work_order(
    seed: int, slots: Sequence[Slot], sources: dict[int, Source], after: Slot | None = None
) -> list[Slot]:
    """One person's slots in an order of their own.

    Calibration comes first, a recording's frames stay together, a participant's recordings are spread
    over the whole list, and a repeat comes about half a list after its original.
    """
    blocks: defaultdict[tuple[int, str], list[Slot]] = defaultdict(list)
    for slot in sorted(slots):
        blocks[slot.item.recording, slot.round].append(slot)
    owners = {block: sources[block[0]].participant for block in blocks}
    draws = {block: draw(seed, "order", block, held[0].person) for block, held in blocks.items()}

    by_participant = defaultdict(list)
    for block in sorted(blocks, key=draws.__getitem__):
        if block[1] in (FIRST, SECOND):
            by_participant[owners[block]].append(block)
    due = {
        block: (place + draw(seed, "jitter", draws[block])) / len(own)
        for own in by_participant.values()
        for place, block in enumerate(own)
    }
    for recording, round_name in blocks:
        if round_name == REPEAT:
            original = (recording, FIRST)
            if original in due:
                due[original] /= 2
            due[recording, REPEAT] = due.get(original, draws[recording, REPEAT] / 2) + 0.5

    last = sources[after.item.recording].participant if after else None
    practice = kept_apart({block: draws[block] for block in blocks if block[1] == CALIBRATION}, owners, last)
    rest = kept_apart(due, owners, owners[practice[-1]] if practice else last)
    return [slot for block in (*practice, *rest) for slot in blocks[block]]
