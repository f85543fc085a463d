"""facegold landmarks"""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.core.errors import BadInput, in_words
from annotator.management.batches import gather, output_stems, result_file, tell, with_progress
from annotator.vision import weights
from annotator.vision.engines import catalog
from annotator.vision.suffixes import PHOTO_SUFFIXES, VIDEO_SUFFIXES

if TYPE_CHECKING:
    from annotator.formats.track_csv import TrackRow
    from annotator.vision.decoding import Media
    from annotator.vision.engines.interface import Box, Engine

FACE_CONFIDENCE = 0.3


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="Folder for the results."
)
@click.option(
    "--engine",
    "engine_name",
    type=click.Choice(list(catalog.ENGINES)),
    help="By default fan, or slim where FAN's weights cannot be had.",
)
@click.option(
    "--boxes",
    "boxes_file",
    type=click.Path(path_type=Path),
    metavar="CSV",
    help="A table file,x1,y1,x2,y2 with a box around the face to use. For a video, in its first frame.",
)
@click.option(
    "--weights",
    "weights_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Weights from “facegold train” or a study's fine-tuning: .onnx for slim, .pth for FAN.",
)
@click.option(
    "--lossless", is_flag=True, help="Run FAN in full on every frame, without its checked shortcuts."
)
def landmarks(
    paths: tuple[Path, ...],
    out: Path,
    engine_name: str | None,
    boxes_file: Path | None,
    weights_file: Path | None,
    lossless: bool,
) -> None:
    """Place the 68 points in photos and videos, or in folders of them.

    A photo gives STEM.pts. A video gives STEM.csv, with the columns frame,time_s,confidence,x0,y0,…,x67,y67,
    a row a frame, and empty points where the main person's face is not seen.
    """
    from annotator.formats.boxes import read_boxes

    boxes = read_boxes(boxes_file) if boxes_file else None
    files, problems = gather(paths, PHOTO_SUFFIXES | VIDEO_SUFFIXES, "photo or video")
    for problem in problems:
        click.echo(f"Error: {problem}", err=True)
    if not files:
        raise SystemExit(1)
    engine = _chosen_engine(engine_name, weights_file)
    engine = engine.lossless() if lossless else engine
    out.mkdir(parents=True, exist_ok=True)
    click.echo(_describe(engine, chosen=bool(engine_name or weights_file)))

    done, names = 0, Counter(file.name for file in files)
    for file, stem in with_progress(output_stems(files).items(), "Files", len(files), "file"):
        try:
            box = boxes.box_for(file, has_namesake=names[file.name] > 1) if boxes else None
            if boxes and box is None:
                tell(f"{file}: has no row in {boxes_file}, so its main face is used.")
            written = _label(file, out, stem, engine, box, keep=boxes_file)
        except (BadInput, OSError) as error:
            tell(f"Error: {file}: {in_words(error)}")
        else:
            done += 1
            if stem != file.stem:
                tell(f"{file} shares its name with another file, and is written as {written.name}.")
    if methods := getattr(engine, "faces_by_method", None):
        click.echo(
            f"Faces by how FAN was run: {'; '.join(f'{name} {count}' for name, count in methods.items())}."
        )
    click.echo(f"Wrote {done} of {len(files)} to {out}.")
    if problems or done < len(files):
        raise SystemExit(1)


def _chosen_engine(name: str | None, file: Path | None) -> "Engine":
    if not file:
        return catalog.load_engine(name) if name else catalog.load_best_engine()
    if (base := catalog.base_of(file)) is None or name not in (None, base):
        raise BadInput(f"{file}: --weights takes an .onnx file for slim, or a .pth file for fan")
    return catalog.load_tuned(base, file, name=base)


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
        with result_file(file, target) as partial, partial.open("w", encoding="ascii", newline="") as stream:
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
    from annotator.vision.mean_shape import mean_shape_in

    frames = with_progress(media.frames(), f"Tracking {file.name}", media.expected_frames, "frame")
    try:
        track = track_of(frames, scratch / "track.npy", box)
    except catalog.MissingWeights:
        if box is None:
            raise
        tell(f"{file}: without the mesh's weights the face cannot be followed, so its box stays in place.")
        track = None
    if track and not track.face_share:
        tell(f"{file}: no face was found in any frame.")
    if track and engine.name == "mesh":
        for time_s, confidence, points in zip(track.time_s, track.confidence, track.points, strict=True):
            yield TrackRow(time_s, confidence, points if confidence else None)
        return
    with open_media(file, checked=True) as again:
        frames = with_progress(again.frames(), f"Labelling {file.name}", again.expected_frames, "frame")
        fixed = mean_shape_in(box) if box else None
        for time_s, face in faces_in(frames, engine, track.face if track else lambda _: fixed):
            # With no track, only the engine can say that the face has gone.
            if face and (track or face.confidence.mean() >= FACE_CONFIDENCE):
                yield TrackRow(time_s, face.confidence.mean(), face.points)
            else:
                yield TrackRow(time_s, 0, None)
