"""A recording's repetitions, kinematics and checks, from its track."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np

from annotator.access.blinding import measurable
from annotator.core.geometry import Floats
from annotator.core.motion.analysis import Analysis, analyse
from annotator.core.motion.signals import SIGNAL_NAMES, SIGNAL_OF_TASK, Steadied, steadied
from annotator.core.motion.speech import LOUDNESS_PER_S
from annotator.core.motion.varied import varied_frames
from annotator.models import Job, Member, Motion, Recording
from annotator.models.brows import waveform_path
from annotator.reports.kinematics import described_summary
from annotator.vision.track import Track, read_track

CURVE_POINTS = 1500
VARIED_FRAMES, VARIED_AMONG = 6, 400
# A steadied face takes about 5 kB a frame while it is made.
FRAMES_AT_ONCE = 30_000
# The waveform's loudest peak is 255 unless even that is a hiss.
SILENT_BELOW = 100


class Proposed(NamedTuple):
    frame_index: int
    repetition: int | None = None
    phase: str = ""


class Findings(NamedTuple):
    fields: dict[str, Any]
    """Motion's."""
    key_frames: list[Proposed]


class MotionInfo(TypedDict):
    pending: bool
    failure: str
    signal: str
    curve: list[list[float | None]]
    repetitions: list[dict[str, int]]
    doubts: list[str]
    confirmed: bool
    checks: list[list[str]]
    kinematics: list[list[str]]
    mirrored: bool
    trim: list[int]


def has_protocol(recording: Recording) -> bool:
    """Whether its key frames come from repetitions, and not from the plan."""
    return bool(
        recording.task
        and recording.task.code in SIGNAL_OF_TASK
        and recording.face_share
        and not recording.is_photo
    )


def _steadied(track: Track, trim: tuple[int, int]) -> Steadied:
    pieces = []
    for start in range(0, len(track), FRAMES_AT_ONCE):
        frames = np.arange(start, min(start + FRAMES_AT_ONCE, len(track)))
        points = np.dstack([track.points[frames], track.depth[frames]])
        points[(frames < trim[0]) | (frames > trim[1])] = np.nan
        pieces.append([one.astype(np.float32) for one in steadied(points)])
    return Steadied(*map(np.concatenate, zip(*pieces, strict=True)))


def varied_key_frames(recording: Recording, count: int) -> list[int]:
    path = recording.files.track
    return _varied(path, path.stat().st_mtime_ns, recording.trim, count)


# The plan's preview asks for every recording's again at each keystroke.
@lru_cache(maxsize=4096)
def _varied(path: Path, _changed_at: int, trim: tuple[int, int], count: int) -> list[int]:
    track = read_track(path)
    frames = trim[0] + np.flatnonzero(track.confidence[trim[0] : trim[1] + 1])
    frames = frames[:: len(frames) // max(VARIED_AMONG, 4 * count) + 1]
    face = steadied(np.dstack([track.points[frames], track.depth[frames]]))
    return frames[varied_frames(face, np.asarray(track.sharpness[frames], np.float64), count)].tolist()


def _loudness(recording: Recording, times_s: Floats) -> Floats | None:
    path = waveform_path(recording)
    level = np.fromfile(path, np.uint8).astype(np.float64) if path.exists() else np.zeros(1)
    if level.max() < SILENT_BELOW:
        return None
    first_s, end_s = times_s[[recording.trim[0], recording.trim[1] + 1]]
    level[: int(LOUDNESS_PER_S * first_s)] = level[int(LOUDNESS_PER_S * end_s) + 1 :] = 0
    return level


def stored_analysis(analysis: Analysis) -> dict[str, Any]:
    frames = range(0, len(analysis.curve), len(analysis.curve) // CURVE_POINTS + 1)
    values = analysis.curve[frames].round(2).tolist()
    return {
        "signal": analysis.signal,
        "curve": [
            [frame, None if np.isnan(value) else value] for frame, value in zip(frames, values, strict=True)
        ],
        "repetitions": [
            {"start": one.start, "peak": one.peak, "end": one.end, "measured": measured}
            for one, measured in zip(analysis.repetitions, analysis.measured, strict=True)
        ],
        "summary": analysis.summary,
        "doubts": analysis.doubts,
    }


def findings_of(recording: Recording) -> Findings:
    from annotator.vision.checks import picture_checks, timing_checks

    task, times_s = recording.task, recording.files.times_s()
    fields: dict[str, Any] = {"signal": "", "curve": [], "repetitions": [], "summary": None, "doubts": []}
    loudness = _loudness(recording, times_s) if task and task.is_speech else None
    checks, proposed = timing_checks(times_s), []
    if task and task.is_speech and loudness is None and not recording.is_photo:
        checks["No sound"] = "A speech task was recorded without sound."
    if recording.face_share is not None:
        track = read_track(recording.files.track)
        face = _steadied(track, recording.trim)
        checks = picture_checks(track, face) | checks
        if task and has_protocol(recording):
            analysis = analyse(
                face.points.astype(np.float64),
                times_s[:-1],
                task.code,
                task.repetitions,
                loudness=loudness,
                mirrored=recording.mirrored,
            )
            fields = stored_analysis(analysis)
            if "Second face" in checks and not recording.followed:
                fields["doubts"].append(checks["Second face"])
            with_frames = [one for one in analysis.repetitions if one.key_frames]
            proposed = [
                Proposed(frame, number, phase)
                for number, one in enumerate(with_frames, 1)
                for phase, frame in one.key_frames.items()
                if track.confidence[frame]
            ]
        if not proposed:
            proposed = [*map(Proposed, varied_key_frames(recording, VARIED_FRAMES))]
    return Findings(fields | {"checks": list(checks.items())}, proposed)


def describe_motion(admin: Member, recording: Recording) -> MotionInfo:
    # The jobs come first, so that one which ends in between is asked about again.
    jobs = list(recording.jobs.filter(kind__in=[Job.Kind.TRACK, Job.Kind.MOTION]))
    motion = Motion.objects.filter(recording=recording).first() or Motion()
    summary = motion.summary if measurable(admin).filter(pk=recording.pk).exists() else None
    return {
        "pending": any(job.state in Job.UNDER_WAY for job in jobs),
        "failure": jobs[-1].message if jobs else "",
        "signal": SIGNAL_NAMES.get(motion.signal, ""),
        "curve": motion.curve,
        "repetitions": [{edge: one[edge] for edge in ("start", "peak", "end")} for one in motion.repetitions],
        "doubts": motion.doubts,
        "confirmed": motion.confirmed,
        "checks": motion.checks,
        "kinematics": described_summary(summary, recording.eye_distance_mm) if summary else [],
        "mirrored": recording.mirrored,
        "trim": list(recording.trim),
    }
