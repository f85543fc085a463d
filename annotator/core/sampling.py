"""Seeded choices that depend on the seed and the things chosen, and never on the order in which they came."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Set
from typing import TypeVar

Thing = TypeVar("Thing", bound=Hashable)


def draw(seed: int, *about: object) -> float:
    """A number in [0, 1) that is always the same for this seed and these things."""
    digest = hashlib.blake2b(repr((seed, about)).encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


def share_of(count: int, pct: int) -> int:
    """Rounded up, so that a small study still gets one."""
    return -(-count * pct // 100)


def stratified_sample(
    strata: Mapping[Thing, Hashable],
    size: int,
    draws: Mapping[Thing, float],
    already: Set[Thing] = frozenset(),
) -> set[Thing]:
    """Grow `already` to `size` things, each time from the stratum furthest below its share."""
    sample = {thing for thing in already if thing in strata}
    totals, taken = Counter(strata.values()), Counter(strata[thing] for thing in sample)
    candidates: defaultdict[Hashable, list[Thing]] = defaultdict(list)
    for thing in sorted(strata.keys() - sample, key=draws.__getitem__, reverse=True):
        candidates[strata[thing]].append(thing)

    def priority(stratum: Hashable) -> tuple[int, float, Hashable]:
        return taken[stratum] * len(strata) - totals[stratum] * size, draws[candidates[stratum][-1]], stratum

    heap = [priority(stratum) for stratum in candidates]
    heapq.heapify(heap)
    while heap and len(sample) < size:
        stratum = heapq.heappop(heap)[-1]
        sample.add(candidates[stratum].pop())
        taken[stratum] += 1
        if candidates[stratum]:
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
