"""facegold landmarks"""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click
from tqdm import tqdm

from annotator.core.errors import BadInput
from annotator.vision import weights
from annotator.vision.atomic import replacing
from annotator.vision.engines import catalog

if TYPE_CHECKING:
    from annotator.formats.track_csv import TrackRow
    from annotator.vision.decoding import Media
    from annotator.vision.engines.interface import Box, Engine

Item = TypeVar("Item")

LOG_EVERY_S = 5
FACE_CONFIDENCE = 0.3
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".heic", ".gif"}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".asf", ".mpg", ".mpeg"),
    *(".mts", ".m2ts", ".3gp", ".flv", ".ogv", ".mxf", ".vob", ".dv"),
}


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="Folder for the results."
)
@click.option(
    "--engine",
    "engine_name",
    type=click.Choice(list(catalog.ENGINES)),
    help="By default fan, or mesh where FAN's weights cannot be had.",
)
@click.option(
    "--boxes",
    "boxes_file",
    type=click.Path(path_type=Path),
    metavar="CSV",
    help="A table file,x1,y1,x2,y2 with a box around the face to use. For a video, in its first frame.",
)
def landmarks(paths: tuple[Path, ...], out: Path, engine_name: str | None, boxes_file: Path | None) -> None:
    """Place the 68 points in photos and videos, or in folders of them.

    A photo gives STEM.pts. A video gives STEM.csv, with the columns frame,time_s,confidence,x0,y0,…,x67,y67,
    a row a frame, and empty points where the main person's face is not seen.
    """
    from annotator.formats.boxes import read_boxes

    boxes = read_boxes(boxes_file) if boxes_file else None
    files, problems = _gather(paths)
    for problem in problems:
        click.echo(f"Error: {problem}", err=True)
    if not files:
        raise SystemExit(1)
    engine = catalog.load_engine(engine_name) if engine_name else catalog.load_best_engine()
    out.mkdir(parents=True, exist_ok=True)
    click.echo(_describe(engine, chosen=engine_name is not None))

    done, names = 0, Counter(file.name for file in files)
    for file, stem in _with_progress(_output_stems(files).items(), "Files", len(files), "file"):
        try:
            box = boxes.box_for(file, has_namesake=names[file.name] > 1) if boxes else None
            if boxes and box is None:
                _tell(f"{file}: has no row in {boxes_file}, so its main face is used.")
            written = _label(file, out, stem, engine, box, keep=boxes_file)
        except (BadInput, OSError) as error:
            _tell(f"Error: {file}: {error}")
        else:
            done += 1
            if stem != file.stem:
                _tell(f"{file} shares its name with another file, and is written as {written.name}.")
    click.echo(f"Wrote {done} of {len(files)} to {out}.")
    if problems or done < len(files):
        raise SystemExit(1)


def _gather(paths: tuple[Path, ...]) -> tuple[list[Path], list[str]]:
    files: dict[Path, Path] = {}
    problems = []
    for path in paths:
        found = [path] if path.is_file() else sorted(_media_under(path))
        if not found:
            problems.append(
                f"{path}: {'holds no photo or video' if path.exists() else 'no such file or folder'}"
            )
        for file in found:
            files.setdefault(file.parent.resolve() / file.name, file)
    return list(files.values()), problems


def _media_under(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES and not hidden and not file.is_dir():
            yield file


def _output_stems(files: list[Path]) -> dict[Path, str]:
    """The file's own stem, or STEM-2 and so on. Some disks ignore case, so it tells no two names apart."""
    reserved = {file.stem.casefold() for file in files}
    uses: Counter[str] = Counter()
    stems = {}
    for file in files:
        key, stem = file.stem.casefold(), file.stem
        uses[key] += 1
        if uses[key] > 1:
            while f"{key}-{uses[key]}" in reserved:
                uses[key] += 1
            stem = f"{file.stem}-{uses[key]}"
        stems[file] = stem
    return stems


def _describe(engine: "Engine", chosen: bool) -> str:
    note = ""
    if engine.name == "fan" and not weights.is_published_fan(engine.weights_sha256):
        note = " These are not the published 2DFAN-4 weights."
    elif engine.name != "fan" and not chosen:
        note = " FAN's weights could not be had; “facegold models” says how to supply them."
    return f"Engine: {engine.name} (weights {engine.weights_sha256[:10]}).{note}"


def _label(file: Path, out: Path, stem: str, engine: "Engine", box: "Box | None", keep: Path | None) -> Path:
    from annotator.formats.pts import pts_text
    from annotator.formats.track_csv import write_track_csv
    from annotator.vision.decoding import open_media
    from annotator.vision.engines.interface import check_box

    with open_media(file) as media:
        if box:
            check_box(box, media.width, media.height)
        target = out / f"{stem}.{'pts' if media.is_photo else 'csv'}"
        if keep and target.exists() and target.samefile(keep):
            raise BadInput(f"its result would replace {keep}; choose another --out")
        with replacing(target) as partial, partial.open("w", encoding="ascii", newline="") as stream:
            if media.is_photo:
                (face,) = engine.locate([next(media.frames()).pixels], [box])
                if face is None:
                    raise BadInput("no face was found")
                stream.write(pts_text(face.points.round(3)))
            else:
                with tempfile.TemporaryDirectory(prefix=".tracking-", dir=out) as scratch:
                    write_track_csv(stream, _video_rows(file, media, engine, box, Path(scratch)))
    return target


def _video_rows(
    file: Path, media: "Media", engine: "Engine", box: "Box | None", scratch: Path
) -> Iterator["TrackRow"]:
    from annotator.formats.track_csv import TrackRow
    from annotator.vision.decoding import open_media
    from annotator.vision.labelling import faces_in, track_of

    frames = _with_progress(media.frames(), f"Tracking {file.name}", media.expected_frames, "frame")
    try:
        track = track_of(frames, scratch / "track.npy", box)
    except catalog.MissingWeights:
        if box is None:
            raise
        _tell(f"{file}: without the mesh's weights the face cannot be followed, so its box stays in place.")
        track = None
    if track and not track.face_share:
        _tell(f"{file}: no face was found in any frame.")
    if track and engine.name == "mesh":
        for time_s, confidence, points in zip(track.time_s, track.confidence, track.points, strict=True):
            yield TrackRow(time_s, confidence, points if confidence else None)
        return
    with open_media(file, checked=True) as again:
        frames = _with_progress(again.frames(), f"Labelling {file.name}", again.expected_frames, "frame")
        for time_s, face in faces_in(frames, engine, track.box if track else lambda _: box):
            # With no track, only the engine can say that the face has gone.
            if face and (track or face.confidence.mean() >= FACE_CONFIDENCE):
                yield TrackRow(time_s, face.confidence.mean(), face.points)
            else:
                yield TrackRow(time_s, 0, None)


def _with_progress(items: Iterable[Item], task: str, total: int | None, unit: str) -> Iterator[Item]:
    """A bar on a terminal, and a line now and then in a log."""
    if sys.stderr.isatty():
        yield from tqdm(items, task, total, unit=unit, delay=0.5, leave=False)
        return
    told_at = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - told_at > LOG_EVERY_S:
            told_at = time.monotonic()
            _tell(f"{task}: {done} of {total or 'an unknown number'}")
        yield item


def _tell(line: str) -> None:
    tqdm.write(line, sys.stderr)
