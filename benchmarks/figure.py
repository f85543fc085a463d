"""One measured value beside its target, and beside an alternative's."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"


class Peer(NamedTuple):
    """An alternative's value from the same run, in the figure's unit."""

    name: str
    value: float


@dataclass(frozen=True)
class Figure:
    """A figure with neither bound is given for comparison only."""

    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    peer: Peer | None = None

    @property
    def target(self) -> str | None:
        if self.at_most is not None:
            return f"≤ {self.at_most:g}"
        return None if self.at_least is None else f"≥ {self.at_least:g}"

    @property
    def met(self) -> bool | None:
        if self.at_most is not None:
            return bool(self.value <= self.at_most)
        return None if self.at_least is None else bool(self.value >= self.at_least)
