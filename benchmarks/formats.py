"""Writing and reading each annotation format, without the database."""

import shutil
import tempfile
import time
import tracemalloc
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator.core.neuroface import GROUPS, SCALE, TASKS
from annotator.formats.records import DataSet, FaceRecord, RatingRecord
from annotator.formats.registry import FORMATS, read_annotations
from annotator.formats.sinks import ZipSink
from annotator.vision.mean_shape import mean_shape_in
from benchmarks.figure import Figure

FACES = 3306
FACES_PER_RECORDING = 13


def _filing(number: int) -> dict[str, str]:
    person, task = divmod(number, len(TASKS))
    who = {"participant": f"P{person:03}", "group": GROUPS[person % len(GROUPS)]}
    return who | {"recording": f"R{number:04}", "visit": "02", "task": TASKS[task].code}


@dataclass
class Faces:
    """Made anew on each pass, as an export streams them."""

    count: int

    def __iter__(self) -> Iterator[FaceRecord]:
        shapes = mean_shape_in((200, 100, 440, 380)) + np.random.default_rng(0).normal(0, 3, (100, 68, 2))
        for number in range(self.count):
            recording, frame = divmod(number, FACES_PER_RECORDING)
            facts = _filing(recording) | {"frame_index": 10 * frame, "time_s": frame / 5}
            yield FaceRecord(points=shapes[number % 100].round(3), width=640, height=480, **facts)  # type: ignore[arg-type]


def data_set(count: int) -> DataSet:
    scores = {aspect.key: 2 for aspect in SCALE.aspects}
    ratings = [
        RatingRecord(rater=rater, scores=scores, **_filing(number))  # type: ignore[arg-type]
        for number in range(count // FACES_PER_RECORDING)
        for rater in ("M1", "M2")
    ]
    return DataSet(Faces(count), ratings)


def cpu_s(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_mb(work: Callable[[], object]) -> float:
    """Of Python's and NumPy's own memory, so without what the XML parser holds."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def write_and_read(key: str, count: int, cost: Callable[[Callable[[], None]], float]) -> tuple[float, float]:
    """The cost of writing a zip, and of recognising and reading it once unpacked."""
    dataset = data_set(count)
    with tempfile.TemporaryDirectory() as scratch:
        target, folder = Path(scratch, "export.zip"), Path(scratch, "export")

        def write() -> None:
            with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                FORMATS[key].write(dataset, ZipSink(archive))

        def read() -> None:
            assert sum(isinstance(record, FaceRecord) for record in read_annotations(folder)) == count

        writing = cost(write)
        shutil.unpack_archive(target, folder)
        return writing, cost(read)


def measure() -> Iterator[Figure]:
    for key, own in FORMATS.items():
        write_and_read(key, FACES_PER_RECORDING, cpu_s)  # Loads the libraries.
        writing, reading = write_and_read(key, FACES, cpu_s)
        yield Figure(f"{own.title}: write {FACES} faces into a zip", writing, "s of CPU", at_most=1)
        yield Figure(f"{own.title}: recognise and read them", reading, "s of CPU", at_most=3)
    for key in ("csv", "neuroface"):
        for count in (FACES, 10 * FACES):
            peak = max(write_and_read(key, count, peak_mb))
            yield Figure(f"{FORMATS[key].title}: peak memory to write or read {count} faces", peak, "MB")
