"""A video's sound on the clock of its frames."""

from collections.abc import Iterator
from fractions import Fraction

import av
from av.container import InputContainer

from annotator.vision.timestamps import RESTART_S

RATE = 48000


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
    for frame in _readable_frames(container, stream):
        time_s = expected_s if frame.pts is None else frame.time - origin_s
        if graph and time_s < expected_s - RESTART_S:
            origin_s -= expected_s - time_s
            time_s = expected_s
        expected_s = time_s + frame.samples / frame.sample_rate
        frame.time_base = Fraction(1, frame.sample_rate)
        frame.pts = round(time_s * frame.sample_rate)
        if graph is None or shape != (frame.format.name, frame.layout.name, frame.sample_rate):
            shape = (frame.format.name, frame.layout.name, frame.sample_rate)
            graph = _aligning_graph(frame, layout, written)
        graph.push(frame)
        for aligned in _drain(graph):
            aligned.pts, aligned.time_base = written, Fraction(1, RATE)
            written += aligned.samples
            yield aligned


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
