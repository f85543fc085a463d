"""Writes one synthetic clip."""

from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from annotator.vision.atomic import replacing
from annotator.vision.pictures import BT601_MATRIX, yuv_frame
from annotator.vision.synthetic.movements import Side, movement_fields
from annotator.vision.synthetic.portrait import Array, resting_face
from annotator.vision.synthetic.rendering import render
from annotator.vision.synthetic.tasks import SOUND_RATE, Performance, perform

# How far the head sways: x and y in face coordinates, and roll in radians.
SWAY = np.array([1.6, 1.1, 0.02])
NOISE_LEVELS = 5


@dataclass(frozen=True)
class DemoClip:
    points: Array
    """(frames, 68, 2) true landmarks in pixels: the portrait's model-labelled points, moved with it."""
    key_frames: list[tuple[int, int, str]]
    """(frame index, repetition from 1, "rest", "midpoint" or "peak")."""


def write_demo_clip(
    path: Path,
    *,
    task: str,
    weak_side: Side | None,
    weakness: float,
    seed: int,
    repetitions: int = 2,
    fps: int = 25,
    size: tuple[int, int] = (480, 480),
    amplitude: float = 1.0,
    performance: Performance | None = None,
) -> DemoClip:
    """Write an H.264 MP4 of even size. The speech tasks have sound.

    weakness, from 0 to 1, is the share of its movement that the participant's weak side loses; that side
    also sags at rest. With no weak side, both sides lose it. amplitude scales every movement.
    A given performance takes the place of the task's usual one.
    """
    random = np.random.default_rng(seed)
    performance = performance or perform(task, repetitions, fps, random)
    resting, moving = movement_fields(weak_side, weakness)
    heads = _head_motion(np.arange(len(performance.amounts)) / fps, random)
    width, height = size
    noise = random.integers(0, NOISE_LEVELS, (2 * height, width, 1), np.uint8).repeat(3, axis=2)
    points = []
    with replacing(path) as partial, av.open(str(partial.absolute()), "w", "mp4") as container:
        video = container.add_stream("libx264", fps, options={"preset": "ultrafast", "crf": "21", "g": "25"})
        video.width, video.height = size
        video.colorspace = BT601_MATRIX
        if performance.sound is not None:
            audio = container.add_stream("aac", SOUND_RATE, options={"aac_coder": "fast"}, layout="mono")
            sound = av.AudioFrame.from_ndarray(performance.sound[None], "fltp", "mono")
            sound.sample_rate, sound.pts = SOUND_RATE, 0
            container.mux([*audio.encode(sound), *audio.encode()])
        for amounts, head in zip(amplitude * performance.amounts, heads, strict=True):
            field = sum((float(a) * moving[k] for k, a in enumerate(amounts) if a), resting)
            picture, frame_points = render(resting_face(), field, head, size)
            picture = cv2.add(picture, noise[random.integers(height) :][:height])
            _mark_synthetic(picture)
            container.mux(video.encode(yuv_frame(picture)))
            points.append(frame_points)
        container.mux(video.encode())
    return DemoClip(np.stack(points), performance.key_frames)


def _head_motion(times_s: Array, random: np.random.Generator) -> Array:
    """(frames, 3): two slow waves on each axis."""
    rates_hz, phases = random.uniform(0.1, 0.5, (2, 3)), random.uniform(0, 1, (2, 3))
    return SWAY * np.sin(2 * np.pi * (times_s[:, None, None] * rates_hz + phases)).mean(axis=1)


def _mark_synthetic(picture: cv2.typing.MatLike) -> None:
    unit = min(picture.shape[:2]) / 480
    font, font_scale, pad = cv2.FONT_HERSHEY_SIMPLEX, 0.6 * unit, round(8 * unit)
    (width, height), _ = cv2.getTextSize("SYNTHETIC", font, font_scale, 1)
    picture[: height + 2 * pad, : width + 2 * pad] = 32
    cv2.putText(picture, "SYNTHETIC", (pad, pad + height), font, font_scale, (255, 255, 255), 1, cv2.LINE_AA)
