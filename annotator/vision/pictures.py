"""Turns a decoder's frame into the upright, square-pixel RGB picture that all coordinates refer to."""

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

from annotator.vision import limits
from annotator.vision.hdr import to_standard_range

UNTAGGED, BT601_MATRIX = 2, 6


def yuv_frame(pixels: cv2.typing.MatLike) -> av.VideoFrame:
    """RGB of even size as limited-range BT.601 for an encoder; OpenCV is ten times FFmpeg's speed at this."""
    planes = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420).astype(np.uint8, copy=False)
    return av.VideoFrame.from_numpy_buffer(planes, "yuv420p")


class PictureConverter:
    """Takes its size and orientation from the video's first frame. Use it from one thread at a time."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame) -> None:
        self._reformatter = VideoReformatter()
        self._pixel_aspect = stream.sample_aspect_ratio or 1
        self._size = (round(first.width * self._pixel_aspect), first.height)
        limits.check_size(*self._size, limits.MAX_VIDEO_PIXELS)
        # Players take untagged high-definition video for BT.709, and smaller video for BT.601.
        is_high_definition = max(self._size) >= 1280 or min(self._size) >= 720
        self._usual_matrix = Colorspace.ITU709 if is_high_definition else Colorspace.ITU601

        # The display matrix takes a stored (x, y) to (ax + cy, bx + dy).
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transpose = abs(b) > abs(a)
        flip_x, flip_y = (c < 0, b < 0) if self._transpose else (a < 0, d < 0)
        self._flip_code = {(True, False): 1, (False, True): 0, (True, True): -1}.get((flip_x, flip_y))
        self.width, self.height = self._size[::-1] if self._transpose else self._size

    def convert(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        width, height = self._size
        # A picture that changes shape midway is fitted between black bars, since stretching distorts a face.
        scale = min(width / (frame.width * self._pixel_aspect), height / frame.height)
        inner_width = min(width, max(2, round(frame.width * self._pixel_aspect * scale)))
        inner_height = min(height, max(2, round(frame.height * scale)))
        if width - inner_width <= 1 and height - inner_height <= 1:
            inner_width, inner_height = width, height
        pixels = to_standard_range(self._to_rgb(frame, inner_width, inner_height), frame.color_trc)
        if (inner_width, inner_height) != self._size:
            bars = [(gap // 2, gap - gap // 2) for gap in (height - inner_height, width - inner_width, 0)]
            pixels = np.pad(pixels, bars)
        if self._transpose:
            pixels = cv2.transpose(pixels)
        if self._flip_code is not None:
            pixels = cv2.flip(pixels, self._flip_code)
        return np.ascontiguousarray(pixels, np.uint8)

    def _to_rgb(self, frame: av.VideoFrame, width: int, height: int) -> cv2.typing.MatLike:
        return self._reformatter.reformat(
            frame,
            width,
            height,
            "rgb24",
            src_colorspace=self._usual_matrix if frame.colorspace == UNTAGGED else None,
            interpolation=Interpolation.BICUBIC,
            threads=1,
        ).to_ndarray()
