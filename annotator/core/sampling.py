"""Seeded choices that depend on the seed and the things chosen, and never on the order in which they came."""

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from hashlib import blake2b
from itertools import chain, filterfalse
from typing import TypeVar

Thing = TypeVar("Thing", bound=Hashable)
Stratum = TypeVar("Stratum", bound=Hashable)
Draw = TypeVar("Draw", float, bytes)


class Blank:
    """Stands for a number, or None, that `draw_order` fills in."""

    def __repr__(self) -> str:
        return "%r"


def draw(seed: int, *about: object) -> float:
    """A number in [0, 1) that is always the same for this seed and these things."""
    return int.from_bytes(blake2b(repr((seed, about)).encode(), digest_size=6).digest()) / 2**48


def draw_order(seed: int, *about: object) -> Callable[[tuple[int | None, ...]], bytes]:
    """A key that sorts things which differ only in their blanks as `draw` would, in a third of the time."""
    form = repr((seed, about)).encode()
    return lambda numbers: blake2b(form % numbers, digest_size=6).digest()


def share_of(count: int, pct: int) -> int:
    """Rounded up, so that a small study still gets one."""
    return -(-count * pct // 100)


def stratified_sample(
    strata: Mapping[Stratum, Sequence[Thing]],
    size: int,
    draw_for: Callable[[Thing], Draw],
    already: Set[Thing] = frozenset(),
) -> set[Thing]:
    """Grow `already` to `size` things, each time from the stratum furthest below its share."""
    total = sum(map(len, strata.values()))
    sample = set(filter(already.__contains__, chain(*strata.values())))
    # Each stratum's other things, with the next to be taken last.
    left = {
        stratum: sorted(filterfalse(already.__contains__, things), key=draw_for, reverse=True)
        for stratum, things in strata.items()
    }

    def priority(stratum: Stratum) -> tuple[int, Draw, Stratum]:
        count = len(strata[stratum])
        return (count - len(left[stratum])) * total - count * size, draw_for(left[stratum][-1]), stratum

    heap = [priority(stratum) for stratum in strata if left[stratum]]
    heapq.heapify(heap)
    while heap and len(sample) < size:
        stratum = heapq.heappop(heap)[-1]
        sample.add(left[stratum].pop())
        if left[stratum]:
            heapq.heappush(heap, priority(stratum))
    return sample


def kept_apart(
    due: Mapping[Thing, float], owners: Mapping[Thing, Hashable], last: Hashable = None
) -> list[Thing]:
    """The things in the order of `due`, changed just enough that no owner comes twice running.

    That fails only where one owner has more than half of them. Each owner's things keep their order.
    """
    waiting = sorted(due, key=due.__getitem__)
    left = Counter(owners[thing] for thing in waiting)
    ordered = []
    while waiting:
        others = (place for place, thing in enumerate(waiting) if owners[thing] != last)
        if 2 * max(left.values()) > len(waiting):
            # This owner needs every second place from here on.
            [(crowded, _)] = left.most_common(1)
            if crowded != last:
                others = (place for place, thing in enumerate(waiting) if owners[thing] == crowded)
        ordered.append(waiting.pop(next(others, 0)))
        last = owners[ordered[-1]]
        left[last] -= 1
    return ordered
