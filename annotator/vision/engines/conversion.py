"""An hourglass network as an ONNX graph.

torch's own exporter takes most of a minute over FAN, and leaves its batch norms as they are. Here each one
becomes a depthwise convolution, which ONNX Runtime runs in int8, so that a quantised graph stays quantised.
"""

import copy
import operator
from typing import Any, cast

import onnx
import torch
from onnx import helper, numpy_helper
from torch import fx, nn
from torch.fx.experimental.optimization import fuse
from torch.fx.passes.shape_prop import ShapeProp
from torch.nn import functional

OPSET, IR_VERSION = 17, 8
SMALLEST_PX = 64
DOUBLING = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}


def folded(network: nn.Module) -> fx.GraphModule:
    """A traced copy in which each batch norm that follows a convolution has become part of it."""
    return cast(fx.GraphModule, fuse(copy.deepcopy(network).cpu().eval(), inplace=True))


def to_onnx(network: nn.Module, crop_px: int) -> onnx.ModelProto:
    """The graph takes "crops" (faces, 3, crop_px, crop_px) and gives the network's last maps."""
    traced = folded(network)
    with torch.no_grad():
        ShapeProp(traced).propagate(torch.zeros(1, 3, SMALLEST_PX, SMALLEST_PX))
    *steps, output = traced.graph.nodes
    last = output.all_input_nodes[-1]
    names = {steps[0]: "crops", last: "maps"}
    nodes, tensors = [], {"doubling": torch.tensor([1.0, 1, 2, 2])}
    for step in steps[1:]:
        kind, weights, options = _operation(step, traced)
        owner = step.target if step.op == "call_module" else step.name
        weights = {f"{owner}.{part}": values for part, values in weights.items()}
        tensors |= weights
        inputs = [names.get(source, source.name) for source in step.all_input_nodes]
        inputs += ["", "doubling"] if kind == "Resize" else list(weights)
        nodes.append(helper.make_node(kind, inputs, [names.get(step, step.name)], step.name, **options))
    graph = helper.make_graph(
        nodes,
        type(network).__name__,
        [helper.make_tensor_value_info("crops", onnx.TensorProto.FLOAT, ["faces", 3, crop_px, crop_px])],
        [
            helper.make_tensor_value_info(
                "maps", onnx.TensorProto.FLOAT, ["faces", "points", "rows", "columns"]
            )
        ],
        [
            numpy_helper.from_array(values.detach().contiguous().numpy(), name)
            for name, values in tensors.items()
        ],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)


def _operation(step: fx.Node, traced: nn.Module) -> tuple[str, dict[str, torch.Tensor], dict[str, Any]]:
    """The ONNX operator, its weights and its attributes."""
    target = traced.get_submodule(str(step.target)) if step.op == "call_module" else step.target
    if isinstance(target, nn.Conv2d):
        shape = {"kernel_shape": target.kernel_size, "strides": target.stride, "pads": 2 * target.padding}
        return "Conv", dict(target.named_parameters()), shape
    if isinstance(target, nn.BatchNorm2d):
        state = target.state_dict()
        scale = state["weight"] / (state["running_var"] + target.eps).sqrt()
        weights = {"weight": scale.view(-1, 1, 1, 1), "bias": state["bias"] - state["running_mean"] * scale}
        return "Conv", weights, {"kernel_shape": (1, 1), "group": len(scale)}
    if target is functional.avg_pool2d:
        # In int8 this is several times as quick as the pooling operator.
        channels = step.meta["tensor_meta"].shape[1]
        halving = {"kernel_shape": (2, 2), "strides": (2, 2), "group": channels}
        return "Conv", {"weight": torch.full((channels, 1, 2, 2), 0.25)}, halving
    plain: dict[object, tuple[str, dict[str, Any]]] = {
        functional.relu: ("Relu", {}),
        operator.add: ("Add", {}),
        torch.cat: ("Concat", {"axis": 1}),
        functional.interpolate: ("Resize", DOUBLING),
    }
    kind, options = plain[functional.relu if isinstance(target, nn.ReLU) else target]
    return kind, {}, options
