"""The built-in engine on faces/check, which it has not seen, and its brow points on three real frowns."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

from annotator.core.brows.features import SCHEME_NUMBERS, features_of_points, pair
from annotator.vision.decoding import open_media
from annotator.vision.engines.catalog import load_engine, load_mesh
from annotator.vision.engines.interface import box_around
from annotator.vision.weights import SLIM_FILE
from annotator.vision.wrinkles import furrow_depth
from benchmarks.brows import FROWNS
from benchmarks.fan import errors_pct, timed_pass
from benchmarks.figure import SHARED, Figure, Peer
from benchmarks.peers.face_alignment import face_alignment
from benchmarks.tracking import ANOTHER_FACE_PCT, asymmetry
from tests.support.engines import mesh_folder, using_models


def accuracy() -> Iterator[Figure]:
    engine = load_engine("slim")
    boxed = errors_pct(timed_pass(engine)[1])
    own = errors_pct(timed_pass(engine, boxed=False)[1])
    seconds, _ = timed_pass(engine)
    found = own < ANOTHER_FACE_PCT
    yield Figure("Slim's file", SLIM_FILE.stat().st_size / 1e6, "MB", at_most=2)
    ert = Peer("dlib's ERT, trained on 300-W", errors_pct(timed_pass(load_engine("ert"))[1]).mean())
    yield Figure("Slim nRMSE, true box", boxed.mean(), "%", at_most=1.3, peer=ert)
    yield Figure("Slim without a box picks the labelled face", 100 * found.mean(), "%")
    yield Figure(
        "Slim's loss on those faces with its own box", (own - boxed)[found].mean(), "points", at_most=0.05
    )
    yield Figure(
        "Slim, a face",
        1000 * seconds,
        "ms",
        peer=Peer("face-alignment's defaults", 1000 * face_alignment().defaults_s),
    )
    yield Figure(
        "Slim's speed over face-alignment's defaults", face_alignment().defaults_s / seconds, "×", at_least=50
    )


def frowns() -> Iterator[Figure]:
    """How well each signal tells one clip's frowning frames, which are model-labelled, from its others."""
    mesh, slim, tracked, located, furrows = load_mesh(), load_engine("slim"), [], [], []
    with open_media(SHARED / "data/videos/d3.mp4") as media:
        for frame in media.frames():
            tracked.append(mesh.point_map.points(frame.pixels, mesh.finder.all_faces(frame.pixels)[0]))
            (face,) = slim.locate([frame.pixels], [box_around(tracked[-1])])
            assert face
            located.append(face.points)
            furrows.append(furrow_depth(frame.pixels, tracked[-1]))
    frowning = [any(first <= at <= last for first, last in FROWNS["d3"]) for at in range(len(tracked))]
    signals = {"the furrows between the brows": np.array(furrows)}
    for name, points in (("the mesh's", tracked), ("slim's", located)):
        features = features_of_points(
            "points", np.arange(len(points) + 1.0), np.array(points)[:, SCHEME_NUMBERS]
        )
        right, left = features.points[:, pair("brow_inner")].transpose(1, 2, 0)
        signals[f"{name} inner brows, down and together"] = right[1] + left[1] + right[0] - left[0]
    for name, signal in signals.items():
        yield Figure(f"Frowns told apart by {name}", roc_auc_score(frowning, signal), "AUC")


def measure() -> Iterator[Figure]:
    with using_models(mesh_folder()):
        yield from accuracy()
        yield from asymmetry(load_engine("slim"), "Slim")
        yield from frowns()
