"""Fitting a correction and a refit prior, and finding out on participants who are left out if they help."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr
from threadpoolctl import threadpool_limits

from annotator.core.geometry import Floats, Mask, distances_px
from annotator.core.progress import Progress
from annotator.vision import refit
from annotator.vision.corrections import Corrector, Examples

Prior = dict[str, Any]

FOLDS = 5
MIN_PARTICIPANTS = 3
CURVE_FACES = (2, 5, 10, 20, 40, 80, 160, 320)
DRAGGED_FACES = 150
# The built-in prior counts for this many faces. It and the reach were chosen on faces/fit.
BUILT_IN_FACES = 200
REACH = 2.5
ALPHA = 0.05


@dataclass(frozen=True)
class Lesson:
    examples: Examples
    participants: NDArray[np.intp]  # (faces,): a number for each
    scored: Mask  # (faces, 68): the points that may judge a model
    offered: Mask  # (faces,): those to learn from. The curve takes them in their order.
    earlier: Mask  # (faces,): those that the version in use learned from


class Comparison(TypedDict):
    """Means over the participants, each of whom was left out. `earlier` is for the version in use."""

    before: float
    after: float
    earlier: float
    wins: bool


class Figures(TypedDict):
    faces: int
    participants: int
    error_pct: Comparison
    drags: Comparison
    curve: list[tuple[int, float]]


class Outcome(NamedTuple):
    """Whichever of the two does not win is None."""

    corrector: Corrector | None
    prior: Prior | None
    figures: Figures


def folds_of(participants: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    return np.unique(participants, return_inverse=True)[1] % count


def _corrected(examples: Examples, taught: Mask, tested: Mask) -> Floats:
    if not (taught.any() and tested.any()):
        return examples.starts[tested]
    return Corrector.fit(examples[taught]).on(examples[tested])


def fit_prior(starts: Floats, golds: Floats) -> Prior:
    """The built-in prior, drawn towards these errors as far as their number allows."""
    built_in = refit.priors()["pre_label"]
    golds = np.where(np.isnan(golds), starts, golds)
    wrong = distances_px(starts, golds).max(axis=1) > 0.01
    if not wrong.any():
        return built_in
    own, usual = refit.covariance(starts[wrong], golds[wrong], REACH), refit.unpacked(built_in)
    share = wrong.sum() / (wrong.sum() + BUILT_IN_FACES)
    blended = share * own + (1 - share) * usual * np.trace(own) / np.trace(usual)
    return refit.packed(blended, built_in["slack"])


def _prior_from(lesson: Lesson, taught: Mask, is_corrected: bool) -> Prior:
    examples = lesson.examples[taught]
    starts = examples.starts.copy()
    if is_corrected:
        # The errors that a correction leaves on its own faces are smaller than those an annotator will meet.
        halves = folds_of(lesson.participants[taught], 2) == 0
        for half in (halves, ~halves):
            starts[half] = _corrected(examples, ~half, half)
    return fit_prior(starts, examples.golds)


def _by_participant(participants: NDArray[np.intp], sums: Floats, counts: Floats) -> Floats:
    totals = np.bincount(participants, counts)
    return np.bincount(participants, sums)[totals > 0] / totals[totals > 0]


def _compared(before: Floats, after: Floats, earlier: Floats) -> Comparison:
    """A win is a gain that a one-sided paired t-test over the participants does not put down to chance."""
    gains = before - after
    t = gains.mean() * np.sqrt(len(gains)) / (gains.std(ddof=1) + 1e-9)
    return {
        "before": float(before.mean()),
        "after": float(after.mean()),
        "earlier": float(earlier.mean()),
        "wins": bool(stdtr(len(gains) - 1, -t) < ALPHA),
    }


class _Validation:
    """Every figure of a face comes from a model that has seen no face of that participant."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.examples = lesson, lesson.examples
        folds = folds_of(lesson.participants, FOLDS)
        self.left_out = [folds == fold for fold in np.unique(folds)]
        self.scored = lesson.scored & ~np.isnan(self.examples.golds[..., 0])

    def points(self, faces: Mask, at_most: int | None = None) -> Floats:
        points = self.examples.starts.copy()
        for tested in self.left_out:
            taught = faces & ~tested
            if at_most:
                taught &= taught.cumsum() <= at_most
            points[tested] = _corrected(self.examples, taught, tested)
        return points

    def errors_pct(self, points: Floats) -> Floats:
        errors = 100 * distances_px(points, self.examples.golds) / self.examples.diagonals[:, None]
        sums = np.where(self.scored, errors, 0).sum(axis=1)
        return _by_participant(self.lesson.participants, sums, self.scored.sum(axis=1))

    def drags(self, points: Floats, faces: Mask, is_corrected: bool) -> Floats:
        """With a prior that is fitted on `faces`, which is the built-in one if there are none."""
        counts, dragged = np.zeros(len(points)), np.arange(len(points)) < DRAGGED_FACES
        for left_out in self.left_out:
            prior, tested = _prior_from(self.lesson, faces & ~left_out, is_corrected), left_out & dragged
            counts[tested] = refit.drags_needed(
                prior, points[tested], self.examples.golds[tested], self.examples.diagonals[tested]
            )
        return _by_participant(self.lesson.participants, counts, dragged.astype(float))


# On matrices this small, more threads gain little, and on a busy machine they take ten times as long.
@threadpool_limits.wrap(1)
def learn(lesson: Lesson, progress: Progress = lambda _: None) -> Outcome | None:
    """None if too few participants can be scored."""
    validation, offered, earlier = _Validation(lesson), lesson.offered, lesson.earlier
    before = validation.errors_pct(lesson.examples.starts)
    if len(before) < MIN_PARTICIPANTS:
        return None
    points = validation.points(offered)
    progress(0.25)
    errors = _compared(before, *map(validation.errors_pct, (points, validation.points(earlier))))
    progress(0.4)

    taught = [int((offered & ~tested).sum()) for tested in validation.left_out]
    sizes = [size for size in CURVE_FACES if size < 0.8 * min(taught)]
    curve = [(size, float(validation.errors_pct(validation.points(offered, size)).mean())) for size in sizes]
    progress(0.6)

    starts = points if errors["wins"] else lesson.examples.starts
    built_in = validation.drags(starts, np.zeros_like(offered), False)
    with_earlier = validation.drags(starts, earlier, errors["wins"]) if earlier.any() else built_in
    drags = _compared(built_in, validation.drags(starts, offered, errors["wins"]), with_earlier)
    progress(0.9)
    return Outcome(
        Corrector.fit(lesson.examples[offered]) if errors["wins"] else None,
        _prior_from(lesson, offered, errors["wins"]) if drags["wins"] else None,
        {
            "faces": int(offered.sum()),
            "participants": len(set(lesson.participants[offered])),
            "error_pct": errors,
            "drags": drags,
            "curve": [(0, errors["before"]), *curve, (round(float(np.mean(taught))), errors["after"])],
        },
    )
