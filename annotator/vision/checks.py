"""What in a recording would spoil the work on it."""

import numpy as np

from annotator.core.geometry import Floats
from annotator.core.motion.signals import Steadied
from annotator.vision.track import Track

LEAST_FACE_SHARE = 0.95
LEAST_EYE_DISTANCE_PX = 35
MOST_TURN_DEG = 25
DARKEST, BRIGHTEST = 45, 225
LEAST_SHARPNESS = 0.28
DROPPED_FROM_STEPS = 1.75
MOST_DROPPED_SHARE = 0.01


def picture_checks(track: Track, face: Steadied) -> dict[str, str]:
    """Each finding's short name, with what it means."""
    if not track.face_share:
        return {"No face": "No face was found in any frame."}
    light, sharpness = (float(np.nanmedian(values)) for values in (track.light, track.sharpness))
    size, turn = (float(np.nanmedian(values)) for values in (face.eye_distance_px, face.turn_deg))
    checks = {
        "Face lost": (
            track.face_share < LEAST_FACE_SHARE,
            f"The face is seen in {track.face_share:.0%} of it.",
        ),
        "Second face": (
            track.company.sum() >= min(2, len(track)),
            "Someone else is in the picture. Check that the right person is followed.",
        ),
        "Small face": (size < LEAST_EYE_DISTANCE_PX, f"The eyes are only {size:.0f} pixels apart."),
        "Turned": (turn > MOST_TURN_DEG, f"The head is turned by about {turn:.0f}°, which fakes asymmetry."),
        "Poor light": (
            light < DARKEST or light > BRIGHTEST,
            f"The face is too {'dark' if light < 128 else 'bright'}.",
        ),
        "Blurred": (sharpness < LEAST_SHARPNESS, "The face is out of focus or smeared."),
    }
    return {name: text for name, (applies, text) in checks.items() if applies}


def timing_checks(times_s: Floats) -> dict[str, str]:
    steps = np.diff(times_s[:-1])
    steps = steps / np.median(steps) if len(steps) else steps
    dropped = int((np.rint(steps[steps > DROPPED_FROM_STEPS]) - 1).sum())
    is_many = dropped > MOST_DROPPED_SHARE * len(steps)
    return {"Dropped frames": f"About {dropped} frames are missing between others."} if is_many else {}
