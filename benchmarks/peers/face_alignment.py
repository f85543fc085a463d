"""face-alignment's own pipeline, timed on faces/check with the stand-in weights.

Its defaults are S3FD, the mirror image and torch.compile. At its fastest it is given the box and leaves the
mirror image out.

Its S3FD detector's weights cannot be had here, and its time does not depend on them. Seeded ones that see no
face stand in, which spares the peer the sorting of boxes; the true box then goes to its FAN.
"""

import statistics
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.core.geometry import Floats, nrmse_pct
from annotator.vision.engines.interface import Pixels, box_around
from benchmarks.figure import SHARED
from fitting.faces import labelled_faces
from tests.support.engines import reference_fan

STAND_IN = SHARED / "models" / "fan-standin.pth"
CHECK = SHARED / "data" / "faces" / "check"
DETECT_EVERY = 7


class FaceAlignment(NamedTuple):
    defaults_s: float
    fastest_s: float
    error_pct: float


@cache
def check_faces() -> list[tuple[Pixels, Floats]]:
    return list(labelled_faces(CHECK))


def _detection_s() -> float:
    import torch
    from face_alignment.detection.sfd.net_s3fd import s3fd
    from face_alignment.detection.sfd.sfd_detector import SFDDetector

    torch.manual_seed(0)
    state = s3fd().state_dict()
    for name in (name for name in state if name.endswith("conf.bias")):
        state[name][-1] = -1000
    with tempfile.TemporaryDirectory() as scratch:
        torch.save(state, Path(scratch) / "s3fd.pth")
        detector = SFDDetector("cpu", Path(scratch) / "s3fd.pth")
    times = []
    for pixels, _ in check_faces()[::DETECT_EVERY]:
        started = time.perf_counter()
        detector.detect_from_image(pixels.copy())
        times.append(time.perf_counter() - started)
    return statistics.mean(times[1:])


@cache
def face_alignment() -> FaceAlignment:
    peer = reference_fan(STAND_IN, compile=True)
    assert hasattr(peer.face_alignment_net, "_orig_mod"), "torch.compile needs a C++ compiler"
    medians = []
    for peer.flip_input, faces in ((False, check_faces()[:24]), (True, check_faces())):
        times, errors = [], []
        for pixels, truth in faces:
            started = time.perf_counter()
            (points,) = peer.get_landmarks_from_image(pixels, [box_around(truth)])
            times.append(time.perf_counter() - started)
            errors.append(nrmse_pct(points, truth))
        medians.append(statistics.median(times))
    return FaceAlignment(_detection_s() + medians[1], medians[0], float(np.mean(errors)))
