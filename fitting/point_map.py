"""Fits annotator/vision/engines/point_map.npz, in about two minutes.

Every face is used as it is, mirrored and distorted. A first fit on four fifths of the faces chooses the
penalties and calibrates the confidence on the other fifth; the second fit takes all of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.linalg import solve
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from annotator.core.geometry import Floats, Mask, nrmse_pct, point_errors_pct
from annotator.core.scheme import POINT_COUNT
from annotator.vision import weights
from annotator.vision.engines.catalog import fetch_weights
from annotator.vision.engines.finding import FaceFinder
from annotator.vision.engines.interface import Pixels, box_around
from annotator.vision.engines.mesh import CLOSE_PCT, points_and_signs
from annotator.vision.engines.point_map import FILE, LevelFace, PointMap
from annotator.vision.engines.refinement import REGIONS, Features, Step, edge_maps, features
from annotator.vision.training.distortions import distorted
from fitting.faces import FIT, labelled_faces, mirrored

DISTORTIONS = 5
STEPS = 2
MAP_PENALTIES = (0.0003, 0.001, 0.003, 0.01, 0.03)
STEP_PENALTIES = (10.0, 30.0, 100.0, 300.0, 1000.0)


@dataclass(frozen=True)
class Example:
    photo: int
    face: LevelFace
    truth: Floats  # (68, 2), in the level face


def is_held_out(photo: int) -> bool:
    """In runs, because photographs of one person follow each other."""
    return photo // 20 % 5 == 0


def versions(labelled: tuple[Pixels, Floats], random: np.random.Generator) -> Iterator[tuple[Pixels, Floats]]:
    for face in (labelled, mirrored(*labelled)):
        yield face
        yield from (distorted(*face, random) for _ in range(DISTORTIONS))


def make_examples(finder: FaceFinder, random: np.random.Generator) -> Iterator[Example]:
    for photo, labelled in enumerate(tqdm(labelled_faces(FIT), "Photographs", disable=None)):
        for pixels, truth in versions(labelled, random):
            face = LevelFace.of(pixels, finder.in_box(pixels, box_around(truth)))
            level_truth = (truth - face.to_picture[:, 2]) @ np.linalg.inv(face.to_picture[:, :2]).T
            yield Example(photo, replace(face, vertices=face.vertices.astype(np.float32)), level_truth)


class Ridges:
    """Ridge regressions. Each name's penalty is chosen when rows are held out, and kept for when none are."""

    def __init__(self) -> None:
        self.penalties: dict[str, float] = {}

    def fit(
        self, name: str, inputs: Features, shifts: Floats, held: Mask, choices: tuple[float, ...]
    ) -> tuple[Features, Floats]:
        """Weights (points * 2, inputs), rounded as they are stored, and the intercept (points, 2)."""
        mean_input, mean_shift = inputs[~held].mean(axis=0), shifts[~held].mean(axis=0)
        centred = inputs[~held] - mean_input
        gram = (centred.T @ centred).astype(float)
        products = centred.T @ (shifts[~held] - mean_shift).reshape(len(centred), -1).astype(np.float32)

        def solved(penalty: float) -> tuple[Features, Floats]:
            exact = solve(gram + penalty * np.eye(len(gram)), products, assume_a="pos").T
            rounded = np.ascontiguousarray(exact.astype(np.float16), np.float32)
            return rounded, mean_shift - (rounded @ mean_input).reshape(-1, 2)

        def held_error(penalty: float) -> float:
            slopes, intercept = solved(penalty)
            predicted = (inputs[held] @ slopes.T).reshape(shifts[held].shape) + intercept
            return float(np.linalg.norm(predicted - shifts[held], axis=2).mean())

        if held.any():
            self.penalties[name] = min(choices, key=held_error)
        return solved(self.penalties[name])


def fit_map(examples: list[Example], held: Mask, ridges: Ridges, random: np.random.Generator) -> PointMap:
    truths = np.array([example.truth for example in examples])
    vertices = np.array([example.face.vertices[:, :2] for example in examples])
    some = np.flatnonzero(~held)[::11]
    anchors = np.array(
        [
            np.linalg.norm(vertices[some] - truths[some, point, None], axis=2).mean(axis=0).argmin()
            for point in range(POINT_COUNT)
        ]
    )
    shapes = np.array([example.face.shape for example in examples])
    slopes, intercept = ridges.fit("map", shapes, truths - vertices[:, anchors], held, MAP_PENALTIES)
    point_map = PointMap(anchors, slopes, intercept, [], np.zeros(0))

    # Each training face also starts from another's error, so that the steps learn to look and not to expect.
    points = np.array([point_map.unrefined(example.face) for example in examples])
    own = np.flatnonzero(~held)
    points = np.concatenate([points, truths[own] + random.permutation((points - truths)[own])])
    rows = np.concatenate([np.arange(len(examples)), own])
    truths, held = truths[rows], held[rows]
    for number in range(STEPS):
        if held.any():
            error = nrmse_pct(points[held], truths[held]).mean()
            print(f"Held-out nRMSE before step {number + 1}: {error:.3f}%")
        seen = np.array(
            [
                features(edge_maps(examples[row].face.grey), start)
                for row, start in zip(rows, points, strict=True)
            ]
        )
        fits = [
            ridges.fit(
                f"step_{number}_{index}",
                seen[:, region].reshape(len(seen), -1),
                (truths - points)[:, region],
                held,
                STEP_PENALTIES,
            )
            for index, region in enumerate(REGIONS)
        ]
        step = Step([slopes for slopes, _ in fits], np.concatenate([intercept for _, intercept in fits]))
        point_map.steps.append(step)
        points += np.array([step.corrections(row) for row in seen])
    return point_map


def fit_trust(finder: FaceFinder, point_map: PointMap, random: np.random.Generator) -> Floats:
    signs, errors = [], []
    for photo, labelled in enumerate(labelled_faces(FIT)):
        if is_held_out(photo):
            for pixels, truth in islice(versions(labelled, random), 2):
                points, found = points_and_signs(
                    finder, point_map, pixels, finder.in_box(pixels, box_around(truth))
                )
                signs.append(found)
                errors.append(point_errors_pct(points, truth))
    plain, lopsided = np.mean(errors[::2]), np.mean(errors[1::2])
    print(f"Held-out nRMSE of the engine: {plain:.3f}%, and {lopsided:.3f}% when distorted")
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    return model.fit(np.concatenate(signs), np.concatenate(errors) < CLOSE_PCT).coef_[0]


def main() -> None:
    fetch_weights("mesh")
    finder, random, ridges = FaceFinder(weights.models_folder()), np.random.default_rng(0), Ridges()
    examples = list(make_examples(finder, random))
    held = np.array([is_held_out(example.photo) for example in examples])
    trust = fit_trust(finder, fit_map(examples, held, ridges, random), random)
    print("Penalties:", ridges.penalties)
    final = fit_map(examples, np.zeros_like(held), ridges, random)
    np.savez_compressed(
        FILE,
        allow_pickle=False,
        anchors=final.anchors,
        weights=final.weights.astype(np.float16),
        intercept=final.intercept,
        trust=trust,
        step_intercepts=np.array([step.intercept for step in final.steps]),
        **{
            f"step_{number}_{index}": slopes.astype(np.float16)
            for number, step in enumerate(final.steps)
            for index, slopes in enumerate(step.weights)
        },
    )


if __name__ == "__main__":
    main()
