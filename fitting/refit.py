"""Fits annotator/vision/refit_priors.json, in about ten minutes. Run it again when the mesh's map changes.

The map is fitted on these same faces, so each face is pre-labelled by a map that was fitted without it. Every
face is used as it is and mirrored, and both once more with a clinic's distortions. The simulated annotator
chooses the settings, again on faces that the covariance has not seen.

Every engine's pre-labels get the mesh's prior, since FAN's weights were trained on these faces.
"""

import json
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from playwright.sync_api import Page
from tqdm import tqdm

from annotator.core.geometry import Floats
from annotator.vision import refit, weights
from annotator.vision.engines.catalog import fetch_weights
from annotator.vision.engines.finding import FaceFinder
from annotator.vision.engines.interface import box_around
from annotator.vision.engines.mesh import points_and_signs
from annotator.vision.mean_shape import mean_shape_in
from annotator.vision.refit import covariance
from annotator.vision.training.distortions import distorted
from benchmarks.simulated_annotator import annotator_page, drags
from fitting.faces import FIT, labelled_faces, mirrored
from fitting.point_map import Ridges, fit_map, make_examples

FOLDS = 3
VERSIONS = 4
# How far, in face sizes, a learned correlation is believed. Distant ones are mostly chance.
REACHES = (2.5, 5, 15)
SLACKS = (5, 8, 12, 18)


def fold_of(photo: int) -> int:
    """In runs, because photographs of one person follow each other."""
    return photo // 20 % FOLDS


def unseen_pre_labels() -> tuple[Floats, Floats, NDArray[np.int_]]:
    """Pre-labels and true points (faces, 68, 2), and each face's fold. A photo's plain version is first."""
    fetch_weights("mesh")
    finder, random = FaceFinder(weights.models_folder()), np.random.default_rng(0)
    examples = list(make_examples(finder, random))
    folds = np.array([fold_of(example.photo) for example in examples])
    maps = [fit_map(examples, folds == fold, Ridges(), random) for fold in range(FOLDS)]
    rows = []
    for photo, labelled in enumerate(tqdm(labelled_faces(FIT), "Pre-labels", disable=None)):
        plain = [labelled, mirrored(*labelled)]
        warped = [distorted(pixels, truth, random) for pixels, truth in plain]
        for pixels, truth in [*plain, *warped]:
            mesh = finder.in_box(pixels, box_around(truth))
            rows.append(
                (points_and_signs(finder, maps[fold_of(photo)], pixels, mesh)[0], truth, fold_of(photo))
            )
    starts, truths, face_folds = map(np.array, zip(*rows, strict=True))
    return starts, truths, face_folds


def fit_prior(page: Page, starts: Floats, truths: Floats, folds: NDArray[np.int_]) -> dict[str, Any]:
    plain = np.arange(len(starts)) % VERSIONS == 0

    def held_out_drags(settings: tuple[float, float]) -> float:
        reach, slack = settings
        counts = []
        for fold in range(FOLDS):
            prior = refit.packed(covariance(starts[folds != fold], truths[folds != fold], reach), slack)
            counts.append(
                drags(page, prior, starts[plain & (folds == fold)], truths[plain & (folds == fold)])
            )
        point_by_point, with_refit = np.mean(counts, axis=0)
        print(f"reach {reach}, slack {slack}: {with_refit:.2f} drags, point by point {point_by_point:.2f}")
        return float(with_refit)

    reach, slack = min(product(REACHES, SLACKS), key=held_out_drags)
    return refit.packed(covariance(starts, truths, reach), slack)


def main() -> None:
    pre_labels, truths, folds = unseen_pre_labels()
    mean_shapes = np.array([mean_shape_in(box_around(points)) for points in pre_labels])
    with annotator_page() as page:
        priors = {
            "pre_label": fit_prior(page, pre_labels, truths, folds),
            "mean_shape": fit_prior(page, mean_shapes, truths, folds),
        }
    refit.FILE.write_text(json.dumps(priors) + "\n")


if __name__ == "__main__":
    main()
