"""A depth camera's colour pictures as a lossless video, which is then read like any other."""

import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.vision import limits
from annotator.vision.atomic import replacing
from annotator.vision.timestamps import MICROSECONDS

LOSSLESS = {"preset": "ultrafast", "qp": "0", "g": "15", "bf": "0"}
AddPicture = Callable[[NDArray[np.uint8], float], None]


@contextmanager
def write_colour(
    path: Path, size: tuple[int, int], fps: float, sound: Path | None = None
) -> Iterator[AddPicture]:
    """Times count from the first picture, as does the sound, which is a 16-bit mono WAV file."""
    limits.check_size(*size, limits.MAX_VIDEO_PIXELS)
    options, tick = {"video_track_timescale": str(MICROSECONDS)}, Fraction(1, MICROSECONDS)
    with replacing(path) as partial, av.open(str(partial.absolute()), "w", "mov", options) as output:
        rate = Fraction(fps).limit_denominator(1001)
        video = output.add_stream("libx264rgb", rate, options=LOSSLESS, time_base=tick)
        assert isinstance(video, av.VideoStream)
        video.width, video.height, video.pix_fmt = *size, "rgb24"
        if sound:
            _copy_sound(sound, output)
        count, latest = 0, -1

        def add(pixels: NDArray[np.uint8], time_s: float) -> None:
            nonlocal count, latest
            count += 1
            limits.check_length(time_s, count)
            if pixels.shape[1::-1] != size:
                raise BadInput(f"colour picture {count} has another size than the first")
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            latest = max(round(time_s * MICROSECONDS), latest + 1)
            frame.pts, frame.time_base = latest, tick
            output.mux(video.encode(frame))

        yield add
        output.mux(video.encode())


def _copy_sound(path: Path, output: "av.container.OutputContainer") -> None:
    try:
        with wave.open(str(path)) as file:
            if (file.getnchannels(), file.getsampwidth()) != (1, 2):
                raise wave.Error
            audio = output.add_stream("pcm_s16le", file.getframerate(), layout="mono")
            while block := file.readframes(file.getframerate()):
                frame = av.AudioFrame.from_ndarray(np.frombuffer(block, "<i2")[None], "s16", "mono")
                frame.sample_rate = file.getframerate()
                output.mux(audio.encode(frame))
    except (wave.Error, EOFError):
        raise BadInput("its sound is not a 16-bit mono WAV file") from None
