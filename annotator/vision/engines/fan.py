"""The Face Alignment Network of Bulat and Tzimiropoulos, as the face-alignment package defines it."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from face_alignment import utils as published
from face_alignment.models import FAN
from numpy.typing import NDArray

from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput
from annotator.core.scheme import MIRROR
from annotator.vision.engines.interface import Box, Engine, Face, Floats, Pixels, box_around, check_box
from annotator.vision.weights import MAX_FILE_BYTES

Heatmaps = NDArray[np.float32]

STACKS = 4
# A share of a peak's height, well above what half precision changes.
CLOSE_CALL = 0.02
# Faces a pass, each with its mirror image. A CPU gains nothing from more.
BATCH_FACES = {"cpu": 1, "cuda": 16, "mps": 8}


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


class FanEngine:
    name = "fan"

    def __init__(self, file: Path, finder: Callable[[], Engine]) -> None:
        """`finder` loads the engine that finds faces, and is only called for a frame without a box."""
        self.weights_sha256 = sha256_of(file)
        self._finder = finder
        self._device = (
            "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        )
        self._has_bfloat16 = self._device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        self._network = read_network(file).to(self._device)
        self._network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def locate(
        self, frames: Sequence[Pixels], boxes: Sequence[Box | None] | None = None
    ) -> list[Face | None]:
        given = [None] * len(frames) if boxes is None else boxes
        boxed = [
            (index, box)
            for index, (pixels, given_box) in enumerate(zip(frames, given, strict=True))
            if (box := self._find_box(pixels) if given_box is None else given_box) is not None
        ]
        faces: list[Face | None] = [None] * len(frames)
        size = BATCH_FACES[self._device]
        for start in range(0, len(boxed), size):
            batch = boxed[start : start + size]
            crops, bounds = zip(*(_crop(frames[index], box) for index, box in batch), strict=True)
            for (index, _), heatmaps, (corner, extent) in zip(
                batch, self._heatmaps(crops), bounds, strict=True
            ):
                shares, heights = peaks(heatmaps)
                faces[index] = Face(corner + shares * extent - 0.5, heights.clip(0, 1))
        return faces

    def _find_box(self, pixels: Pixels) -> Box | None:
        (face,) = self._finder().locate([pixels])
        return None if face is None else box_around(face.points)

    def _heatmaps(self, crops: Sequence[Pixels]) -> list[Heatmaps]:
        """Half precision is over twice as quick, and good enough unless it might tip a close call."""
        if not self._has_bfloat16:
            return list(self._run(crops))
        with torch.autocast("cpu", torch.bfloat16):
            quick = self._run(crops)
        return [
            self._run([crop])[0] if has_close_call(maps) else maps
            for crop, maps in zip(crops, quick, strict=True)
        ]

    @torch.inference_mode()
    def _run(self, crops: Sequence[Pixels]) -> Heatmaps:
        """(faces, 68, 64, 64): the mean over each crop and its mirror image, which is the package's way."""
        plain = torch.from_numpy(np.stack(crops)).to(self._device)
        both = torch.cat([plain, plain.flip(2)]).permute(0, 3, 1, 2) / 255
        straight, mirrored = self._network(both)[-1].float().chunk(2)
        return ((straight + mirrored[:, list(MIRROR)].flip(3)) / 2).cpu().numpy()


def _crop(pixels: Pixels, box: Box) -> tuple[Pixels, tuple[Floats, Floats]]:
    """The package's crop, with the corner and the extent of the whole pixels that it was cut from."""
    check_box(box, pixels.shape[1], pixels.shape[0])
    x1, y1, x2, y2 = box
    centre = np.array([(x1 + x2) / 2, (y1 + y2) / 2 - (y2 - y1) * published.CENTER_Y_OFFSET])
    scale = (x2 - x1 + y2 - y1) / published.REFERENCE_SCALE
    size = float(published.CROP_RESOLUTION)
    first, last = (published.transform([at, at], centre, scale, size, True).numpy() for at in (1, size))
    return published.crop(pixels, centre, scale), (first.astype(float), (last - first).astype(float))


def peaks(heatmaps: Heatmaps) -> tuple[Floats, Floats]:
    """Each map's peak as shares (n, 2) of its width and height, and the peak's height (n,).

    A parabola through the logarithms of the highest cell and its two neighbours is exact for a Gaussian.
    """
    count, size, _ = heatmaps.shape
    maps = np.arange(count)
    rows, columns = np.divmod(heatmaps.reshape(count, -1).argmax(axis=1), size)
    shares = []
    for lines, at in ((heatmaps[maps, rows], columns), (heatmaps[maps, :, columns], rows)):
        logs = np.log(np.maximum(lines, 1e-6, dtype=float))
        before, top, after = (logs[maps, (at + step).clip(0, size - 1)] for step in (-1, 0, 1))
        shift = (after - before) / np.maximum(2 * (2 * top - before - after), 1e-12)
        shares.append((at + 0.5 + np.where((at > 0) & (at < size - 1), shift, 0)) / size)
    return np.stack(shares, axis=1), heatmaps[maps, rows, columns].astype(float)


def has_close_call(heatmaps: Heatmaps) -> bool:
    """Whether any map comes near its maximum somewhere other than beside it."""
    tops = heatmaps.max(axis=(1, 2), keepdims=True)
    near_top = heatmaps >= tops - CLOSE_CALL * np.abs(heatmaps).max(axis=(1, 2), keepdims=True)
    for lines in (near_top.any(axis=1), near_top.any(axis=2)):
        spans = lines.shape[1] - lines[:, ::-1].argmax(axis=1) - lines.argmax(axis=1)
        if spans.max() > 2:
            return True
    return False
