"""The copy that browsers play: the same frames at the same times, with sound and no metadata."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

from annotator.vision import sound
from annotator.vision.containers import open_container
from annotator.vision.decoding import Frame, Media
from annotator.vision.pictures import BT601_MATRIX, yuv_frame
from annotator.vision.timestamps import MICROSECONDS

MAX_LONG_SIDE_PX, MAX_SHORT_SIDE_PX = 1920, 1080
KEY_FRAME_EVERY = 15
TICK = Fraction(1, MICROSECONDS)
X264_OPTIONS = {
    # At this quality, slower presets give smaller files but no better picture.
    "preset": "ultrafast",
    "crf": "20",
    "deblock": "0,0",
    # Without B-frames, packets leave in presentation order and the file needs no edit list to start at 0.
    "bf": "0",
    "g": str(KEY_FRAME_EVERY),
}


def proxy_size(width: int, height: int) -> tuple[int, int]:
    """Even, as 4:2:0 demands. The proxy always shows the whole picture, edge to edge."""
    scale = min(1, MAX_LONG_SIDE_PX / max(width, height), MAX_SHORT_SIDE_PX / min(width, height))
    return max(2, 2 * round(width * scale / 2)), max(2, 2 * round(height * scale / 2))


class ProxyWriter:
    def __init__(self, output: OutputContainer, media: Media) -> None:
        self._output = output
        self._media = media
        rate = Fraction(1 / media.usual_step_s).limit_denominator(1001)
        self._video = output.add_stream("libx264", rate, options=X264_OPTIONS, time_base=TICK)
        self._video.width, self._video.height = proxy_size(media.width, media.height)
        self._video.pix_fmt = "yuv420p"
        self._video.thread_type = "FRAME"
        self._video.colorspace = BT601_MATRIX
        self._video.color_range = ColorRange.MPEG
        self._video.color_primaries = ColorPrimaries.BT709
        # Tagged as sRGB, the video looks like the stills in every browser.
        self._video.color_trc = ColorTrc.IEC61966_2_1
        self._held: av.Packet[av.VideoStream] | None = None
        self._audio: av.AudioStream | None = None
        self._samples: Iterator[av.AudioFrame] = iter(())
        self._next_samples: av.AudioFrame | None = None

    def add_sound(self, samples: Iterator[av.AudioFrame], layout: str) -> None:
        self._samples = samples
        self._next_samples = next(samples, None)
        if self._next_samples:
            self._audio = self._output.add_stream(
                "aac", sound.RATE, options={"aac_coder": "fast"}, layout=layout, bit_rate=128_000
            )

    def add(self, frame: Frame) -> None:
        pixels: cv2.typing.MatLike = frame.pixels
        if (size := (self._video.width, self._video.height)) != pixels.shape[1::-1]:
            is_shrunk = size[0] < 0.9 * pixels.shape[1]
            pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if is_shrunk else cv2.INTER_CUBIC)
        picture = yuv_frame(pixels)
        picture.pts, picture.time_base = round(frame.time_s * MICROSECONDS), TICK
        self._mux_pictures(self._video.encode(picture))
        self._encode_sound(until_s=frame.time_s)

    def finish(self) -> None:
        self._mux_pictures(self._video.encode())
        self._release_held(end=round(self._media.end_s * MICROSECONDS))
        self._encode_sound(until_s=self._media.end_s)
        if self._audio:
            self._output.mux(self._audio.encode())

    def _mux_pictures(self, packets: "list[av.Packet[av.VideoStream]]") -> None:
        # A frame lasts until the next one starts, so each packet waits for its successor.
        for packet in packets:
            self._release_held(end=packet.pts or 0)
            self._held = packet

    def _release_held(self, end: int) -> None:
        if self._held is not None:
            self._held.duration = end - (self._held.pts or 0)
            self._output.mux(self._held)

    def _encode_sound(self, until_s: float) -> None:
        while self._audio and self._next_samples and (self._next_samples.time or 0) < until_s:
            self._output.mux(self._audio.encode(self._next_samples))
            self._next_samples = next(self._samples, None)


@contextmanager
def write_proxy(path: Path, media: Media, original: Path) -> Iterator[ProxyWriter]:
    """Add each of the media's frames to the writer; the sound is read from the original alongside."""
    options = {
        "movflags": "+faststart",
        "fflags": "+bitexact",
        "video_track_timescale": str(MICROSECONDS),
        "movie_timescale": str(sound.RATE),
    }
    with ExitStack() as stack:
        output = stack.enter_context(av.open(str(path.absolute()), "w", "mp4", container_options=options))
        writer = ProxyWriter(output, media)
        if media.has_sound:
            source = stack.enter_context(open_container(original))
            if stream := sound.sound_stream(source):
                layout = "mono" if stream.channels == 1 else "stereo"
                writer.add_sound(sound.aligned_sound(source, stream, media.first_timestamp_s, layout), layout)
        yield writer
        writer.finish()
