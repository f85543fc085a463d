"""The largest media that are accepted; all are far above a clinical recording."""

from annotator.core.errors import BadInput

MAX_VIDEO_PIXELS = 8192 * 4320
MAX_PHOTO_PIXELS = 80_000_000
MAX_DURATION_S = 6 * 3600
MAX_FRAMES = 2_000_000
MIN_SIDE_PX = 16


def check_size(width: int, height: int, max_pixels: int) -> None:
    if width * height > max_pixels:
        raise BadInput(f"the picture is {width}×{height}; the limit is {max_pixels / 1e6:.0f} megapixels")
    if min(width, height) < MIN_SIDE_PX:
        raise BadInput(f"the picture is {width}×{height}; each side needs at least {MIN_SIDE_PX} pixels")


def check_length(duration_s: float, frame_count: int) -> None:
    if duration_s > MAX_DURATION_S:
        raise BadInput(f"the video is longer than the limit of {MAX_DURATION_S / 3600:g} hours")
    if frame_count > MAX_FRAMES:
        raise BadInput(f"the video has more than the limit of {MAX_FRAMES:,} frames")
