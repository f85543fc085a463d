"""The correction and its validation, on real faces with an engine whose faults are known."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from annotator.core.geometry import box_diagonal, nrmse_pct
from annotator.core.point_guide import FACING, LIP_EDGES
from annotator.vision import learning, refit
from annotator.vision.corrections import Corrector, Examples, level_picture
from annotator.vision.learning import Lesson, learn
from annotator.vision.mean_shape import mean_shape_in
from annotator.vision.training.distortions import pulled
from benchmarks.simulated_annotator import drags
from fitting.faces import labelled_faces
from tests.support.scripts import script_page

TAUGHT = 60


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def faces(shared):
    """Pictures, an engine's points and true points. The engine is noisy, and puts the jaw too far in."""
    random, rows = np.random.default_rng(0), []
    for pixels, truth in islice(labelled_faces(shared / "data" / "faces" / "fit"), TAUGHT + 15):
        points = truth + random.normal(0, 0.008 * box_diagonal(truth), truth.shape)
        points[:17] += 0.1 * (truth[30] - truth[:17])
        rows.append((pixels, points, truth))
    return rows


@pytest.fixture(scope="module")
def examples(faces):
    return Examples.of(
        [(level_picture(pixels, points), points, gold) for pixels, points, gold in faces[:TAUGHT]]
    )


def corrected(corrector, pixels, points):
    return corrector.corrected(level_picture(pixels, points), points)


def lesson_of(examples, faces_each=1):
    count = len(examples)
    everything = np.ones((count, 68), bool)
    return Lesson(examples, np.arange(count) // faces_each, everything, everything[:, 0], ~everything[:, 0])


def test_it_helps_new_faces_despite_failures_and_unplaced_points(faces, examples):
    golds = examples.golds.copy()
    golds[:3] += 300
    golds[::2, 8] = golds[:, 66] = np.nan
    corrector = Corrector.from_bytes(Corrector.fit(replace(examples, golds=golds)).to_bytes())
    before = np.mean([nrmse_pct(points, gold) for _, points, gold in faces[TAUGHT:]])
    after = np.mean([nrmse_pct(corrected(corrector, *face), gold) for *face, gold in faces[TAUGHT:]])
    assert after < 0.8 * before


def test_a_habit_of_closing_lips_and_lids_closes_them_and_no_more(faces, examples):
    golds = examples.golds.copy()
    golds[:, [upper for upper, _ in FACING], 1] += 20
    corrector, (pixels, points, _) = Corrector.fit(replace(examples, golds=golds)), faces[-1]

    moved = corrected(corrector, pixels, points)

    down = moved[48:60].mean(axis=0) - moved[36:48].mean(axis=0)
    gaps = [(moved[b] - moved[a]) @ down / (down @ down) for a, b in (*FACING, *LIP_EDGES)]
    assert gaps[: len(FACING)] == pytest.approx([0] * len(FACING), abs=0.003)
    assert min(gaps) > -0.003


def test_turning_the_picture_turns_the_correction(faces, examples):
    corrector, (pixels, points, _) = Corrector.fit(examples), faces[-1]

    def turned(shape):
        return shape[:, ::-1] * (1, -1) + (0, pixels.shape[1] - 1)

    result = corrected(corrector, np.rot90(pixels).copy(), turned(points))
    assert nrmse_pct(result, turned(corrected(corrector, pixels, points))) < 0.05


@pytest.mark.parametrize(("point", "other", "share"), [(48, 54, 0.05), (54, 48, 0.05), (19, 24, -0.03)])
def test_a_correction_from_healthy_faces_keeps_a_one_sided_movement(faces, examples, point, other, share):
    corrector, kept = Corrector.fit(examples), []
    for pixels, points, gold in faces[TAUGHT:]:
        warped, lopsided = pulled(pixels, gold, point, np.array([0, share * box_diagonal(gold)]))
        true = lopsided - gold
        shown = corrected(corrector, warped, points + true) - corrected(corrector, pixels, points)
        kept.append((shown[point, 1] / true[point, 1], (shown - true)[other, 1] / true[point, 1]))
    own_side, other_side = np.mean(kept, axis=0)
    assert own_side == pytest.approx(1, abs=0.1)
    assert abs(other_side) < 0.1


def test_a_real_habit_wins_and_its_curve_falls(examples):
    outcome = learn(lesson_of(examples[np.arange(30)], faces_each=3))
    sizes, errors = zip(*outcome.figures["curve"], strict=True)
    assert outcome.corrector
    assert sizes == (0, 2, 5, 10, 24)
    assert errors[-1] < errors[1] < errors[0]


def test_what_holds_only_within_a_participant_does_not_win(examples):
    # Each face five times, off in a way of its own: a split by frame would find a large gain.
    offsets = np.random.default_rng(0).normal(0, 1.5, (6, 68, 2)).repeat(5, axis=0)
    repeated = examples[np.arange(30) // 5]
    repeated = replace(repeated, golds=repeated.starts + offsets)
    assert learn(lesson_of(repeated, faces_each=5)).corrector is None
    assert learn(lesson_of(repeated, faces_each=1)).corrector is not None


def test_errors_that_go_together_in_a_new_way_teach_the_prior(examples, monkeypatch):
    monkeypatch.setattr(learning, "BUILT_IN_FACES", 20)
    golds = examples.starts.copy()
    golds[:, [2, 14, 19, 30, 57], 1] += np.random.default_rng(0).normal(0, 10, (TAUGHT, 1))
    outcome = learn(lesson_of(replace(examples, golds=golds)[np.arange(30)]))
    assert outcome.prior
    assert outcome.figures["drags"]["after"] < 0.7 * outcome.figures["drags"]["before"]


def test_the_worker_counts_the_drags_that_the_editor_needs(faces, browser):
    truths = np.array([gold for *_, gold in faces[:10]])
    starts = np.array([mean_shape_in((*gold.min(axis=0), *gold.max(axis=0))) for gold in truths])
    prior = refit.priors()["mean_shape"]
    with script_page(browser) as page:
        in_editor = drags(page, prior, starts, truths).with_refit
    assert np.mean(refit.drags_needed(prior, starts, truths, box_diagonal(truths))) == pytest.approx(
        in_editor
    )
