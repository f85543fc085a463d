import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.errors import BadInput
from annotator.core.folds import folds_of

studies = st.lists(st.sampled_from(["HC", "ALS", "PS", ""]), max_size=30).map(
    lambda more: {f"P{at}": group for at, group in enumerate(["HC", "HC", "PS", *more])}
)


@given(studies, st.sampled_from(["hold_out", "loso", "ltgo"]), st.integers(0, 99))
def test_nobody_is_tested_by_a_model_that_learned_from_them(groups, protocol, seed):
    *tested, kept = folds_of(protocol, groups, seed)
    assert all(fold.trains_on and fold.tests_on and not fold.trains_on & fold.tests_on for fold in tested)
    assert (kept.trains_on, kept.tests_on) == (groups.keys(), set())
    assert len({fold.title for fold in tested}) == len(tested)


def test_loso_stays_within_a_group_and_ltgo_crosses_to_the_others():
    groups = {"a": "HC", "b": "HC", "c": "PS"}

    def pairs(protocol):
        return {
            ("".join(sorted(f.trains_on)), "".join(sorted(f.tests_on)))
            for f in folds_of(protocol, groups, 0)[:-1]
        }

    assert pairs("loso") == {("a", "b"), ("b", "a")}
    assert pairs("ltgo") == {("ab", "c"), ("c", "ab")}


@pytest.mark.parametrize(
    ("protocol", "groups"),
    [("hold_out", {"a": ""}), ("loso", {"a": "HC", "b": "PS"}), ("ltgo", {"a": "HC", "b": ""})],
)
def test_too_few_participants_are_refused(protocol, groups):
    with pytest.raises(BadInput, match="needs the gold landmarks of at least"):
        folds_of(protocol, groups, 0)
