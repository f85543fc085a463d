"""From a container's timestamps to times that start at 0 and always rise."""

import heapq
from collections import deque
from collections.abc import Iterator

import av

MICROSECONDS = 1_000_000
# A longer step back is a clock that started again, as in two recordings joined end to end.
RESTART_S = 0.5
# H.264 and HEVC hold back at most this many pictures.
MAX_REORDERING = 16


class Clock:
    """Keeps every sound timestamp, and places the other frames so that none is lost.

    Times are whole microseconds, the resolution of a browser's media clock.
    """

    def __init__(self, origin_s: float, usual_step_s: float) -> None:
        self._origin_s = origin_s
        self._usual_step_s = usual_step_s
        self._last_s: float | None = None

    def time_s(self, stamp_s: float | None) -> float:
        if self._last_s is None:
            time_s = 0.0
        elif stamp_s is None:
            time_s = self._last_s + self._usual_step_s
        elif (time_s := stamp_s - self._origin_s) < self._last_s - RESTART_S:
            time_s = self._last_s + self._usual_step_s
            self._origin_s = stamp_s - time_s
        elif time_s < self._last_s + 1e-4:
            # Half a step, so that the frames after it are soon back on their own timestamps.
            time_s = self._last_s + self._usual_step_s / 2
        self._last_s = round(time_s, 6)
        return self._last_s


def with_sorted_stamps(frames: Iterator[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, int | None]]:
    """For AVI and ASF, which stamp packets in decoding order: B-frames come out with each other's stamps."""
    waiting: deque[av.VideoFrame] = deque()
    stamps: list[int] = []

    def oldest() -> tuple[av.VideoFrame, int | None]:
        frame = waiting.popleft()
        return frame, None if frame.pts is None else heapq.heappop(stamps)

    for frame in frames:
        waiting.append(frame)
        if frame.pts is not None:
            heapq.heappush(stamps, frame.pts)
        if len(waiting) > MAX_REORDERING:
            yield oldest()
    while waiting:
        yield oldest()
