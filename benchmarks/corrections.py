"""What a study gains from its first corrected faces.

Seeded draws from faces/fit are the corrections, and faces/check, on which nothing was chosen, is the test.
The engine is the mesh's plain nearest vertices, because the product's own map was fitted on faces/fit. Each
draw goes through the product's validation, and a part that does not win there is not used here. A photograph
counts as a participant. The time includes the edge features and that validation.

The drags are those of the simulated annotator in benchmarks/refit.py. The built-in prior was itself fitted on
all of faces/fit, so a draw from them has little to add to it once the points are corrected. The rows without
a correction show a learned prior on errors that the built-in one does not know.

The whole job is timed on a simulated study of ten times NeuroFace, in SQLite, with one picture for all its
faces: choosing the gold, reading it, fitting, validating and storing a version.
"""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from django.urls import reverse

import benchmarks.site  # noqa: F401
from annotator.actions.corrected_starts import level_picture_of
from annotator.actions.corrections import run_learning_job
from annotator.core.geometry import Floats, box_diagonal, distances_px, nrmse_pct
from annotator.core.scheme import POINT_COUNT
from annotator.models import Job, KeyFrame, PreLabel
from annotator.reports.corrections import MAX_FACES, gold_faces, settled_gold
from annotator.vision import refit
from annotator.vision.corrections import Examples, level_picture
from annotator.vision.engines.catalog import load_mesh
from annotator.vision.engines.interface import Pixels, box_around
from annotator.vision.learning import Lesson, Outcome, fit_prior, learn
from benchmarks.figure import SHARED, Figure
from benchmarks.simulated_annotator import annotator_page, drags
from benchmarks.simulated_study import FACE, simulated_study
from fitting.faces import labelled_faces
from tests.support.engines import mesh_folder, portrait, using_models
from tests.support.server import scratch_server
from tests.support.studies import admin_of, client_for

# Faces, draws, the least gain in points and the most seconds.
CASES = ((10, 10, None, None), (30, 10, 0.3, 5), (200, 5, 0.5, 5), (MAX_FACES, 1, None, None))
DRAGGED = 200
Faces = list[tuple[Pixels, Floats, Floats]]


def meshed(name: str) -> Faces:
    finder, faces = load_mesh().finder, labelled_faces(SHARED / "data" / "faces" / name)
    return [
        (pixels, finder.in_box(pixels, box_around(truth)).vertices[:, :2], truth) for pixels, truth in faces
    ]


def nearest_vertices() -> list[Faces]:
    """Of faces/fit and faces/check. Each point's vertex is the one that lies nearest to it on faces/fit."""
    with using_models(mesh_folder()):
        both = meshed("fit"), meshed("check")
    apart = sum(
        distances_px(vertices, truth[:, None]) / box_diagonal(truth) for _, vertices, truth in both[0]
    )
    nearest = np.argmin(apart, axis=1)
    return [
        [(level_picture(pixels, mesh[nearest]), mesh[nearest], truth) for pixels, mesh, truth in faces]
        for faces in both
    ]


def learned_from(faces: Faces) -> Outcome:
    every = np.ones(len(faces), bool)
    scored = np.ones((len(faces), POINT_COUNT), bool)
    outcome = learn(Lesson(Examples.of(faces), np.arange(len(faces)), scored, every, ~every))
    assert outcome
    return outcome


def points_of(faces: Faces, outcome: Outcome | None = None) -> Floats:
    corrector = outcome and outcome.corrector
    return np.array([corrector.corrected(picture, own) if corrector else own for picture, own, _ in faces])


def truths_of(faces: Faces) -> Floats:
    return np.array([truth for *_, truth in faces])


def drag_figures(check: Faces, tries: list[tuple[Faces, Outcome]]) -> Iterator[Figure]:
    built_in, plain = refit.priors()["pre_label"], points_of(check)
    cases: dict[str, list[tuple[dict[str, Any], Floats]]] = {
        "no correction, built-in prior": [(built_in, plain)],
        "no correction, learned prior": [
            (fit_prior(points_of(drawn), truths_of(drawn)), plain) for drawn, _ in tries
        ],
        "corrected, built-in prior": [(built_in, points_of(check, outcome)) for _, outcome in tries],
        "corrected, learned prior where it won": [
            (outcome.prior or built_in, points_of(check, outcome)) for _, outcome in tries
        ],
    }
    with annotator_page() as page:
        for name, runs in cases.items():
            mean = np.mean(
                [drags(page, prior, starts, truths_of(check)).with_refit for prior, starts in runs]
            )
            yield Figure(f"Drags after {DRAGGED} corrections: {name}", float(mean), "a face")
    won = sum(outcome.prior is not None for _, outcome in tries)
    yield Figure(f"Draws of {DRAGGED} in which the learned prior won", won, f"of {len(tries)}")


def large_study_figures() -> Iterator[Figure]:
    study, pixels = simulated_study(360, 2610, 33_060), portrait()
    points = (FACE * (1, 0.95)).round(3).tolist()
    PreLabel.objects.bulk_create(
        (
            PreLabel(key_frame_id=pk, engine=study.engine, points=points, confidence=[1] * POINT_COUNT)
            for pk in KeyFrame.objects.filter(recording__study=study).values_list("pk", flat=True)
        ),
        batch_size=500,
    )
    for face in islice(gold_faces(study, "", settled_gold(study)), MAX_FACES):
        face.pre_label.key_frame.recording.files.folder.mkdir(parents=True, exist_ok=True)
        level_picture_of(face.pre_label, pixels)
    began = time.perf_counter()
    run_learning_job(Job(study=study), lambda _: None)
    yield Figure("The whole learning job, 33,060 gold faces", time.perf_counter() - began, "s", at_most=15)
    assert study.corrections.get().in_use

    client, times_ms = client_for(admin_of(study)), []
    for _ in range(5):
        began = time.perf_counter()
        assert client.get(reverse("engines", args=[study.pk])).status_code == 200
        times_ms.append(1000 * (time.perf_counter() - began))
    yield Figure("The engine page, 33,060 gold faces", float(np.median(times_ms)), "ms", at_most=200)


def measure() -> Iterator[Figure]:
    fit, check = nearest_vertices()
    before = float(nrmse_pct(points_of(check), truths_of(check)).mean())
    yield Figure("Corrections: nRMSE of the mesh's nearest vertices", before, "%")
    tries: dict[int, list[tuple[Faces, Outcome]]] = {}
    for count, draws, least_gain, most_s in CASES:
        gains, times_s = [], []
        for seed in range(draws):
            drawn = [fit[index] for index in np.random.default_rng(seed).permutation(len(fit))[:count]]
            began = time.perf_counter()
            outcome = learned_from(drawn)
            times_s.append(time.perf_counter() - began)
            gains.append(before - nrmse_pct(points_of(check, outcome), truths_of(check)).mean())
            tries.setdefault(count, []).append((drawn, outcome))
        case = f"Corrections, {count} faces"
        yield Figure(f"{case}: fall in nRMSE, mean of {draws}", np.mean(gains), "points", at_least=least_gain)
        yield Figure(f"{case}: nRMSE", before - np.mean(gains), "%")
        if draws > 1:
            yield Figure(f"{case}: fall in the worst draw", min(gains), "points")
        yield Figure(f"{case}: fitting and validating", float(np.median(times_s)), "s", at_most=most_s)
    yield from drag_figures(check, tries[DRAGGED])
    with scratch_server():
        yield from large_study_figures()
