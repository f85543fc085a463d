from collections import Counter
from itertools import groupby, pairwise

from hypothesis import given
from hypothesis import strategies as st

from annotator.core.dealing import Deal, Item, Rules, Slot, Source, frames_of, work_of, work_order
from annotator.core.sampling import Blank, draw, draw_order, kept_apart

GROUPS = ("HC", "ALS", "PS")
TASKS = ("KISS", "OPEN", "BROW", "PA")
seeds = st.integers(0, 2**31)


def sources_for(participants):
    pairs = [(participant, task) for participant in range(participants) for task in TASKS]
    return {number: Source(f"P{p}", GROUPS[p % 3], task) for number, (p, task) in enumerate(pairs)}


def faces_of(sources, frames=5):
    return [Item(recording, frame) for recording in sources for frame in range(frames)]


def deal(seed, rules, items, sources, held, given_up=()):
    return Deal(seed, rules, frames_of(items), sources, work_of(held), work_of(given_up))


def items_in(slots, round_name):
    return {slot.item for slot in slots if slot.round == round_name}


@given(seeds, st.integers(1, 9), st.integers(2, 5), st.integers(0, 100))
def test_each_face_has_one_first_round_and_a_second_goes_to_someone_else(seed, participants, people, pct):
    sources = sources_for(participants)
    items = faces_of(sources)

    slots = deal(seed, Rules(range(people), double_pct=pct), items, sources, []).new

    assert sorted(slot.item for slot in slots if slot.round == "first") == sorted(items)
    assert pct * len(items) <= 100 * len(items_in(slots, "second")) < pct * len(items) + 100
    assert max(Counter((slot.person, slot.item) for slot in slots).values()) == 1
    assert len({(slot.item.recording, slot.person) for slot in slots if slot.round == "first"}) == len(
        sources
    )


@given(seeds, st.integers(3, 12), st.integers(1, 60))
def test_each_group_and_task_gets_its_share_of_the_double_sample(seed, participants, pct):
    sources = sources_for(participants)
    items = faces_of(sources)

    doubled = items_in(deal(seed, Rules([1, 2], double_pct=pct), items, sources, []).new, "second")

    sizes, taken = (Counter(sources[item.recording][1:] for item in some) for some in (items, doubled))
    assert all(abs(taken[stratum] - size * len(doubled) / len(items)) < 1 for stratum, size in sizes.items())


@given(seeds, st.lists(st.tuples(st.integers(0, 9999), st.none() | st.integers(0, 9999)), unique=True))
def test_the_quick_order_is_that_of_the_draws(seed, items):
    quick = draw_order(seed, "second", Item(Blank(), Blank()), None)

    assert sorted(items, key=quick) == sorted(items, key=lambda one: draw(seed, "second", Item(*one), None))


def test_the_deal_depends_on_the_seed_and_not_on_the_order_of_the_items():
    sources = sources_for(6)
    items = faces_of(sources)
    rules = Rules([1, 2, 3], double_pct=15, repeat_pct=10, calibration_size=2)

    assert deal(7, rules, items, sources, []).new == deal(7, rules, items[::-1], sources, []).new
    assert items_in(deal(7, rules, items, sources, []).new, "second") != items_in(
        deal(8, rules, items, sources, []).new, "second"
    )


@given(seeds)
def test_recordings_that_come_one_by_one_keep_the_share_and_dealing_again_adds_nothing(seed):
    sources = sources_for(5)
    rules = Rules([1, 2, 3], double_pct=15, repeat_pct=10, calibration_size=2)
    held, items = [], []
    for recording in sources:
        items += faces_of([recording])
        held += deal(seed, rules, items, sources, held).new

    assert len(items_in(held, "second")) == 15
    assert deal(seed, rules, items, sources, held).new == []
    assert not items_in(held, "calibration") & (items_in(held, "second") | items_in(held, "repeat"))


def test_a_leavers_round_waits_rather_than_go_to_the_person_with_the_other_round():
    sources = sources_for(1)
    item = Item(0, 0)
    held, given_up = [Slot(1, item, "first")], [Slot(2, item, "second")]

    alone = deal(1, Rules([1], double_pct=15), [item], sources, held, given_up)
    joined = deal(1, Rules([1, 3], double_pct=15), [item], sources, held, given_up)

    assert (alone.new, alone.unplaced) == ([], 1)
    assert joined.new == [Slot(3, item, "second")]


def test_two_of_three_raters_share_the_load_and_every_pair_overlaps():
    sources = sources_for(9)

    slots = deal(3, Rules([1, 2, 3], raters=2), [Item(r) for r in sources], sources, []).new

    assert Counter(slot.person for slot in slots) == {1: 24, 2: 24, 3: 24}
    assert len({frozenset(s.person for s in slots if s.item.recording == r) for r in sources}) == 3


@given(st.lists(st.tuples(st.integers(0, 4), st.floats(0, 1)), min_size=1, max_size=40))
def test_an_owner_comes_twice_running_only_when_that_cannot_be_helped(things):
    owners, due = (dict(enumerate(column)) for column in zip(*things, strict=True))

    order = kept_apart(due, owners)

    unavoidable = max(0, 2 * max(Counter(owners.values()).values()) - len(things) - 1)
    assert sorted(order) == list(range(len(things)))
    assert sum(owners[a] == owners[b] for a, b in pairwise(order)) == unavoidable


@given(seeds)
def test_a_list_starts_with_calibration_keeps_participants_apart_and_repeats_late(seed):
    sources = sources_for(8)
    rules = Rules([1, 2], raters=2, repeat_pct=20, calibration_size=2)
    slots = deal(seed, rules, [Item(r) for r in sources], sources, []).new

    one, two = (work_order(seed, [s for s in slots if s.person == person], sources) for person in (1, 2))

    assert [slot.round for slot in one[:2]] == ["calibration"] * 2
    who = [sources[slot.item.recording].participant for slot in one[1:]]
    assert all(a != b for a, b in pairwise(who))
    gaps = [one.index(s) - one.index(s._replace(round="first")) for s in one if s.round == "repeat"]
    assert len(gaps) == 6
    assert min(gaps) >= len(one) / 4
    assert [s.item for s in one if s.round == "first"] != [s.item for s in two if s.round == "first"]


def test_a_recordings_frames_follow_each_other_in_time():
    sources = sources_for(3)

    order = work_order(5, [Slot(1, item, "first") for item in faces_of(sources)[::-1]], sources)

    runs = [[slot.item.frame_index for slot in run] for _, run in groupby(order, lambda s: s.item.recording)]
    assert runs == [[0, 1, 2, 3, 4]] * len(sources)
