"""A recording's pictures as they are sent. The decoders are large, and are imported on first use."""

from io import BytesIO
from pathlib import Path

from annotator.models import Recording
from annotator.reports.frames import tracked_box


def still_path(recording: Recording, frame_index: int) -> Path:
    path = recording.files.still(frame_index)
    if not path.exists():
        from annotator.vision.stills import ensure_stills

        ensure_stills(recording.files, [frame_index])
    return path


def frame_jpeg(recording: Recording, frame_index: int, longest_side_px: int | None) -> bytes:
    """For looking at, and not for measuring."""
    from PIL import Image

    from annotator.vision.stills import read_frames

    [(_, pixels)] = read_frames(recording.files, [frame_index])
    picture = Image.fromarray(pixels)
    if longest_side_px:
        picture.thumbnail((longest_side_px, longest_side_px))
    encoded = BytesIO()
    picture.save(encoded, "JPEG", quality=90)
    return encoded.getvalue()


def depth_png(recording: Recording, frame_index: int) -> bytes:
    """In colours, and pixel for pixel under the frame. All black if the camera dropped that depth picture."""
    import cv2
    import numpy as np

    from annotator.vision.depth.rig import shaded
    from annotator.vision.depth.store import DepthStore
    from annotator.vision.mean_shape import default_box

    store = DepthStore(recording.files.depth)
    surface = store.surface(frame_index)
    depth = surface.aligned() if surface else np.zeros((recording.height, recording.width), np.uint16)
    box = tracked_box(recording, frame_index) or default_box(recording.width, recording.height)
    return cv2.imencode(".png", shaded(depth, box, store.rig.unit_mm))[1].tobytes()
