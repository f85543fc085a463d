"""Following the main person through a recording."""

from annotator.vision.engines.finding import KEPT_LOGIT, FaceFinder
from annotator.vision.engines.interface import Pixels
from annotator.vision.engines.networks import Mesh


class Follower:
    def __init__(self, finder: FaceFinder) -> None:
        self._finder = finder
        self._last: Mesh | None = None
        self._frame_index = -1
        self._seen = False

    def see(self, pixels: Pixels, time_s: float) -> list[tuple[int, int, Mesh]]:
        self._frame_index += 1
        mesh = self._last and self._finder.settle(pixels, self._last.window)
        if mesh is None or mesh.logit < KEPT_LOGIT:
            mesh = next(iter(self._finder.faces(pixels)), None)
        self._last = mesh
        self._seen |= mesh is not None
        return [(0, self._frame_index, mesh)] if mesh else []

    def main_person(self) -> int | None:
        return 0 if self._seen else None
