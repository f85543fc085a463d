"""What the engines that need a box have in common."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

from annotator.vision.engines.interface import Box, Engine, Face, Pixels, box_around, check_box


class BoxedEngine(Engine):
    def __init__(self, finder: Callable[[], Engine]) -> None:
        """`finder` loads the engine that finds faces, and is only called for a frame without a box."""
        self._finder = finder

    def locate(
        self, frames: Sequence[Pixels], boxes: Sequence[Box | None] | None = None
    ) -> list[Face | None]:
        given = [None] * len(frames) if boxes is None else boxes
        found = [self._box(pixels, box) for pixels, box in zip(frames, given, strict=True)]
        faces = iter(self.in_boxes([(pixels, box) for pixels, box in zip(frames, found, strict=True) if box]))
        return [next(faces) if box else None for box in found]

    @abstractmethod
    def in_boxes(self, boxed: Sequence[tuple[Pixels, Box]]) -> list[Face]: ...

    def _box(self, pixels: Pixels, given: Box | None) -> Box | None:
        if given is None:
            (face,) = self._finder().locate([pixels])
            return None if face is None else box_around(face.points)
        check_box(given, pixels.shape[1], pixels.shape[0])
        return given
