"""What every annotation format is written from and read into."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from annotator.core.errors import BadInput
from annotator.core.geometry import Floats

Cell = str | int | float | None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Filed:
    """A recording, and whom it shows doing what. A reader leaves empty what its format does not know."""

    recording: str = ""
    participant: str = ""
    group: str = ""
    visit: str = ""
    task: str = ""
    video: str = ""  # A relative name with forward slashes.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class FaceRecord(Filed):
    points: Floats  # (68, 2), NaN if not placed. The centre of the top-left pixel is (0, 0).
    occluded: tuple[int, ...] = ()
    picture: str = ""  # A relative name with forward slashes.
    width: int = 0
    height: int = 0
    frame_index: int | None = None
    time_s: float | None = None
    frame_count: int = 0  # Of the video.
    box: tuple[float, ...] | None = None  # Left, top, right and bottom, in the NeuroFace layout.
    is_prediction: bool = False  # The file says that a model placed it.
    # More columns for the tidy tables. The faces of one export all have the same keys.
    extra: Mapping[str, Cell] = field(default_factory=dict)
    place: str = ""  # Where a reader found it, to start a message with.

    @property
    def picture_name(self) -> str:
        return self.picture or f"frames/{self.recording}_{self.frame_index or 0:06}.png"


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class RatingRecord(Filed):
    """One rater's answer on one recording."""

    rater: str
    scores: Mapping[str, int | None]  # By the aspect's key, with None for no score. Never the total.
    round: str = "first"
    cannot_rate: Mapping[str, str] = field(default_factory=dict)  # The reason, by the aspect's key.
    comment: str = ""
    note: str = ""  # From a reader: a line to show although the record is usable.
    extra: Mapping[str, Cell] = field(default_factory=dict)
    place: str = ""

    @property
    def total(self) -> int | None:
        given = [score for score in self.scores.values() if score is not None]
        return sum(given) if given and len(given) == len(self.scores) else None


@dataclass(frozen=True)
class DataSet:
    """What a writer is given. It may go through each stream several times.

    The faces of one recording follow each other, in the order of their frames.
    """

    faces: Iterable[FaceRecord] = ()
    ratings: Iterable[RatingRecord] = ()
    recordings: Iterable[Filed] = ()  # Needed only for those with neither faces nor ratings.


class Media(NamedTuple):
    """A picture or video that the written files refer to, and that the caller puts beside them."""

    name: str
    recording: str
    frame_index: int | None  # None for the video itself.


# A reader yields the refusal of one face or row, and raises that of a whole file.
Found = Iterator[FaceRecord | RatingRecord | BadInput]


def at_least_one(found: Found, path: Path) -> Found:
    """A file that gives nothing is refused, or its owner would take it for imported."""
    if (first := next(found, None)) is None:
        raise BadInput(f"{path}: holds no face’s points and no rating.")
    yield first
    yield from found


def or_refusal(found: Found) -> Found:
    """One file among several: if it is bad, it does not stop the others."""
    try:
        yield from found
    except BadInput as refusal:
        yield refusal
    except OSError as error:
        yield BadInput(f"{error.filename}: cannot be read ({error.strerror}).")
