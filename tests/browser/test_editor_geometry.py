"""The editor's geometry, run in Chromium without a server."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.api.face_model import face_model
from annotator.core.scheme import MIRROR
from annotator.vision import refit
from annotator.vision.mean_shape import mean_shape_in
from tests.support.scripts import script_page

FACE = mean_shape_in((100, 100, 300, 300))
PRIORS = list(refit.priors())
points = st.integers(0, 67)
pulls = st.tuples(st.floats(-60, 60), st.floats(-60, 60))
angles = st.floats(-np.pi, np.pi)


@pytest.fixture(scope="module")
def run(browser):
    """`run("(a, b) => …", a, b)` with the modules' exports and `model` in scope."""
    page = script_page(browser)
    page.evaluate(
        """async (model) => {
          for (const name of ["refit", "contours", "plausibility", "answer"]) {
            const exports = await import(`/static/js/landmarks/${name}.js`);
            for (const [key, value] of Object.entries(exports)) Object.defineProperty(window, key, { value });
          }
          window.model = JSON.parse(model);
          window.refits = {};
          const { priors } = window.model;
          for (const key in priors) window.refits[key] = new Refit(window.model, priors[key]);
        }""",
        json.dumps(face_model()),
    )

    def call(function, *arguments):
        text = json.dumps(arguments, default=np.ndarray.tolist)
        return json.loads(page.evaluate(f"(text) => JSON.stringify(({function})(...JSON.parse(text)))", text))

    yield call
    page.close()


def dragged(run, prior, face, pinned, point, pull):
    arguments = (prior, face, pinned, point, face[point] + pull)
    return np.array(run("(prior, ...drag) => refits[prior].dragged(...drag)", *arguments), float)


def turned(vectors, angle):
    return np.asarray(vectors) @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


@pytest.mark.parametrize("prior", PRIORS)
@given(
    point=st.sampled_from([48, 54, 60, 64, *range(17, 27)]),
    length=st.floats(1, 60) | st.floats(-60, -1),
    pinned=st.lists(points, max_size=20),
    roll=st.floats(-0.6, 0.6),
)
def test_pulling_a_mouth_corner_or_brow_leaves_the_other_side(run, prior, point, length, pinned, roll):
    face = turned(FACE, roll)
    moved = np.linalg.norm(dragged(run, prior, face, pinned, point, (0, length)) - face, axis=1)
    own = (
        (48, 60)
        if point in (48, 60)
        else (54, 64)
        if point > 47
        else range(17, 22)
        if point < 22
        else range(22, 27)
    )
    assert moved[[MIRROR[index] for index in own]].max() <= abs(length) / 10


@pytest.mark.parametrize("prior", PRIORS)
@given(point=points, pull=pulls, pinned=st.lists(points, max_size=68), angle=angles, scale=st.floats(0.1, 20))
def test_refit_keeps_pins_and_ignores_size_and_rotation(run, prior, point, pull, pinned, angle, scale):
    upright = dragged(run, prior, FACE, pinned, point, pull)
    others = [index for index in pinned if index != point]
    assert upright[others].tolist() == FACE[others].tolist()
    assert upright[point].tolist() == (FACE[point] + pull).tolist()
    posed = dragged(run, prior, scale * turned(FACE, angle), pinned, point, scale * turned(pull, angle))
    assert posed == pytest.approx(scale * turned(upright, angle), abs=1e-5)


def test_refit_is_the_gaussian_conditional_mean(run):
    random = np.random.default_rng(0)
    mixing = random.normal(size=(136, 300)) + random.normal(size=(1, 300))
    covariance = mixing @ mixing.T / 300 * 0.05**2
    face, pull = turned(FACE, 0.4), np.array([30.0, -20.0])
    result = run(
        "(prior, ...drag) => new Refit({held_apart: []}, prior).dragged(...drag)",
        *(refit.packed(covariance, slack=1000), face, [3], 5, face[5] + pull),
    )
    observed = [6, 7, 10, 11]
    values = [0, 0, *refit.levelled(pull[None, None], face[None]).ravel()]
    expected = covariance[:, observed] @ np.linalg.solve(covariance[np.ix_(observed, observed)], values)
    assert refit.levelled((result - face)[None], face[None]).ravel() == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("prior", PRIORS)
def test_a_long_drag_carries_neighbours_along_and_a_fine_one_does_not(run, prior):
    def share_of_neighbour(length):
        return (dragged(run, prior, FACE, [], 4, (-length, 0)) - FACE)[5, 0] / -length

    assert share_of_neighbour(15) > 0.6
    assert abs(share_of_neighbour(0.2)) < 0.1


@given(point=points, pull=pulls)
def test_a_collapsed_face_gives_no_invalid_point(run, point, pull):
    heap = np.full((68, 2), 50.0)
    assert np.isfinite(dragged(run, "pre_label", heap, [], point, pull)).all()
    for edit in ("slid(model, face, [point], 3)", "spacedEvenly(model, face, [point])"):
        assert np.isfinite(np.array(run(f"(face, point) => [...{edit}.values()]", heap, point), float)).all()


@given(point=st.integers(1, 15), length=st.floats(-100, 100))
def test_a_slid_point_stays_on_its_curve_and_between_its_neighbours(run, point, length):
    face, step = FACE.copy(), np.pi / 16
    face[:17] = 100 * np.column_stack([np.cos(step * np.arange(17)), np.sin(step * np.arange(17))])
    ((x, y),) = run("(...slide) => [...slid(model, ...slide).values()]", face, [point], length)
    assert np.hypot(x, y) == pytest.approx(100, abs=0.35)
    assert np.arctan2(abs(y), x) == pytest.approx(
        step * point + np.clip(length / 100, -step, step), abs=0.002
    )


@given(angle=angles)
def test_hints_name_crossed_lids_and_swapped_sides_at_any_rotation(run, angle):
    def hints(face):
        placed = turned(face, angle) + 1000
        found = run("(points) => hintsFor(model, completed({points}), {width: 2000, height: 2000})", placed)
        return [hint["text"] for hint in found]

    crossed, shut = FACE.copy(), FACE.copy()
    crossed[[43, 47]] = FACE[[47, 43]]
    shut[[37, 38, 61, 62, 63]] = FACE[[41, 40, 67, 66, 65]]
    assert hints(FACE) == hints(shut) == []
    assert hints(crossed) == ["Left eye: the lids cross"]
    assert hints(FACE[list(MIRROR)]) == ["Left and right look swapped"]
