"""The Face Alignment Network of Bulat and Tzimiropoulos, as the face-alignment package defines it.

A study's first faces go through the full network and test the shortcuts, and so does a share of the rest.
"""

import copy
import shutil
import sys
from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from annotator.core.checksums import sha256_of
from annotator.vision.engines.boxed import BoxedEngine
from annotator.vision.engines.fan_crop import Crop
from annotator.vision.engines.fan_onnx import OnnxFan
from annotator.vision.engines.interface import Box, Engine, Face, Pixels
from annotator.vision.engines.shortcuts import FIRST_TRIALS, FULL, Trial, quickest_way, sureness

if TYPE_CHECKING:
    from annotator.vision.engines.fan_torch import TorchFan

FULL_METHOD = "full"
KEPT_TRIALS = 48
TRIAL_EVERY_FACES = 64
CALIBRATION_FACES = 8
# Calibrating takes as long as this many faces do in full, so a smaller job never waits for it.
CALIBRATE_AFTER_FACES = 48


class FanEngine(BoxedEngine):
    name = "fan"

    def __init__(self, file: Path, finder: Callable[[], Engine]) -> None:
        super().__init__(finder)
        self.weights_sha256 = sha256_of(file)
        self.network = _network(file, self.weights_sha256)
        self._of_study: dict[Hashable, FanEngine] = {}
        self.is_lossless = False
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.way = FULL
        self.faces_by_method: Counter[str] = Counter()
        # For each face, a trial in each precision.
        self._trials: deque[list[Trial]] = deque(maxlen=KEPT_TRIALS)
        self._since_trial = self._without_quick = 0
        self._samples: list[Crop] = []
        self._has_calibrated = False

    def for_study(self, study: Hashable) -> "FanEngine":
        """The same network, with shortcuts that are tested on this study's faces alone."""
        if study not in self._of_study:
            self._of_study[study] = copy.copy(self)
            self._of_study[study]._start_afresh()
        return self._of_study[study]

    def lossless(self) -> Self:
        engine = copy.copy(self)
        engine.is_lossless = True
        return engine

    def in_boxes(self, boxed: Sequence[tuple[Pixels, Box]]) -> list[Face]:
        crops = [Crop.of(pixels, box) for pixels, box in boxed]
        if self.is_lossless:
            return [full for _, full in self._both_ways(crops, quick=False)]
        faces: list[Face] = []
        while crops:
            if len(self._trials) < FIRST_TRIALS or self._since_trial >= TRIAL_EVERY_FACES:
                count = max(1, FIRST_TRIALS - len(self._trials))
                faces += self._tried(crops[:count])
            else:
                count = TRIAL_EVERY_FACES - self._since_trial
                faces += self._the_quick_way(crops[:count])
            self._consider_calibrating(crops[:count])
            del crops[:count]
        self.faces_by_method.update(face.method for face in faces)
        return faces

    def _both_ways(self, crops: list[Crop], *, quick: bool) -> list[tuple[Face, Face]]:
        """Each face from one pass, and from that and its mirror image's."""
        inputs = [crop.as_input(mirrored=mirrored) for crop in crops for mirrored in (False, True)]
        maps = self.network.run(inputs, quick=quick)
        return [
            (crop.face(straight), crop.face(straight, mirrored, self._method(quick, mirrored=True)))
            for crop, straight, mirrored in zip(crops, maps[::2], maps[1::2], strict=True)
        ]

    def _tried(self, crops: list[Crop]) -> list[Face]:
        """The full network's faces, after noting how near each shortcut comes to them."""
        precisions = (False, True) if self.network.quick_is_ready else (False,)
        results = {quick: self._both_ways(crops, quick=quick) for quick in precisions}
        faces = [full for _, full in results[False]]
        for at, full in enumerate(faces):
            self._trials.append([Trial.of(*results[quick][at], full, quick=quick) for quick in precisions])
        self._since_trial = 0
        self.way = quickest_way([trial for trials in self._trials for trial in trials])
        return faces

    def _the_quick_way(self, crops: list[Crop]) -> list[Face]:
        quick = self.way.quick
        straight = self.network.run([crop.as_input() for crop in crops], quick=quick)
        method = self._method(quick, mirrored=False)
        faces = [crop.face(maps, method=method) for crop, maps in zip(crops, straight, strict=True)]
        unsure = [at for at, face in enumerate(faces) if not sureness(face) >= self.way.mirror_below]
        mirrored = self.network.run([crops[at].as_input(mirrored=True) for at in unsure], quick=quick)
        for at, maps in zip(unsure, mirrored, strict=True):
            faces[at] = crops[at].face(straight[at], maps, self._method(quick, mirrored=True))
        self._since_trial += len(crops)
        return faces

    def _consider_calibrating(self, crops: list[Crop]) -> None:
        """Once, when there is no quick network or another study's does not suit. Later faces test it."""
        if self.way.quick or self._has_calibrated:
            self._samples = []
            return
        for crop in crops:
            if self._without_quick % (CALIBRATE_AFTER_FACES // CALIBRATION_FACES) == 0:
                self._samples.append(crop)
            self._without_quick += 1
        if self._without_quick >= CALIBRATE_AFTER_FACES:
            self.network.calibrate([crop.as_input() for crop in self._samples[:CALIBRATION_FACES]])
            for engine in [self, *self._of_study.values()]:
                engine.way = FULL
                engine._trials.clear()
            self._has_calibrated = True

    def _method(self, quick: bool, *, mirrored: bool) -> str:
        shortcuts = [self.network.quick_name] * quick + ["no mirror"] * (not mirrored)
        return ", ".join(shortcuts) or FULL_METHOD


def _network(file: Path, sha256: str) -> "OnnxFan | TorchFan":
    # Only torch knows for sure whether there is a GPU, and it takes seconds to load.
    if sys.platform == "darwin" or shutil.which("nvidia-smi"):
        from annotator.vision.engines.fan_torch import TorchFan, best_device

        if best_device() != "cpu":
            return TorchFan(file, best_device())
    return OnnxFan(file, sha256)
