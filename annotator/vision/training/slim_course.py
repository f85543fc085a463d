"""How slim is trained, from scratch or further."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from annotator.core.geometry import Floats
from annotator.vision.engines.fan_torch import best_device
from annotator.vision.engines.interface import Pixels
from annotator.vision.engines.slim import CELLS, CROP_PX, SPREAD_CELLS, as_input
from annotator.vision.training.augmenting import variant
from annotator.vision.training.loop import Course, quick_precision
from annotator.vision.training.slim_network import SlimNetwork

BATCH_FACES = 16
FIRST_RATE, FURTHER_RATE = 1e-2, 1e-3
WEIGHT_DECAY = 0.1
WARM_UP = 0.03


def slim_course(cuts: Sequence[tuple[Pixels, Floats]], start: torch.nn.Module | None) -> Course:
    """`cuts` come from cut_out. Without a start, the network is new."""
    device, rate = best_device(), FURTHER_RATE if start else FIRST_RATE
    torch.manual_seed(0)
    network = (start or SlimNetwork()).to(device).train()
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    kernels = [weight for weight in network.parameters() if weight.ndim == 4][1:-1]
    others = [weight for weight in network.parameters() if all(weight is not kernel for kernel in kernels)]

    def loss(batch: NDArray[np.int64], random: np.random.Generator) -> Tensor:
        chosen = (cuts[int(index)] for index in batch)
        crops, points = zip(*(variant(cut, places, random) for cut, places in chosen), strict=True)
        with quick_precision(device):
            logits = network(torch.from_numpy(as_input(crops)).to(device))
        cells = (np.stack(points).astype(np.float32) + 0.5) * (CELLS / CROP_PX) - 0.5
        return _loss(logits, torch.from_numpy(cells).to(device))

    optimisers = [KernelMuon(kernels, rate), torch.optim.AdamW(others, rate, weight_decay=0, fused=True)]
    return Course(network, optimisers, len(cuts), BATCH_FACES, loss, _up_then_down)


class KernelMuon(torch.optim.Muon):
    """Muon takes matrices only, so it gets views of the kernels, which must be stored channels last."""

    def __init__(self, kernels: Sequence[Tensor], rate: float) -> None:
        self.kernels = kernels
        matrices = [self._matrix(kernel.detach()) for kernel in kernels]
        super().__init__(matrices, rate, WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw")

    @staticmethod
    def _matrix(kernel: Tensor) -> Tensor:
        return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for matrix, kernel in zip(self.param_groups[0]["params"], self.kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = self._matrix(kernel.grad)
        super().step()


def _up_then_down(done: float, epochs: int) -> float:
    share = done / epochs
    return min(0.05 + share / WARM_UP, 1 - share)


def _loss(logits: Tensor, truth: Tensor) -> Tensor:
    """The distance of each map's mean from the truth, which is nRMSE, and its divergence from a bell there.

    logits: (faces, 68, cells, cells); truth: (faces, 68, 2) in cells, NaN where a point was not placed.
    """
    counts = ((truth > -0.5) & (truth < CELLS - 0.5)).all(dim=2)
    truth, places = truth.nan_to_num(), torch.arange(CELLS, device=logits.device)
    # A softmax written out, as torch's own would first rearrange the maps and takes several times as long.
    maps = logits.permute(0, 2, 3, 1).float()
    maps = (maps - maps.detach().amax((1, 2), keepdim=True)).clamp(min=-40).exp()
    # Across and down apart: (faces, 68, 2, cells).
    chances = torch.stack([maps.sum(1), maps.sum(2)], dim=1).permute(0, 3, 1, 2)
    chances = chances / chances.sum(3, keepdim=True)
    distance = (((chances * places).sum(3) - truth).square().sum(2) + 1e-4).sqrt()
    bell = (-((places - truth[..., None]) ** 2) / (2 * SPREAD_CELLS**2)).clamp(min=-30).log_softmax(3)
    divergence = (bell.exp() * (bell - (chances + 1e-12).log())).sum((2, 3))
    return ((distance + divergence) * counts).sum() / counts.sum().clamp(min=1)
