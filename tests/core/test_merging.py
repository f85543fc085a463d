import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from annotator.core.disagreement import disagreement, intervals_of
from annotator.core.intervals import LABELS, SIDES, check_intervals
from annotator.core.merging import contested_events, mean_answer, starting_answer
from annotator.core.spot_checks import oddness
from annotator.vision.mean_shape import mean_shape_in
from tests.support.review import events
from tests.support.studies import landmark_answer, rating_answer

FACE = mean_shape_in((100, 100, 300, 300)).astype(float).round(2)


def test_a_point_that_one_could_not_place_is_the_others():
    first = landmark_answer(FACE, unplaceable=[0, 1], occluded=[5])
    second = landmark_answer(FACE + 4, unplaceable=[1])

    mean = mean_answer("landmarks", [first, second, landmark_answer(FACE + 90, unusable="Blurred")])

    assert np.allclose(mean["points"][0], FACE[0] + 4)
    assert np.allclose(mean["points"][2:], FACE[2:] + 2)
    assert (mean["unplaceable"], mean["occluded"]) == ([1], [5])


def test_a_mean_score_is_never_rounded_from_halfway_and_a_review_starts_from_what_is_agreed():
    answers = [
        rating_answer({"a": 1, "b": 2, "c": 4, "d": 2}, cannot_rate={"e": "Short"}),
        rating_answer({"a": 3, "b": 5, "c": 4}, cannot_rate={"d": "Dark", "e": "Short"}),
    ]

    assert mean_answer("rating", answers)["scores"] == {"a": 2, "c": 4, "d": 2}
    assert starting_answer("rating", answers) == {
        "scores": {"c": 4},
        "cannot_rate": {"e": "Short"},
        "unusable": "",
    }
    assert disagreement("rating", answers) == 3


@st.composite
def marked(draw):
    spans, frame = [], 0
    shapes = st.tuples(
        st.integers(0, 2), st.integers(0, 6), st.sampled_from(LABELS[:1]), st.sampled_from(SIDES)
    )
    for gap, length, label, side in draw(st.lists(shapes, max_size=12)):
        spans.append((frame + gap, frame + gap + length, label, side))
        frame += gap + length + 1
    return events(*spans)


@given(marked(), marked())
def test_mean_events_never_overlap_and_every_event_is_either_averaged_or_offered(first, second):
    mean = intervals_of(mean_answer("intervals", [first, second]))

    check_intervals(mean, 200)
    for answer, contested in zip((first, second), contested_events([first, second]), strict=True):
        assert len(mean) + len(contested) == len(answer["intervals"])


@given(st.integers(0, 1000), st.sampled_from([12, 400]))
def test_a_stray_point_is_odder_than_an_open_mouth_a_roll_or_a_size(seed, count):
    random = np.random.default_rng(seed)
    faces = FACE + random.normal(0, 1, (count, 68, 2))
    faces[:, [*range(5, 12), *range(55, 60), 65, 66, 67], 1] += np.linspace(0, 30, count)[:, None]
    faces[count // 2, 30, 0] += 30
    moved = (
        faces @ [1, 1j] * random.uniform(0.5, 2, (count, 1)) * np.exp(1j * random.normal(0, 0.3, (count, 1)))
    )

    assert oddness(np.stack([moved.real, moved.imag], axis=-1)).argmax() == count // 2
