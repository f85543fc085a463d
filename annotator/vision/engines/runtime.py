"""ONNX Runtime, kept from reporting to its maker, and the threads that feed it."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

# The published builds send usage events over the internet unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

Item = TypeVar("Item")
Result = TypeVar("Result")
Maps = NDArray[np.float32]
# (faces, 3, size, size) to (faces, 68, cells, cells).
Network = Callable[[NDArray[np.float32]], Maps]

ERRORS_ONLY = 3


def network_from(graph: bytes) -> Network:
    options = onnxruntime.SessionOptions()
    # Passes side by side use the cores better than one pass spread over them.
    options.intra_op_num_threads = 1
    options.log_severity_level = ERRORS_ONLY
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda crops: session.run(None, {"crops": crops})[0]


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    # OpenCV's count heeds a container's share of the cores.
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        return list(pool.map(work, items))


def quantised(graph: bytes, samples: Iterable[NDArray[np.float32]]) -> bytes:
    """The graph in int8, with ranges from those inputs. The last layer stays exact, for sub-cell peaks."""
    import logging
    import tempfile
    from pathlib import Path

    import onnx
    from onnxruntime import quantization

    feeds = ({"crops": sample} for sample in samples)

    class Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> dict[str, NDArray[np.float32]] | None:
            return next(feeds, None)

    model = onnx.load_from_string(graph)
    # It advises a pre-processing step that this graph does not need.
    logging.getLogger().addFilter(lambda record: "pre-processing before quant" not in record.getMessage())
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch) / "int8.onnx"
        quantization.quantize_static(
            model,
            result,
            Samples(),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[model.graph.node[-1].name],
        )
        return result.read_bytes()
