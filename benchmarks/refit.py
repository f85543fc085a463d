"""Drags that a face needs, with and without pin and refit.

A simulated annotator drags the worst point to its true place until all are within 2% of the face's diagonal.
It runs the editor's own JavaScript in Chromium, on the 112 faces of faces/check, which no fitting has seen.
Pre-labels are slim's unless named, in the true box; the mean shape fills the box of their points. For the
lopsided faces, the picture and its true points are warped so that one mouth corner, right and left in turn,
is 5% of the diagonal lower, and the warped picture is then pre-labelled.

No video has true points, so carrying is measured on each photograph followed by a distorted copy (jaw
dropped, eyes shut, corners pulled, blur, noise). The copy starts from the photograph as the annotator left
it, plus the tracker's motion. Two real frames differ by more, so this flatters carrying.
"""

from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Page

from annotator.core.geometry import Floats, box_diagonal
from annotator.vision.engines.catalog import load_engine, load_mesh
from annotator.vision.engines.interface import Pixels, box_around
from annotator.vision.mean_shape import mean_shape_in
from annotator.vision.refit import priors
from annotator.vision.training.distortions import distorted, pulled
from benchmarks.figure import SHARED, Figure, Peer
from benchmarks.simulated_annotator import annotator_page, drags
from fitting.faces import labelled_faces
from tests.support.engines import mesh_folder, using_models

DROOP = 0.05
MOUTH_CORNERS = (48, 54)
Faces = list[tuple[Pixels, Floats]]


def pre_labelled(faces: Faces, engine: str = "slim") -> tuple[Floats, Floats]:
    pictures, truths = zip(*faces, strict=True)
    found = load_engine(engine).locate(pictures, [box_around(truth) for truth in truths])
    return np.array([face.points for face in found if face]), np.array(truths)


def tracked(faces: Faces) -> Floats:
    """The tracker takes one look at a face, where a pre-label takes several."""
    mesh = load_mesh()
    return np.array(
        [
            mesh.point_map.points(pixels, mesh.finder.in_box(pixels, box_around(truth)))
            for pixels, truth in faces
        ]
    )


def drag_figures(page: Page, name: str, source: str, starts: Floats, truths: Floats) -> Iterator[Figure]:
    without, with_refit = drags(page, priors()[source], starts, truths)
    yield Figure(f"Drags from {name}", with_refit, "a face", peer=Peer("point by point", without))
    yield Figure(f"Drags from {name}: share of point by point", with_refit / without, "", at_most=0.333)


def measure() -> Iterator[Figure]:
    faces = list(labelled_faces(SHARED / "data" / "faces" / "check"))
    lopsided = [
        pulled(pixels, truth, MOUTH_CORNERS[index % 2], np.array([0, DROOP * box_diagonal(truth)]))
        for index, (pixels, truth) in enumerate(faces)
    ]
    random = np.random.default_rng(0)
    later = [distorted(*face, random) for face in faces]
    with using_models(mesh_folder()):
        plain, drooping, afresh = map(pre_labelled, (faces, lopsided, later))
        meshed = pre_labelled(faces, "mesh")
        next_frames = {"motions": tracked(later) - tracked(faces), "truths": afresh[1]}

    with annotator_page() as page:
        for suffix, (pre_labels, truths) in (("", plain), (", one mouth corner down", drooping)):
            mean_shapes = np.array([mean_shape_in(box_around(points)) for points in pre_labels])
            yield from drag_figures(page, f"pre-labels{suffix}", "pre_label", pre_labels, truths)
            yield from drag_figures(page, f"the mean shape{suffix}", "mean_shape", mean_shapes, truths)
        yield from drag_figures(page, "the mesh's pre-labels", "pre_label", *meshed)

        prior = priors()["pre_label"]
        yield Figure(
            "Drags for a next key frame: from its pre-label", drags(page, prior, *afresh)[1], "a face"
        )
        yield Figure(
            "Drags for a next key frame: carried", drags(page, prior, *plain, next_frames)[1], "a face"
        )
