"""Our FAN beside face-alignment's own pipeline, on the same photographs, boxes and weights.

The weights are the stand-in, which costs as much to run as the published ones; its accuracy says nothing
about theirs and is not given. Both sides average each crop with its mirror image. face-alignment runs in
single precision without torch.compile. Times are the median wall time of a face after a warm-up.
"""

import statistics
import time
from collections.abc import Iterator
from itertools import islice

import numpy as np

from annotator.vision.engines.catalog import load_engine
from annotator.vision.engines.interface import box_around
from benchmarks.figure import SHARED, Figure
from fitting.faces import labelled_faces
from tests.support.engines import fan_folder, heatmap_cell_px, reference_fan, using_models

FACES = 16


def measure() -> Iterator[Figure]:
    with using_models(fan_folder(SHARED)) as folder:
        engine, reference = load_engine("fan"), reference_fan(folder / "fan-standin.pth")
    ours_s, theirs_s, gaps_px, shares = [], [], [], []
    for pixels, truth in islice(labelled_faces(SHARED / "data" / "faces" / "check"), FACES + 1):
        box = box_around(truth)
        start = time.perf_counter()
        (face,) = engine.locate([pixels], [box])
        middle = time.perf_counter()
        (theirs,) = reference.get_landmarks_from_image(pixels, [box])
        ours_s.append(middle - start)
        theirs_s.append(time.perf_counter() - middle)
        assert face is not None
        gaps_px.append(np.linalg.norm(face.points - theirs, axis=1).mean())
        # The package rounds the peak by up to a quarter cell, and by as much and a pixel in going back.
        shares.append(np.abs(face.points - theirs).max() / (heatmap_cell_px(box) / 2 + 1))
    ours, peer = statistics.median(ours_s[1:]), statistics.median(theirs_s[1:])
    yield Figure("FAN, a face", 1000 * ours, "ms")
    yield Figure("face-alignment, a face", 1000 * peer, "ms")
    yield Figure("FAN's speed over face-alignment's", peer / ours, "×", at_least=2)
    yield Figure("Mean distance between the two results", np.mean(gaps_px).item(), "px")
    yield Figure(
        "Largest difference, as a share of face-alignment's rounding", 100 * max(shares), "%", at_most=100
    )
