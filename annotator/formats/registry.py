"""The annotation formats by key, and which one a file or folder is in."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from annotator.core.errors import BadInput
from annotator.formats.records import DataSet, Found, Media
from annotator.formats.sinks import Sink


class Format(NamedTuple):
    title: str
    write: Callable[[DataSet, Sink], None]
    read: Callable[[Path], Found]
    media: Callable[[DataSet], Iterator[Media]]


FORMATS: dict[str, Format] = {}


def recognise(path: Path) -> str | None:
    """The key of the format that a file or folder is in, if any."""
    return None


def read_annotations(path: Path) -> Found:
    key = recognise(path)
    if key is None:
        raise BadInput(f"{path}: not in a known format.")
    return FORMATS[key].read(path)
