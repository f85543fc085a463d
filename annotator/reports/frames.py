"""What a recording's track says about its frames."""

from typing import TYPE_CHECKING

from annotator.models import Recording

if TYPE_CHECKING:
    from annotator.core.geometry import Floats
    from annotator.vision.engines.interface import Box
    from annotator.vision.track import Track


def _track(recording: Recording) -> "Track | None":
    from annotator.vision.track import read_track

    return None if recording.face_share is None else read_track(recording.files.track)


def tracked_box(recording: Recording, frame_index: int) -> "Box | None":
    track = _track(recording)
    return track.box(frame_index) if track else None


def tracked_face(recording: Recording, frame_index: int) -> "Floats | None":
    track = _track(recording)
    return track.face(frame_index) if track else None


def tracked_motion(recording: Recording, from_frame: int, to_frame: int) -> list[list[float]] | None:
    """How far each point moved between two frames; None if either lies in a gap."""
    track = _track(recording)
    if not track or track.box(from_frame) is None or track.box(to_frame) is None:
        return None
    return (track.points[to_frame] - track.points[from_frame]).astype(float).round(3).tolist()


def even_frames(recording: Recording, count: int) -> list[int]:
    """The middles of `count` equal stretches, counting only frames with a face if there are any."""
    import numpy as np

    candidates = np.arange(recording.frame_count)
    if 0 < (recording.face_share or 0) < 1 and (track := _track(recording)):
        candidates = np.flatnonzero(np.isfinite(track.points[:, 0, 0]))
    return sorted({int(candidates[(2 * step + 1) * len(candidates) // (2 * count)]) for step in range(count)})
