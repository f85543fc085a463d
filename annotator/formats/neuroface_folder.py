"""The folders of the Toronto NeuroFace data set. Frame numbers and coordinates pass unchanged."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path, PurePosixPath
from typing import Any

from annotator.core.errors import BadInput
from annotator.core.file_names import natural_order
from annotator.formats.boxes import CORNERS
from annotator.formats.face_points import (
    FILING,
    NUMBER,
    by_recording,
    corners_of,
    filing_of,
    points_text,
    rounded,
)
from annotator.formats.folders import files_under
from annotator.formats.neuroface_names import GROUP_OF_FOLDER, Name, Names, filing_in, stem_of
from annotator.formats.records import (
    Cell,
    DataSet,
    FaceRecord,
    Filed,
    Found,
    Media,
    RatingRecord,
    at_least_one,
    or_refusal,
)
from annotator.formats.sinks import Sink
from annotator.formats.table_records import numbers_reader, point_columns, table_faces, table_ratings
from annotator.formats.tables import EXCEL_ENCODING, column_key, stream_table, write_csv
from annotator.formats.workbooks import cells_xml, write_workbook

VIDEOS, FRAMES, LANDMARKS, BOXES = "Videos", "Frames", "Landmarks_gt", "Bbox_gt"
KINDS = {column_key(kind): kind for kind in (VIDEOS, FRAMES, LANDMARKS, BOXES)}
SHEETS = "SLP_Assessment"
# Not in the data set: the codes as they are in the study, which a file name cannot always hold.
NAMES_FILE = "neuroface_names.csv"
BOX_ROW = "%d" + f",{NUMBER}" * 4 + "\n"
FRAME_NAME = re.compile(r"(.+?)(?:\.\w{3,4})?_(\d{1,9})\.(?:jpe?g|png)", re.IGNORECASE)
NOT_VIDEOS = (".txt", ".csv", ".db", ".ini", ".xlsx", ".json", ".md", ".pdf", ".zip")


def _write_faces(sink: Sink, name: Name, faces: Iterable[FaceRecord]) -> None:
    boxes = [f"Frame,{','.join(CORNERS)}\n"]
    with sink.text(f"{name.folder}/{LANDMARKS}/{name.stem}.txt") as stream:
        stream.write(f"Frame,{','.join(point_columns(1))}\n")
        for face in faces:
            frame = face.frame_index or 0
            stream.write(f"{frame},{points_text(face)}\n")
            boxes.append(BOX_ROW % (frame, *(face.box or corners_of(rounded(face.points)))))
    sink.put(f"{name.folder}/{BOXES}/{name.stem}.txt", "".join(boxes))


def _write_sheets(sink: Sink, names: Names, ratings: Iterable[RatingRecord]) -> None:
    groups: defaultdict[str, dict[str, dict[str, RatingRecord]]] = defaultdict(dict)
    aspects: dict[str, str] = {}
    everyone = set()
    for rating in ratings:
        name = names.of(rating)
        if rating.round == "first":
            groups[name.group].setdefault(rating.recording, {})[rating.rater] = rating
            aspects |= {key: "ROM" if key == "rom" else key.capitalize() for key in rating.scores}
            everyone.add(rating.rater)
    raters = sorted(everyone, key=natural_order)

    def row(start: list[Cell], blocks: Iterable[list[Cell]]) -> str:
        return cells_xml(start + [cell for block in blocks for cell in (None, *block)][1:])

    def block(rating: RatingRecord | None) -> list[Cell]:
        return [*map(rating.scores.get, aspects), rating.total] if rating else [None] * (len(aspects) + 1)

    headings: list[list[Cell]] = [
        [f"{title} (SLP{number})" for title in (*aspects.values(), "Tot")]
        for number in range(1, len(raters) + 1)
    ]
    for group, recordings in groups.items():
        rows = (
            row([names[code].video, names[code].filed.participant], (block(own.get(r)) for r in raters))
            for code, own in recordings.items()
        )
        header = row(["File Name", "Subject ID"], headings)
        write_workbook(sink, f"{SHEETS}_{group}.xlsx", {"ratings": chain([header], rows)})


def write_neuroface(dataset: DataSet, sink: Sink) -> None:
    names = Names()
    for recording in dataset.recordings:
        names.of(recording)
    for first, faces in by_recording(dataset.faces):
        _write_faces(sink, names.of(first), faces)
    _write_sheets(sink, names, dataset.ratings)
    with sink.text(NAMES_FILE, EXCEL_ENCODING) as stream:
        write_csv(stream, ("name", *FILING), ((name.stem, *filing_of(name.filed)) for name in names.values()))


def neuroface_media(dataset: DataSet) -> Iterator[Media]:
    names = Names()
    for record in chain(dataset.recordings, dataset.faces, dataset.ratings):
        is_new, name = record.recording not in names, names.of(record)
        if is_new:
            yield Media(f"{name.folder}/{VIDEOS}/{name.video}", record.recording, None)
        if isinstance(record, FaceRecord):
            frame = record.frame_index or 0
            yield Media(f"{name.folder}/{FRAMES}/{name.stem}.avi_{frame}.jpg", record.recording, frame)


class Folder:
    """The files of the layout, wherever they lie under a folder and whatever their letter case."""

    def __init__(self, root: Path, files: list[Path] | None = None) -> None:
        self.root = root
        # Each kind by group and name.
        self.files: dict[str, dict[tuple[str, str], Path]] = {kind: {} for kind in KINDS.values()}
        self.sheets: list[Path] = []
        self.name_lists: list[Path] = []
        self.seconds: list[tuple[Path, Path]] = []
        self.listed: dict[str, dict[str, str]] = {}
        for parent, own in groupby(files_under(root) if files is None else files, lambda file: file.parent):
            kind, group = self._kind_and_group(parent)
            for file in own:
                self._add(file, kind, group)

    def _kind_and_group(self, folder: Path) -> tuple[str | None, str]:
        parts = (self.root.absolute().name, *folder.relative_to(self.root).parts)
        keys = [column_key(part) for part in parts]
        at = next((at for at in reversed(range(len(keys))) if keys[at] in KINDS), None)
        if at is None:
            return None, ""
        known = next((GROUP_OF_FOLDER[key] for key in reversed(keys) if key in GROUP_OF_FOLDER), None)
        return KINDS[keys[at]], known or (parts[at - 1] if at > 1 else "")

    def _add(self, file: Path, kind: str | None, group: str) -> None:
        name, key = file.name.casefold(), ""
        if name == NAMES_FILE:
            self.name_lists.append(file)
        elif name.startswith("slp") and column_key(name).startswith(column_key(SHEETS)):
            self.sheets.append(file)
        elif kind == VIDEOS and not name.endswith(NOT_VIDEOS):
            key = file.stem.casefold()
        elif kind == FRAMES and (found := FRAME_NAME.fullmatch(name)):
            key = f"{found[1]}/{int(found[2])}"
        elif kind in (LANDMARKS, BOXES) and name.endswith((".txt", ".csv")):
            key = name[:-4].removesuffix("_gt")
        if kind and key and (first := self.files[kind].setdefault((group, key), file)) is not file:
            self.seconds += [(file, first)] if kind in (LANDMARKS, BOXES) else []

    @property
    def is_neuroface(self) -> bool:
        is_named = any(filing_in(stem) for _, stem in self.files[VIDEOS])
        return bool(self.files[LANDMARKS] or self.sheets or self.name_lists or is_named)

    @property
    def tables(self) -> set[Path]:
        own = (*self.files[LANDMARKS].values(), *self.files[BOXES].values(), *self.sheets, *self.name_lists)
        return {*own, *(second for second, _ in self.seconds)}

    def read_names(self) -> None:
        for path in self.name_lists:
            for row in stream_table(path, ("name", *FILING))[1]:
                self.listed[row.text("name").casefold()] = {name: row.text(name) for name in FILING}

    def relative(self, kind: str, group: str, key: str) -> str:
        file = self.files[kind].get((group, key.casefold()))
        return "/".join(file.parts[len(self.root.parts) :]) if file else ""

    def filing(self, group: str, stem: str) -> dict[str, Any]:
        video = self.relative(VIDEOS, group, stem)
        if not video:
            beside = PurePosixPath(self.relative(LANDMARKS, group, stem)).parent.parent
            video = str(beside / VIDEOS / f"{stem}.avi")
        stem = stem_of(video)  # As the video spells it.
        named = {"recording": stem, "group": group, **filing_in(stem)}
        return self.listed.get(stem.casefold(), named) | {"video": video}


def neuroface_recordings(root: Path) -> list[Filed]:
    """One for each video, which is named relative to the folder."""
    folder = Folder(root)
    folder.read_names()
    return [Filed(**folder.filing(group, file.stem)) for (group, _), file in folder.files[VIDEOS].items()]


def _boxes(path: Path) -> dict[float, tuple[float, ...]]:
    header, rows = stream_table(path, ("frame", *CORNERS))
    read = numbers_reader(header, ("frame", *CORNERS))
    numbers = (read(row).tolist() for row in rows)
    return {frame: tuple(box) for frame, *box in numbers if abs(sum(box)) < float("inf")}


def _faces(folder: Folder, group: str, key: str, path: Path) -> Found:
    boxes = {}
    if box_file := folder.files[BOXES].get((group, key)):
        try:
            boxes = _boxes(box_file)
        except BadInput as refusal:
            yield refusal
    filing = folder.filing(group, re.sub("(?i)_gt$", "", path.stem))
    seen: set[int | None] = set()
    for face in table_faces(path):
        if isinstance(face, BadInput):
            yield face
        elif face.frame_index in seen:
            yield BadInput(f"{face.place}: frame {face.frame_index} is in an earlier row too.")
        else:
            seen.add(face.frame_index)
            picture = folder.relative(FRAMES, group, f"{key}/{face.frame_index}")
            yield replace(face, picture=picture, box=boxes.get(face.frame_index or 0), **filing)


def _same_code(one: str, other: str) -> bool:
    return column_key(one).lstrip("0") == column_key(other).lstrip("0")


def _ratings(folder: Folder, path: Path) -> Found:
    groups_of = defaultdict(list)
    for group, stem in chain(folder.files[VIDEOS], folder.files[LANDMARKS]):
        groups_of[stem].append(group)
    for rating in table_ratings(path, ("file_name", "symmetry_slp1"), ("file_name", "subject_id")):
        if isinstance(rating, BadInput):
            yield rating
            continue
        groups = groups_of.get(rating.recording.casefold(), [rating.group])
        filing = folder.filing(rating.group if rating.group in groups else groups[0], rating.recording)
        named = filing.get("participant")
        if named and rating.participant and not _same_code(named, rating.participant):
            yield BadInput(
                f"{rating.place}: {rating.rater}'s scores are for the subject {rating.participant[:40]!r}, "
                f"but for a file of {named[:40]!r}."
            )
        else:
            yield replace(rating, **filing)


def read_neuroface(root: Path) -> Found:
    folder = Folder(root)
    if not folder.is_neuroface:
        raise BadInput(f"{root}: has no {VIDEOS} or {LANDMARKS} folder in the NeuroFace layout.")
    folder.read_names()
    for second, first in folder.seconds:
        yield BadInput(f"{second}: is for the same video as {first}, which is the one read.")
    for (group, key), path in folder.files[LANDMARKS].items():
        yield from or_refusal(at_least_one(_faces(folder, group, key, path), path))
    for path in folder.sheets:
        yield from or_refusal(at_least_one(_ratings(folder, path), path))
