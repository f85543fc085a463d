"""FAN in PyTorch: reading its weights, and running it on a GPU."""

import copy
from pathlib import Path

import numpy as np
import torch
from face_alignment.models import FAN
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.vision.engines.fan_crop import Heatmaps
from annotator.vision.weights import MAX_FILE_BYTES

STACKS = 4
BATCH_PASSES = 32


def read_network(file: Path) -> torch.nn.Module:
    """Reads tensors only, so a file cannot run code."""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"{file.name} is far too large to be FAN's weights")
    network = FAN(STACKS)
    try:
        network.load_state_dict(torch.load(file, map_location="cpu", weights_only=True))
    except PermissionError:
        raise
    except Exception as error:  # torch has no one error for a file that it cannot read.
        raise BadInput(f"{file.name} is damaged or does not hold weights for FAN with four stacks") from error
    return network.eval()


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


class TorchFan:
    """The network on a GPU, whose quick form is half precision."""

    quick_name = "half precision"
    quick_is_ready = True

    def __init__(self, file: Path, device: str) -> None:
        self._device = device
        self._exact = read_network(file).to(device)
        self._exact.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._quick = copy.deepcopy(self._exact).half()

    def calibrate(self, inputs: list[NDArray[np.float32]]) -> None:
        """Half precision has no ranges to set."""

    @torch.inference_mode()
    def run(self, inputs: list[NDArray[np.float32]], *, quick: bool) -> list[Heatmaps]:
        network, precision = (self._quick, torch.float16) if quick else (self._exact, torch.float32)
        maps: list[Heatmaps] = []
        for start in range(0, len(inputs), BATCH_PASSES):
            batch = torch.from_numpy(np.stack(inputs[start : start + BATCH_PASSES]))
            maps.extend(network(batch.to(self._device, precision))[-1].float().cpu().numpy())
        return maps
