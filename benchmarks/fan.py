"""Our FAN beside face-alignment, on the same photographs and weights.

The weights are the stand-in, which costs as much to run as the published ones; its accuracy says nothing
about theirs. Faces go in eight at a time, as in a job. A first pass over them converts the weights and tests
the shortcuts; the second is timed, with the spot checks that fall into it.
"""

import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from annotator.core.geometry import Floats, nrmse_pct
from annotator.vision.engines.catalog import load_tuned
from annotator.vision.engines.interface import Engine, Face, box_around
from benchmarks.figure import Figure, Peer
from benchmarks.peers.face_alignment import STAND_IN, check_faces, face_alignment
from tests.support.engines import mesh_folder, using_models

BATCH_FACES = 8


def timed_pass(engine: Engine, *, boxed: bool = True) -> tuple[float, list[Face | None]]:
    """Mean seconds a face, and the faces."""
    frames, truths = zip(*check_faces(), strict=True)
    boxes = [box_around(truth) if boxed else None for truth in truths]
    faces, started = [], time.perf_counter()
    for at in range(0, len(frames), BATCH_FACES):
        faces += engine.locate(frames[at : at + BATCH_FACES], boxes[at : at + BATCH_FACES])
    return (time.perf_counter() - started) / len(faces), faces


def points_of(faces: list[Face | None]) -> Floats:
    return np.array([face.points if face else np.full((68, 2), np.nan) for face in faces])


def errors_pct(faces: list[Face | None]) -> Floats:
    return nrmse_pct(points_of(faces), [truth for _, truth in check_faces()])


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, using_models(mesh_folder()):
        started = time.perf_counter()
        engine = load_tuned("fan", Path(shutil.copy(STAND_IN, scratch)), name="fan")
        timed_pass(engine)
        first_s = time.perf_counter() - started
        quick_s, quick = timed_pass(engine)
        unboxed_s, _ = timed_pass(engine, boxed=False)
        lossless_s, lossless = timed_pass(engine.lossless())
    peer, error = face_alignment(), errors_pct(quick).mean()
    defaults = Peer("face-alignment's defaults", 1000 * peer.defaults_s)
    fastest = Peer("face-alignment at its fastest", 1000 * peer.fastest_s)
    yield Figure("FAN, a face", 1000 * quick_s, "ms", peer=fastest)
    yield Figure("FAN, finding the face itself", 1000 * unboxed_s, "ms", peer=defaults)
    yield Figure("FAN, lossless, a face", 1000 * lossless_s, "ms", peer=defaults)
    yield Figure("FAN's speed over face-alignment's defaults", peer.defaults_s / quick_s, "×", at_least=15)
    yield Figure("The same when it has to find each face itself", peer.defaults_s / unboxed_s, "×")
    yield Figure("The same, lossless", peer.defaults_s / lossless_s, "×")
    yield Figure("FAN's speed over face-alignment's fastest", peer.fastest_s / quick_s, "×", at_least=2.5)
    yield Figure(f"FAN's first {len(quick)} faces, with converting and calibrating", first_s, "s")
    for method, count in sorted(Counter(face.method for face in quick if face).items()):
        yield Figure(f"Faces run as “{method}”", 100 * count / len(quick), "%")
    gap = nrmse_pct(points_of(quick), points_of(lossless)).mean()
    yield Figure("nRMSE between the shortcuts and the full network", gap, "%", at_most=0.3)
    yield Figure("Stand-in's nRMSE, true box", error, "%", peer=Peer("face-alignment", peer.error_pct))
    yield Figure("Its loss against face-alignment", error - peer.error_pct, "points", at_most=0.05)
    yield Figure(
        "Its loss against the full network", error - errors_pct(lossless).mean(), "points", at_most=0.05
    )
