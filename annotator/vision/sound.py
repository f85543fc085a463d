"""A video's sound on the clock of its frames."""

from collections.abc import Iterator
from fractions import Fraction

import av
import numpy as np
from av.container import InputContainer

from annotator.core.errors import BadInput
from annotator.vision.timestamps import RESTART_S

RATE = 48000
SILENCE_SAMPLES = 1024


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    """The first sound track that can be decoded."""
    usable = (s for s in container.streams.audio if s.codec_context and s.sample_rate and s.channels)
    return next(usable, None)


def aligned_sound(
    container: InputContainer, stream: av.AudioStream, origin_s: float, layout: str
) -> Iterator[av.AudioFrame]:
    """Unbroken sound whose first sample falls on origin_s, the timestamp of the first picture.

    Browsers play samples back to back whatever their timestamps say. So earlier sound is dropped, and a
    late start, a gap or an unreadable packet becomes silence.
    """
    graph, shape = None, None
    written, expected_s = 0, 0.0

    def stamped(frame: av.AudioFrame) -> av.AudioFrame:
        nonlocal written
        frame.pts, frame.time_base = written, Fraction(1, RATE)
        written += frame.samples
        return frame

    for frame in _readable_frames(container, stream):
        time_s = expected_s if frame.time is None else frame.time - origin_s
        if graph and time_s < expected_s - RESTART_S:
            origin_s -= expected_s - time_s
            time_s = expected_s
        if time_s > expected_s + 1:
            # A little at a time: the filter would make all the silence at once, and a gap may last hours.
            graph = None
            while written + SILENCE_SAMPLES < time_s * RATE:
                yield stamped(_silence(layout))
        expected_s = time_s + frame.samples / frame.sample_rate
        frame.time_base = Fraction(1, frame.sample_rate)
        frame.pts = round(time_s * frame.sample_rate)
        if graph is None or shape != (frame.format.name, frame.layout.name, frame.sample_rate):
            shape = (frame.format.name, frame.layout.name, frame.sample_rate)
            try:
                graph = _aligning_graph(frame, layout, written)
            except av.FFmpegError as error:
                raise BadInput(f"the sound ({frame.layout.name}) cannot be mixed down to {layout}") from error
        graph.push(frame)
        yield from map(stamped, _drain(graph))


def _silence(layout: str) -> av.AudioFrame:
    samples = np.zeros((av.AudioLayout(layout).nb_channels, SILENCE_SAMPLES), np.float32)
    frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
    frame.sample_rate = RATE
    return frame


def _readable_frames(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    for packet in container.demux(stream):
        try:
            yield from stream.decode(packet)
        except av.FFmpegError:
            continue


def _aligning_graph(frame: av.AudioFrame, layout: str, written: int) -> av.filter.Graph:
    graph = av.filter.Graph()
    first_pts = written * frame.sample_rate // RATE
    graph.link_nodes(
        graph.add_abuffer(
            sample_rate=frame.sample_rate, format=frame.format, layout=frame.layout, time_base=frame.time_base
        ),
        graph.add("aresample", f"{RATE}:async=1:min_hard_comp=0.02:first_pts={first_pts}"),
        graph.add("aformat", f"sample_fmts=fltp:channel_layouts={layout}"),
        graph.add("abuffersink"),
    ).configure()
    return graph


def _drain(graph: av.filter.Graph) -> Iterator[av.AudioFrame]:
    while True:
        try:
            frame = graph.pull()
        except av.BlockingIOError:
            return
        assert isinstance(frame, av.AudioFrame)
        yield frame
