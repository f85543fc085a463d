"""Which recording and frame an imported face belongs to."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from annotator.actions.importing.recordings import filing_of
from annotator.actions.importing.sheets import Sheets
from annotator.actions.importing.targets import Target, Targets, name_parts, only
from annotator.core.errors import BadInput
from annotator.core.file_names import Filing
from annotator.formats.import_contents import Source
from annotator.formats.records import FaceRecord, Filed

if TYPE_CHECKING:
    from annotator.vision.engines.interface import Pixels

FRAME_NAME = re.compile(r"(.+)_(\d{1,9})")
EXPORTED_FRAME = re.compile(r"r\d{4,}_\d{6,}")
ENOUGH_VERDICTS = 3


class Placed(NamedTuple):
    target: Target
    number: int
    # False where a data set may count its frames from 0 or from 1.
    counts_from_0: bool = True


class Placer:
    def __init__(self, targets: Targets, sheets: Sheets) -> None:
        self._targets, self._sheets = targets, sheets
        self._found: dict[tuple[str, Path, Filing], Target | None] = {}
        self.frames_of_videos: set[Path] = set()

    def recording(self, names: Sequence[str], near: Path, said: Filing) -> Target | None:
        for name in filter(None, names):
            if (name, near, said) not in self._found:
                filing = said | self._sheets.about(name)
                if target := self._targets.named(name, near, filing):
                    target.said |= filing
                    target.mirrored |= not target.recording and self._sheets.says_mirrored(name)
                self._found[name, near, said] = target
            if target := self._found[name, near, said]:
                return target
        return None

    def of_record(self, record: Filed, source: Source) -> Target | None:
        names, said = (record.video, record.recording), filing_of(record)
        return self.recording(names, source.folder, said) if any(names) else self._targets.filed_as(said)

    def picture(self, face: FaceRecord, source: Source) -> Path | None:
        if not (face.picture and self._targets.contents.pictures):
            return None
        found = self._targets.pictures.find(f"{source.folder}/{face.picture}")
        return only(found, f"Several pictures are named {face.picture[:80]!r}.")

    def place(self, face: FaceRecord, source: Source) -> Placed:
        """Raises BadInput with the cause alone."""
        placed = self._place(face, source)
        if not placed.target.is_photo and (picture := self.picture(face, source)):
            self.frames_of_videos.add(picture)
        return placed

    def _place(self, face: FaceRecord, source: Source) -> Placed:
        if face.frame_index is not None and (target := self.of_record(face, source)):
            return Placed(target, face.frame_index, bool(source.export) or source.key != "neuroface")
        picture, stem = self.picture(face, source), name_parts(face.picture)[-1]
        is_ours = bool(source.export or EXPORTED_FRAME.fullmatch(stem))
        # A photo named P01_2.jpg need not be a frame of P01.mp4.
        may_be_a_frame = is_ours or not picture or picture in self._targets.contents.frames
        said, frame_name = filing_of(face), FRAME_NAME.fullmatch(stem)
        if not picture and face.picture:
            photo = self.recording([face.picture], source.folder, said)
            if photo and photo.is_photo:
                return Placed(photo, 0)
        if frame_name and may_be_a_frame:
            if target := self.recording([frame_name[1]], source.folder, said):
                return Placed(target, int(frame_name[2]), is_ours)
            said |= self._sheets.about(frame_name[1])
        if not picture:
            name = face.video or face.recording or face.picture
            raise BadInput(f"{name[:120]!r} is neither among the files nor in the study.")
        target = self._targets.arrive(picture)
        target.said |= said
        if frame_name and is_ours and not target.recording:
            target.mirrored |= self._sheets.says_mirrored(frame_name[1])
        return Placed(target, 0)


def _frames_of(target: Target, wanted: Sequence[int]) -> Iterator[tuple[int, "Pixels"]]:
    from annotator.vision.frame_matching import frames_of_file
    from annotator.vision.stills import read_frames

    if target.recording:
        return read_frames(target.recording.files, (frame for frame in wanted if frame < target.frame_count))
    assert target.path
    return frames_of_file(target.path, wanted)


def first_frame_number(pictures: dict[Target, dict[int, Path]]) -> int | None:
    """0 or 1, from comparing a data set's numbered pictures with its videos. None if they do not tell."""
    from annotator.vision.frame_matching import match_frames

    verdicts: list[str] = []
    for target, own in pictures.items():
        # A video that cannot be read is refused later.
        with suppress(BadInput):
            if (verdict := match_frames(own, partial(_frames_of, target))) != "unclear":
                verdicts.append(verdict)
        if len(verdicts) == ENOUGH_VERDICTS:
            break
    return 0 if set(verdicts) == {"from 0"} else 1 if set(verdicts) == {"from 1"} else None
