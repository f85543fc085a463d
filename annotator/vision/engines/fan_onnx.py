"""FAN on the CPU. Its weights are converted once, and the results kept beside them."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotator.vision.atomic import replacing
from annotator.vision.engines import runtime
from annotator.vision.engines.fan_crop import CROP_PX, Heatmaps


class OnnxFan:
    quick_name = "int8"

    def __init__(self, file: Path, sha256: str) -> None:
        self._file = file
        self._exact_file, self._quick_file = (
            file.with_name(f".fan-{sha256[:16]}-{form}.onnx") for form in ("float32", "int8")
        )
        self._exact = runtime.network_from(self._exact_graph())

    @cached_property
    def _quick(self) -> runtime.Network:
        return runtime.network_from(self._quick_file.read_bytes())

    @property
    def quick_is_ready(self) -> bool:
        return "_quick" in vars(self) or self._quick_file.exists()

    def calibrate(self, inputs: list[NDArray[np.float32]]) -> None:
        """Only each layer's range is kept of the faces."""
        graph = runtime.quantised(self._exact_graph(), (one[None] for one in inputs))
        self._quick = runtime.network_from(_kept(graph, self._quick_file))

    def run(self, inputs: list[NDArray[np.float32]], *, quick: bool) -> list[Heatmaps]:
        network = self._quick if quick else self._exact
        return runtime.side_by_side(lambda one: network(one[None])[0], inputs)

    def _exact_graph(self) -> bytes:
        if self._exact_file.exists():
            return self._exact_file.read_bytes()
        from annotator.vision.engines.conversion import to_onnx
        from annotator.vision.engines.fan_torch import read_network

        return _kept(to_onnx(read_network(self._file), CROP_PX).SerializeToString(), self._exact_file)


def _kept(graph: bytes, file: Path) -> bytes:
    # In a folder that cannot be written, each start converts again.
    with suppress(OSError), replacing(file) as partial:
        partial.write_bytes(graph)
    return graph
