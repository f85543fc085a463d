"""One take from a RealSense camera and a microphone, as a zip that ingest reads."""

import threading
import wave
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import av

from annotator.core.errors import BadInput
from annotator.vision.depth.realsense import PIXEL_FORMATS, library
from annotator.vision.depth.sources import SOUND

SOUND_RATE = 48000
# NeuroFace's size and rate, or the nearest that the camera has.
WANTED_WIDTH, WANTED_HEIGHT, WANTED_FPS = 640, 480, 60
FIRST_PICTURE_WAIT_S = 5


def attached_camera() -> Any:
    if not len(cameras := library().context().query_devices()):
        raise BadInput("No RealSense camera is attached.")
    return cameras[0]


def _best_stream(device: Any, kind: Any, formats: set[str]) -> tuple[Any, Any]:
    def distance(profile: Any) -> tuple[int, int]:
        video = profile.as_video_stream_profile()
        return abs(video.width() * video.height() - WANTED_WIDTH * WANTED_HEIGHT), abs(
            video.fps() - WANTED_FPS
        )

    offered = [
        (sensor, profile)
        for sensor in device.query_sensors()
        for profile in sensor.get_stream_profiles()
        if profile.stream_type() == kind and profile.format().name in formats
    ]
    if not offered:
        raise BadInput(f"The camera has no {kind.name} stream.")
    return min(offered, key=lambda one: distance(one[1]))


def open_microphone(name: str) -> "av.container.InputContainer":
    """`name` is an FFmpeg input and its device, such as alsa:default."""
    kind, _, device = name.partition(":")
    try:
        return av.open(device, format=kind)
    except (av.FFmpegError, ValueError):
        raise BadInput(
            f"The microphone {name} cannot be opened. Name another, or give --microphone none."
        ) from None


@contextmanager
def _listening(microphone: str, path: Path, begun: threading.Event) -> Iterator[None]:
    """Keeps the sound from the moment when `begun` is set."""
    over, failures = threading.Event(), list[Exception]()

    def listen() -> None:
        resampler = av.AudioResampler("s16", "mono", SOUND_RATE)
        try:
            for frame in source.decode(audio=0):
                for block in resampler.resample(frame) if begun.is_set() else ():
                    file.writeframes(block.to_ndarray().tobytes())
                if over.is_set():
                    return
        except (av.FFmpegError, OSError) as error:
            failures.append(error)

    with open_microphone(microphone) as source, wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        thread = threading.Thread(target=listen, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
    if failures:
        raise BadInput(f"The microphone failed: {failures[0]}")


def _film(camera: Any, path: Path, begun: threading.Event, until: Callable[[], object]) -> None:
    rs = library()
    recorder = rs.recorder(str(path), camera)
    colour = _best_stream(recorder, rs.stream.color, set(PIXEL_FORMATS))
    with ExitStack() as running:
        for sensor, profile in (_best_stream(recorder, rs.stream.depth, {"z16"}), colour):
            sensor.open(profile)
            running.callback(sensor.close)
            sensor.start(
                lambda frame: begun.set() if frame.profile.stream_type() == rs.stream.color else None
            )
            running.callback(sensor.stop)
        if not begun.wait(FIRST_PICTURE_WAIT_S):
            raise BadInput("The camera sends no pictures.")
        until()


def capture(camera: Any, microphone: str | None, folder: Path, until: Callable[[], object]) -> Path:
    """Records into an empty folder until `until` returns."""
    film, sound, begun = folder / "recording.db3", folder / SOUND, threading.Event()
    try:
        with ExitStack() as stack:
            if microphone:
                stack.enter_context(_listening(microphone, sound, begun))
            _film(camera, film, begun, until)
    except RuntimeError as error:
        raise BadInput(f"The camera failed: {error}") from error
    if not microphone:
        return film
    with zipfile.ZipFile(folder / "take.zip", "w") as archive:
        for part in (film, sound):
            archive.write(part, part.name)
            part.unlink()
    return folder / "take.zip"
