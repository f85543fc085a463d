"""slim's weights on disk: an ONNX graph, which runs without torch and cannot run code."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from annotator.vision.atomic import replacing
from annotator.vision.engines.conversion import folded, to_onnx
from annotator.vision.engines.slim import CROP_PX
from annotator.vision.training.slim_network import SlimNetwork

# Kernels are stored in half precision under their name with this ending, and widened when the graph loads.
HALF = ".half"


def write_slim(network: torch.nn.Module, file: Path) -> None:
    model = to_onnx(network, CROP_PX)
    for tensor in model.graph.initializer:
        if len(tensor.dims) == 4:
            name, values = tensor.name, numpy_helper.to_array(tensor)
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), name + HALF))
            model.graph.node.insert(
                0, helper.make_node("Cast", [name + HALF], [name], to=onnx.TensorProto.FLOAT)
            )
    with replacing(file) as partial:
        partial.write_bytes(model.SerializeToString())


def read_slim(file: Path) -> torch.nn.Module:
    """The network, with its batch norms folded into the convolutions as they were saved."""
    network, stored = folded(SlimNetwork()), onnx.load_from_string(file.read_bytes()).graph.initializer
    tensors = {tensor.name.removesuffix(HALF): numpy_helper.to_array(tensor) for tensor in stored}
    network.load_state_dict({name: torch.tensor(tensors[name]) for name in network.state_dict()})
    return network
