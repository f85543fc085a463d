"""Bandini et al.'s fine-tuning of FAN: the last hourglass only, on the frozen stacks' features."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from annotator.core.geometry import Floats
from annotator.vision.engines.fan_crop import CELLS, Crop
from annotator.vision.engines.fan_torch import STACKS, best_device
from annotator.vision.engines.interface import Pixels, box_around
from annotator.vision.engines.upright import Upright
from annotator.vision.training.loop import Course, Lesson, quick_precision

LAST_STACK = tuple(f"{part}{STACKS - 1}" for part in ("m", "top_m_", "conv_last", "bn_end", "l"))
RATE, HALVE_EVERY_EPOCHS = 1e-5, 10
# The paper gives neither.
BATCH_FACES, SPREAD_CELLS = 4, 1.5


class _Reached(Exception):
    """Ends a pass at the last stack, with that stack's input."""


def _stop(_module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
    raise _Reached(inputs[0])


@torch.inference_mode()
def frozen_features(network: nn.Module, pixels: Pixels, points: Floats) -> Lesson:
    """The last stack's input (64, 64, 256), and the points in its cells."""
    upright = Upright.of(pixels, points)
    crop, device = Crop.of(upright.pixels, box_around(upright.points)), best_device()
    try:
        with network.get_submodule(LAST_STACK[0]).register_forward_pre_hook(_stop):
            network.to(device)(torch.from_numpy(crop.as_input()[None]).to(device))
    except _Reached as reached:
        features = reached.args[0][0].permute(1, 2, 0).half().cpu().contiguous().numpy()
        return features, crop.in_cells(upright.points)
    raise AssertionError("FAN has no last stack")


def fan_course(lessons: Sequence[Lesson], start: nn.Module) -> Course:
    device = best_device()
    *layers, last = (copy.deepcopy(start.get_submodule(name)) for name in LAST_STACK)
    # Batch norms keep their statistics: a batch of four faces would give poor ones.
    stack = nn.Sequential(*layers, nn.ReLU(), last).to(device).eval()
    stack.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss(batch: NDArray[np.int64], _: np.random.Generator) -> Tensor:
        features, cells = (
            np.stack(part) for part in zip(*(lessons[at] for at in batch.tolist()), strict=True)
        )
        with quick_precision(device):
            maps = stack(torch.from_numpy(features).to(device).float().permute(0, 3, 1, 2))
        return _loss(maps.float(), torch.from_numpy(cells.astype(np.float32)).to(device))

    optimiser = torch.optim.RMSprop(stack.parameters(), RATE)
    return Course(
        stack,
        [optimiser],
        len(lessons),
        BATCH_FACES,
        loss,
        lambda done, _: 0.5 ** (done // HALVE_EVERY_EPOCHS),
    )


def with_last_stack(start: nn.Module, stack: nn.Module) -> dict[str, Tensor]:
    """The weights of a whole FAN, as face-alignment loads them."""
    layers = (layer for layer in stack.children() if not isinstance(layer, nn.ReLU))
    state = start.state_dict()
    for name, layer in zip(LAST_STACK, layers, strict=True):
        state.update(layer.state_dict(prefix=f"{name}."))
    return {name: values.cpu().contiguous() for name, values in state.items()}


def _loss(maps: Tensor, truth: Tensor) -> Tensor:
    """A map's summed squared error against a bell. A point that was not placed is left out."""
    placed = truth.isfinite().all(dim=2)
    offsets = torch.arange(CELLS, device=maps.device) - truth.nan_to_num()[..., None]
    across, down = (-(offsets**2) / (2 * SPREAD_CELLS**2)).clamp(min=-20).exp().unbind(2)
    errors = (maps - down[..., :, None] * across[..., None, :]).square().sum((2, 3))
    return (errors * placed).sum() / placed.sum()
