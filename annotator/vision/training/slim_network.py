"""A single narrow hourglass, small enough to ship and to train on two cores."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from annotator.core.scheme import POINT_COUNT

# Channels at 40, 20, 10 and 5 cells across.
WIDTHS = (48, 64, 80, 112)
STEM_WIDTH = 24


def _normed(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)
    )


def _halving(inputs: int, outputs: int) -> nn.Sequential:
    return _normed(inputs, outputs, stride=2).append(nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = _normed(width, width), _normed(width, width)

    def forward(self, features: Tensor) -> Tensor:
        change = self.second(functional.relu(self.first(features), inplace=True))
        return functional.relu(change + features, inplace=True)


class SlimNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = _halving(3, STEM_WIDTH)
        self.down = nn.ModuleList(
            _halving(narrow, wide).append(Residual(wide)) for narrow, wide in pairwise((STEM_WIDTH, *WIDTHS))
        )
        rising = list(pairwise(reversed(WIDTHS)))
        self.narrowing = nn.ModuleList(_normed(wide, narrow, size=1) for wide, narrow in rising)
        self.up = nn.ModuleList(Residual(narrow) for _, narrow in rising)
        self.head = nn.Conv2d(WIDTHS[0], POINT_COUNT, 1)

    def forward(self, crops: Tensor) -> Tensor:
        """(faces, 3, size, size) to the logits (faces, 68, size / 4, size / 4) of each point's place."""
        features = self.stem(crops)
        skips = []
        for level in self.down:
            skips.append(features := level(features))
        for narrowing, level, skip in zip(self.narrowing, self.up, skips[-2::-1], strict=True):
            features = level(functional.interpolate(narrowing(features), scale_factor=2) + skip)
        return self.head(features)
