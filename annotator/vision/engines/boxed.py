"""What the engines that need a box have in common."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

from annotator.vision.engines.interface import Box, Engine, Face, Pixels, check_box
from annotator.vision.engines.upright import locate_near


class BoxedEngine(Engine):
    def __init__(self, finder: Callable[[], Engine]) -> None:
        """`finder` loads the engine that finds faces, and is only called for a frame without a box."""
        self._finder = finder

    def locate(
        self, frames: Sequence[Pixels], boxes: Sequence[Box | None] | None = None
    ) -> list[Face | None]:
        given = [None] * len(frames) if boxes is None else boxes
        boxed = [(pixels, box) for pixels, box in zip(frames, given, strict=True) if box]
        for pixels, box in boxed:
            check_box(box, pixels.shape[1], pixels.shape[0])
        faces = iter(self.in_boxes(boxed))
        unboxed = iter(self._main_faces([one for one, box in zip(frames, given, strict=True) if not box]))
        return [next(faces if box else unboxed) for box in given]

    @abstractmethod
    def in_boxes(self, boxed: Sequence[tuple[Pixels, Box]]) -> list[Face]: ...

    def _main_faces(self, frames: Sequence[Pixels]) -> list[Face | None]:
        if not frames:
            return []
        found = self._finder().locate(frames)
        return locate_near(self, frames, [None if face is None else face.points for face in found])
