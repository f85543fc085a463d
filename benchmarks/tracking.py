"""The mesh: tracking speed, and error on photographs that it was not fitted on.

Speed is frames over the CPU time of all threads, for decoding, tracking and writing the track, so it is a
figure per core. Error is on faces/check. For asymmetry, one mouth corner or brow in each of those photographs
is warped by 3.5% of the face's diagonal, and the figure is how far the engine's points follow.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from annotator.core.geometry import box_diagonal, nrmse_pct, point_errors_pct
from annotator.core.scheme import MIRROR
from annotator.vision.decoding import open_media
from annotator.vision.engines.catalog import load_mesh
from annotator.vision.engines.interface import Engine, box_around
from annotator.vision.labelling import track_of
from annotator.vision.mean_shape import mean_shape_in
from annotator.vision.training.distortions import pulled
from benchmarks.figure import SHARED, Figure
from benchmarks.peers.face_alignment import CHECK
from fitting.faces import labelled_faces
from tests.support.engines import mesh_folder, using_models

CLIPS = {
    "one person": "2015-10-15-15-14.avi",
    "three people": "multi_face.avi",
    "people who come and go": "new_face_video-90.mp4",
}
# Some photographs show several people, and the labelled one need not be the most prominent.
ANOTHER_FACE_PCT = 20


def speed() -> Iterator[Figure]:
    load_mesh()
    for content, name in CLIPS.items():
        start = time.process_time()
        with tempfile.TemporaryDirectory() as scratch, open_media(SHARED / "data" / "videos" / name) as media:
            frame_count = len(track_of(media.frames(), Path(scratch) / "track.npy", None))
        rate = frame_count / (time.process_time() - start)
        yield Figure(f"Tracking at 640×480 with decoding, {content}", rate, "frames/s/core", at_least=200)


def accuracy() -> Iterator[Figure]:
    engine = load_mesh()
    errors, confidences, tracked, own, mean_shape = [], [], [], [], []
    for pixels, truth in labelled_faces(CHECK):
        box = box_around(truth)
        boxed, unboxed = engine.locate([pixels, pixels], [box, None])
        assert boxed is not None
        errors.append(point_errors_pct(boxed.points, truth))
        confidences.append(boxed.confidence)
        tracked.append(nrmse_pct(engine.point_map.points(pixels, engine.finder.in_box(pixels, box)), truth))
        own.append(float(nrmse_pct(unboxed.points, truth)) if unboxed else np.inf)
        mean_shape.append(nrmse_pct(mean_shape_in(box), truth))
    found = [error for error in own if error < ANOTHER_FACE_PCT]
    doubted = np.take_along_axis(np.array(errors), np.argsort(confidences, axis=1)[:, :7], axis=1)
    yield Figure("Mesh nRMSE, true box", np.mean(errors).item(), "%", at_most=1.6)
    yield Figure("Mesh nRMSE, true box, one look as in tracking", np.mean(tracked).item(), "%")
    yield Figure("Mesh without a box picks the labelled face", 100 * len(found) / len(own), "%")
    yield Figure("Mesh nRMSE on those faces, own box", np.mean(found).item(), "%")
    yield Figure("Mesh error of each face's 7 least confident points", doubted.mean().item(), "%")
    yield Figure("Mean shape nRMSE, true box", np.mean(mean_shape).item(), "%")


def asymmetry(engine: Engine, title: str) -> Iterator[Figure]:
    for part, point, drop in (("mouth corner", 48, 0.035), ("brow", 19, -0.035)):
        shares = []
        for pixels, truth in labelled_faces(CHECK):
            shift = np.array([0, drop * box_diagonal(truth)])
            before, after = engine.locate(
                [pixels, pulled(pixels, truth, point, shift)[0]], [box_around(truth)] * 2
            )
            assert before is not None
            assert after is not None
            shares.append(100 * (after.points - before.points)[[point, MIRROR[point]], 1] / shift[1])
        own, other = np.mean(shares, axis=0)
        yield Figure(f"{title} follows a one-sided pull of the {part}", own, "%")
        yield Figure(f"{title} moves the other {part} with it", abs(other), "%", at_most=10)


def measure() -> Iterator[Figure]:
    with using_models(mesh_folder()):
        yield from speed()
        yield from accuracy()
        yield from asymmetry(load_mesh(), "Mesh")
