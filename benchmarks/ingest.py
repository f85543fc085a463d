"""Ingest and stills on a real face.

The input is 15 s of a 640×480 webcam recording, played forwards and then backwards at 50 frames/s, as H.264
(preset medium, a key frame every 250) with AAC sound. The 30-minute video is those 30 s remuxed 60 times.
Each ingest runs in a new process with the mesh tracker and makes index, proxy, thumbnail and track. Its
wall time includes loading the tracker but not importing Python's modules; memory is the process's peak
resident size. A still's time runs from opening the original to the finished PNG, at seeded random frames;
OpenCV does the same by setting CAP_PROP_POS_FRAMES. The proxy's PSNR is over all of its frames in RGB.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import av
import cv2
import numpy as np

from annotator.vision.decoding import open_media
from annotator.vision.ingest import ingest
from annotator.vision.pictures import yuv_frame
from annotator.vision.recording_files import RecordingFiles
from annotator.vision.stills import ensure_stills
from annotator.vision.track import read_track
from annotator.vision.tracking import track_into
from benchmarks.figure import SHARED, Figure, Peer
from benchmarks.memory import resident_mb
from tests.support.engines import mesh_folder, using_models

SOURCE = SHARED / "data" / "videos" / "2015-10-15-15-14.avi"
FPS, SHORT_S, LONG_S = 50, 30, 1800
SOUND_RATE = 48000


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, using_models(mesh_folder()):
        short, long = RecordingFiles(Path(folder, "short")), RecordingFiles(Path(folder, "long"))
        write_short(short)
        seconds, short_mb = in_new_process(short)
        yield Figure("Whole ingest, 640×480 at 50 fps, 30 s", SHORT_S / seconds, "× real time", at_least=4)
        yield Figure("Proxy against the original, PSNR", proxy_psnr(short), "dB", at_least=35)
        yield from still_figures(short)

        write_long(short, long)
        seconds, long_mb = in_new_process(long)
        yield Figure("Whole ingest, 640×480 at 50 fps, 30 min", LONG_S / seconds, "× real time", at_least=4)
        yield Figure("Peak memory of ingest, 30 s", short_mb, "MB")
        yield Figure("Peak memory of ingest, 30 min", long_mb, "MB")
        yield Figure("Peak memory of ingest, 30 min over 30 s", long_mb / short_mb, "×", at_most=1.25)
        times_ms = still_times_ms(LONG_S, lambda index: ensure_stills(long, [index]))
        yield Figure("Random still from 30 min, median", float(np.median(times_ms)), "ms", at_most=150)


def write_short(files: RecordingFiles) -> None:
    with open_media(SOURCE) as media:
        pictures = [yuv_frame(frame.pixels) for frame in islice(media.frames(), SHORT_S * FPS // 2)]
    files.folder.mkdir()
    with av.open(str(files.original), "w", "mp4") as container:
        video = container.add_stream("libx264", FPS, width=640, height=480)
        audio = container.add_stream("aac", SOUND_RATE, layout="mono")
        hiss = np.random.default_rng(0).normal(0, 0.05, (1, SOUND_RATE // FPS)).astype(np.float32)
        for index, picture in enumerate(pictures + pictures[::-1]):
            sound = av.AudioFrame.from_ndarray(hiss, "fltp", "mono")
            picture.pts, sound.pts, sound.sample_rate = index, index * sound.samples, SOUND_RATE
            container.mux([*video.encode(picture), *audio.encode(sound)])
        container.mux([*video.encode(), *audio.encode()])


def write_long(short: RecordingFiles, long: RecordingFiles) -> None:
    long.folder.mkdir()
    with av.open(str(short.original)) as template, av.open(str(long.original), "w", "mp4") as container:
        copies = [container.add_stream_from_template(stream) for stream in template.streams]
        for start_s in range(0, LONG_S, SHORT_S):
            with av.open(str(short.original)) as source:
                for packet in source.demux():
                    if packet.pts is not None and packet.dts is not None and packet.pts >= 0:
                        shift = round(start_s / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = copies[packet.stream.index]
                        container.mux(packet)


def in_new_process(files: RecordingFiles) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(timed_ingest, files).result()


def timed_ingest(files: RecordingFiles) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    with track_into(files.track) as tracker:
        ingest(files, on_frame=lambda frame: tracker.add(frame.pixels, frame.time_s))
    seconds = time.perf_counter() - start
    # getrusage would count the parent's peak too.
    peak_mb = resident_mb("self", "VmHWM")
    if read_track(files.track).face_share < 0.9:
        raise RuntimeError("the tracker lost the face, so the time means nothing")
    return seconds, peak_mb


def proxy_psnr(files: RecordingFiles) -> float:
    with open_media(files.original) as original, open_media(files.proxy) as proxy:
        pairs = zip(original.frames(), proxy.frames(), strict=True)
        return float(np.mean([cv2.PSNR(first.pixels, second.pixels) for first, second in pairs]))


def still_figures(files: RecordingFiles) -> Iterator[Figure]:
    def with_opencv(index: int) -> None:
        capture = cv2.VideoCapture(str(files.original))
        capture.set(cv2.CAP_PROP_POS_FRAMES, index)
        cv2.imwrite(str(files.folder / "opencv.png"), capture.read()[1])
        capture.release()

    times_ms = still_times_ms(SHORT_S, lambda index: ensure_stills(files, [index]))
    opencv = Peer("OpenCV", float(np.median(still_times_ms(SHORT_S, with_opencv))))
    yield Figure("Random still from 30 s, median", float(np.median(times_ms)), "ms", at_most=100, peer=opencv)
    yield Figure("Random still from 30 s, slowest of 40", max(times_ms), "ms")


def still_times_ms(length_s: int, write: Callable[[int], None]) -> list[float]:
    times_ms = []
    for index in np.random.default_rng(0).choice(length_s * FPS, 40, replace=False).tolist():
        start = time.perf_counter()
        write(index)
        times_ms.append(1000 * (time.perf_counter() - start))
    return times_ms
