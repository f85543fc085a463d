"""The numbers that turn measures into graded events. fitting/brows.py writes the default ones."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Function:
    """The raise or the frown function for one kind of input."""

    measures: dict[str, float]
    pitch: float
    """What to add for each tenth of a radian that the head tips down, until a participant's own is known."""
    noise: float
    """How far the function usually wanders on a face at rest."""
    edge: float
    """The share of its peak below which an event has ended."""


@dataclass(frozen=True)
class PaperFunction:
    residuals: list[float]
    """A weight for the x and the y of each of the paper's points."""
    noise: float
    """The wavelet coefficient that has a signal-to-noise ratio of 1."""


@dataclass(frozen=True)
class Weights:
    functions: dict[str, dict[str, Function]]
    """By source, then by label."""
    paper: dict[str, PaperFunction]
    """By label."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        functions = {
            source: {label: Function(**function) for label, function in by_label.items()}
            for source, by_label in stored["functions"].items()
        }
        return cls(functions, {label: PaperFunction(**one) for label, one in stored["paper"].items()})

    @classmethod
    @cache
    def default(cls) -> Self:
        return cls.from_json(json.loads(FILE.read_text(encoding="utf-8")))
