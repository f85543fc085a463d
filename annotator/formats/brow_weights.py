"""The eyebrow detector's weights as a JSON file."""

import json
from pathlib import Path

from annotator.core.brows.weights import Weights
from annotator.core.errors import BadInput
from annotator.formats.documents import load_json
from annotator.vision.atomic import replacing


def _layout(stored: object, key: str = "") -> object:
    """The keys and lengths, with each number replaced by whether it can be used."""
    if isinstance(stored, dict):
        return {name: _layout(value, name) for name, value in stored.items()}
    if isinstance(stored, list):
        return [_layout(value) for value in stored]
    return isinstance(stored, int | float) and (1e-3 if key == "noise" else -1e6) <= stored <= 1e6


def read_weights(path: Path | None) -> Weights:
    if path is None:
        return Weights.default()
    stored = load_json(path)
    if _layout(stored) != _layout(Weights.default().as_json()):
        raise BadInput(f"{path}: not a file of weights from “facegold brows --refit”.")
    return Weights.from_json(stored)


def write_weights(path: Path, weights: Weights) -> None:
    with replacing(path) as unfinished:
        unfinished.write_bytes(json.dumps(weights.as_json(), indent=1).encode() + b"\n")
