"""Which frame of a video a picture shows, where a data set does not say whether it counts from 0 or 1."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.vision.decoding import open_media
from annotator.vision.engines.interface import Pixels
from annotator.vision.photos import read_photo

# Gives the wanted frames in ascending order, leaving out those that the video does not have.
FrameReader = Callable[[Sequence[int]], Iterator[tuple[int, Pixels]]]
Match = Literal["from 0", "from 1", "unclear", "neither"]

# A frame on either side of the two candidates shows when the picture is neither.
OFFSETS = (-2, -1, 0, 1)
VERDICTS: dict[int, Match] = {0: "from 0", -1: "from 1"}
# Averaging takes out most of JPEG's noise and little of a movement.
SHRINK = 4
# In squared grey levels.
ROUNDING_ERROR, OTHER_SCENE_ERROR = 0.05, 100.0
CLEAR_RATIO = 1.5


def _small(pixels: Pixels) -> NDArray[np.float64]:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    small = cv2.resize(grey, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)
    return small.ravel().astype(np.float64) - small.mean()


def _error(picture: NDArray[np.float64], frame: NDArray[np.float64]) -> float:
    """Decoders differ in brightness and contrast, so those are fitted first."""
    gain = max(0.0, float(np.mean(picture * frame)) / max(float(np.mean(frame * frame)), 1e-9))
    return float(np.mean((picture - gain * frame) ** 2)) + ROUNDING_ERROR


def _match(path: Path, near: Mapping[int, Pixels]) -> Match:
    """`near` holds frames by their offset from the picture's number."""
    try:
        photo = read_photo(path)
    except BadInput:
        photo = None
    if photo is None or not near:
        return "unclear"
    if any(frame.shape != photo[0].shape for frame in near.values()):
        return "neither"
    picture = _small(photo[0])
    errors = {offset: _error(picture, _small(frame)) for offset, frame in near.items()}
    least = min(errors.values())
    as_good = [offset for offset, error in errors.items() if error < CLEAR_RATIO * least]
    verdicts = [VERDICTS[offset] for offset in as_good if offset in VERDICTS]
    if least > OTHER_SCENE_ERROR or not verdicts:
        return "neither"
    return verdicts[0] if len(as_good) == 1 else "unclear"


def match_frames(pictures: Mapping[int, Path], read: FrameReader) -> Match:
    """What the first picture that tells says. `pictures` are by the number that the data set gives them."""
    frames = read(sorted({n + offset for n in pictures for offset in OFFSETS if n + offset >= 0}))
    held: dict[int, Pixels] = {}
    for number, path in sorted(pictures.items()):
        held = {index: pixels for index, pixels in held.items() if index >= number + OFFSETS[0]}
        while number + OFFSETS[-1] not in held and (frame := next(frames, None)):
            held[frame[0]] = frame[1]
        found = _match(path, {index - number: pixels for index, pixels in held.items()})
        if found != "unclear":
            return found
    return "unclear"


def frames_of_file(path: Path, wanted: Sequence[int]) -> Iterator[tuple[int, Pixels]]:
    """For a video that has no index yet, and so is counted from its start."""
    with open_media(path, checked=True) as media:
        for frame in media.frames():
            if frame.index in wanted:
                yield frame.index, frame.pixels
