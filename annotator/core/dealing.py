"""Who does which item, and in what order. Dealing again after any change adds only what is missing."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

from annotator.core.sampling import Blank, draw, draw_order, kept_apart, share_of, stratified_sample

CALIBRATION, FIRST, SECOND, REPEAT = ROUNDS = "calibration", "first", "second", "repeat"


class Item(NamedTuple):
    recording: int
    frame_index: int | None = None


# An Item, or its two fields as the database gives them: a large study has too many to wrap each one.
Pair = tuple[int, int | None]
# Items as the frames of each recording, so that most steps take a recording at a time.
Frames = dict[int, set[Any]]
# By person and round.
Work = dict[tuple[int, str], Frames]
ANY_ITEM = Item._make([Blank(), Blank()])
NONE: frozenset[Any] = frozenset()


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


def count_of(frames: Frames) -> int:
    return sum(map(len, frames.values()))


def frames_of(items: Iterable[Pair]) -> Frames:
    frames: Frames = defaultdict(set)
    for number, frame in items:
        frames[number].add(frame)
    return frames


def work_of(slots: Iterable[tuple[int, Pair, str]]) -> Work:
    """Asking for a person, round or recording that it lacks adds that."""
    work: Work = defaultdict(lambda: defaultdict(set))
    for person, (number, frame), round_name in slots:
        work[person, round_name][number].add(frame)
    return work


def _lists(work: Work, rounds: Container[str], person: int | None = None) -> list[Frames]:
    return [own for (who, name), own in work.items() if name in rounds and person in (None, who)]


def _without(frames: Frames, *others: Frames) -> Frames:
    for other in filter(None, others):
        frames = {number: own - other[number] if number in other else own for number, own in frames.items()}
    return frames


class Deal:
    """`work` stays as it is and gains what is new. What was `given_up` keeps its place in a sample."""

    def __init__(
        self, seed: int, rules: Rules, items: Frames, sources: dict[int, Source], work: Work, given_up: Work
    ) -> None:
        self.seed, self.rules, self.items, self.sources = seed, rules, items, sources
        self.work, self._given_up = work, given_up
        self.unplaced = 0
        """Rounds for which nobody is left who has not done the other one."""
        self._load = {
            person: sum(count_of(self.work[person, one]) for one in ROUNDS) for person in rules.people
        }
        self._dealt: list[tuple[int, int, set[Any], str]] = []
        self._tie = draw_order(seed, "tie", ANY_ITEM, Blank())
        if rules.people:
            measured = _without(self.items, self._deal_calibration())
            self._deal_first_round()
            self._deal_second_round(measured)
            self._deal_repeats(measured)

    @cached_property
    def new(self) -> list[Slot]:
        return [
            Slot(person, Item(number, frame), round_name)
            for person, number, frames, round_name in self._dealt
            for frame in sorted(frames)
        ]

    def lists(self, *rounds: str) -> list[Frames]:
        """Each person's items in each of these rounds."""
        return _lists(self.work, rounds)

    def _give(self, person: int, number: int, frames: set[Any], round_name: str) -> None:
        own = self.work[person, round_name][number]
        if new := frames - own:
            own |= new
            self._load[person] += len(new)
            self._dealt.append((person, number, new, round_name))

    def _has(self, person: int, round_name: str, number: int) -> Set[Any]:
        return self.work[person, round_name].get(number, NONE)

    def _least_busy(self, number: int, frame: int | None, count: int = 1) -> list[int]:
        """Of those who have neither round of the item."""
        free = [
            person
            for person in self.rules.people
            if frame not in self._has(person, FIRST, number)
            and frame not in self._has(person, SECOND, number)
        ]
        load = self._load
        free.sort(key=load.__getitem__)
        if len(free) > count and load[free[count - 1]] == load[free[count]]:
            free.sort(key=lambda person: (load[person], self._tie((number, frame, person))))
        return free[:count]

    def _has_begun(self, round_name: str) -> bool:
        return any(self.lists(round_name) + _lists(self._given_up, [round_name]))

    def _stratum(self, number: int) -> tuple[str, str]:
        return self.sources[number].group, self.sources[number].task

    def _sample(self, round_name: str, pool: Frames, size: int, person: int | None = None) -> list[Pair]:
        earlier = {
            (number, frame)
            for work in (self.work, self._given_up)
            for own in _lists(work, [round_name], person)
            for number, frames in own.items()
            for frame in frames & pool.get(number, NONE)
        }
        if len(earlier) >= size:
            return sorted(earlier)
        strata: defaultdict[tuple[str, str], list[Pair]] = defaultdict(list)
        for number, frames in pool.items():
            strata[self._stratum(number)] += zip(repeat(number), frames)
        return sorted(
            stratified_sample(strata, size, draw_order(self.seed, round_name, ANY_ITEM, person), earlier)
        )

    def _deal_calibration(self) -> Frames:
        if not (self.rules.calibration_size or self._has_begun(CALIBRATION)):
            return {}
        # An item that is already being worked on would lose its place in the results.
        in_use = (_without(own, *self.lists(CALIBRATION)) for own in self.lists(FIRST, SECOND, REPEAT))
        chosen = frames_of(
            self._sample(CALIBRATION, _without(self.items, *in_use), self.rules.calibration_size)
        )
        for number, frames in chosen.items():
            for person in self.rules.people:
                self._give(person, number, frames, CALIBRATION)
        return chosen

    def _deal_first_round(self) -> None:
        raters, firsts = self.rules.raters, self.lists(FIRST)
        rated = Counter(chain(*firsts))
        left = {} if raters else _without(self.items, *firsts)
        waiting = [one for one in self.items if (rated[one] < raters if raters else left[one])]
        turn = draw_order(self.seed, "deal", Blank())
        # Stratum by stratum, so that no person stands for one group or task.
        for number in sorted(waiting, key=lambda one: (self._stratum(one), turn((one,)))):
            if not raters:
                self._deal_recording(number, sorted(left[number]))
                continue
            for person in self._least_busy(number, None, raters - rated[number]):
                self._give(person, number, {None}, FIRST)

    def _deal_recording(self, number: int, frames: list[Any]) -> None:
        """Its frames go to one annotator, who can then carry a face from one to the next."""
        keeper = next((one for one in self.rules.people if self._has(one, FIRST, number)), None)
        while frames:
            if keeper is None or frames[0] in self._has(keeper, SECOND, number):
                if not (free := self._least_busy(number, frames[0])):
                    self.unplaced, frames = self.unplaced + 1, frames[1:]
                    continue
                [keeper] = free
            seconds = self._has(keeper, SECOND, number)
            run = min(map(frames.index, seconds & set(frames)), default=len(frames))
            self._give(keeper, number, set(frames[:run]), FIRST)
            frames = frames[run:]

    def _deal_second_round(self, pool: Frames) -> None:
        if not (self.rules.double_pct or self._has_begun(SECOND)):
            return
        chosen = frames_of(self._sample(SECOND, pool, share_of(count_of(pool), self.rules.double_pct)))
        for number, frames in _without(chosen, *self.lists(SECOND)).items():
            for frame in sorted(frames):
                free = self._least_busy(number, frame)
                self.unplaced += not free
                for person in free:
                    self._give(person, number, {frame}, SECOND)

    def _deal_repeats(self, pool: Frames) -> None:
        if not (self.rules.repeat_pct or self._has_begun(REPEAT)):
            return
        for person in self.rules.people:
            own = {
                number: frames & pool.get(number, NONE) for number, frames in self.work[person, FIRST].items()
            }
            for number, frame in self._sample(
                REPEAT, own, share_of(count_of(own), self.rules.repeat_pct), person
            ):
                self._give(person, number, {frame}, REPEAT)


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
