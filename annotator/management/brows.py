"""facegold brows"""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.core.errors import BadInput, in_words
from annotator.core.wording import counted, printable
from annotator.management.batches import gather, output_stems, result_file, tell, with_progress
from annotator.reports.agreement.table import decimal
from annotator.vision.suffixes import VIDEO_SUFFIXES

if TYPE_CHECKING:
    from annotator.core.brows.features import BrowFeatures
    from annotator.core.brows.weights import Weights
    from annotator.formats.interval_sets import IntervalSet
    from annotator.formats.tracker_files import Tracked

TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}
FILE = click.Path(path_type=Path)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--out", required=True, type=FILE, metavar="DIR", help="Folder for the results.")
@click.option("--same-person", is_flag=True, help="All files show one person, whose resting face they share.")
@click.option(
    "--participants", type=FILE, metavar="CSV", help="Or say who is in each: a table file,participant."
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["csv", "eaf", "textgrid"], case_sensitive=False),
    default="csv",
    show_default=True,
)
@click.option(
    "--method",
    type=click.Choice(["fitted", "paper"]),
    default="fitted",
    show_default=True,
    help="paper is Rauzy and Goujon's wavelet method, as a baseline.",
)
@click.option(
    "--columns", type=FILE, metavar="CSV", help="For another tracker's points: a table role,column."
)
@click.option(
    "--face", type=int, metavar="ID", help="In a tracker file with several. By default the most seen."
)
@click.option("--fps", type=click.FloatRange(1, 1000), help="For a tracker file without usable times.")
@click.option(
    "--refit",
    "corrected",
    type=FILE,
    metavar="PATH",
    help="In place of suggestions, fit weights.json to these corrected intervals: a folder of files named as "
    "the recordings are, or one table. Prints the gain on participants who were left out.",
)
@click.option("--weights", "weights_file", type=FILE, metavar="JSON", help="Use the weights from a --refit.")
def brows(
    paths: tuple[Path, ...],
    out: Path,
    same_person: bool,
    participants: Path | None,
    format_name: str,
    method: str,
    columns: Path | None,
    face: int | None,
    fps: float | None,
    corrected: Path | None,
    weights_file: Path | None,
) -> None:
    """Suggest eyebrow raises and frowns in videos, in OpenFace or other tracker files, or in folders of them.

    Each gives STEM.csv, with the columns start_s,end_s,start_frame,end_frame,label,side,class,score. Frames
    count from 0, and the last is included. The rows cover the whole recording: class A (sure) to E (faint) is
    a raise or a frown, N is quiet, and in X the face is not seen.
    """
    from annotator.formats.brow_weights import read_weights
    from annotator.formats.interval_sets import read_set
    from annotator.formats.tracker_columns import read_mapping
    from annotator.formats.tracker_files import read_tracker_file

    if same_person and participants:
        raise BadInput("Give --same-person or --participants, not both.")
    if corrected and (not participants or method == "paper"):
        raise BadInput("--refit needs --participants, to leave each out in turn, and the method fitted.")
    weights, mapping = read_weights(weights_file), read_mapping(columns) if columns else None
    answers = read_set(corrected) if corrected else None
    given = {path.resolve() for path in (participants, columns, corrected) if path}
    files, problems = gather(paths, TABLE_SUFFIXES | VIDEO_SUFFIXES, "video or tracker file")
    files = [file for file in files if file.resolve() not in given and not _is_old_result(file, paths, out)]
    batch = Batch(files, out, partial(read_tracker_file, mapping=mapping, face=face, fps=fps), given)
    for problem in problems + (answers.problems if answers else []):
        batch.fail(problem)
    if not files:
        raise SystemExit(1) if problems else BadInput(f"Found nothing but earlier results in {out}.")
    people = _by_person(batch, same_person, participants)
    out.mkdir(parents=True, exist_ok=True)
    if answers:
        _refit(batch, people, answers, weights)
    else:
        _suggest(batch, people, format_name, method, weights)
    if batch.failed:
        raise SystemExit(1)


def _is_old_result(file: Path, paths: tuple[Path, ...], out: Path) -> bool:
    """--out may lie inside a folder that is searched."""
    folder = file.parent.resolve()
    return folder == out.resolve() and file not in paths and folder not in map(Path.resolve, paths)


class Batch:
    def __init__(
        self, files: list[Path], out: Path, read_tracker: Callable[[Path], "Tracked"], given: set[Path]
    ) -> None:
        self.stems, self.out, self.read_tracker, self.failed = output_stems(files), out, read_tracker, False
        self.inputs = given | {file.resolve() for file in files}

    def fail(self, problem: str) -> None:
        self.failed = True
        tell(printable(f"Error: {problem}"))

    @contextmanager
    def carrying_on(self, file: Path) -> Iterator[None]:
        try:
            yield
        except (BadInput, OSError) as error:
            cause = in_words(error)
            self.fail(cause if cause.startswith(str(file)) else f"{file}: {cause}")

    def read(self, people: list[list[Path]]) -> Iterator[dict[Path, "BrowFeatures"]]:
        """One person's recordings at a time."""
        progress = with_progress(self.stems, "Files", len(self.stems), "file")
        for files in people:
            found = {}
            for file, _ in zip(files, progress, strict=False):
                with self.carrying_on(file):
                    found[file] = self._table(file) if _is_table(file) else self._video(file)
            yield found

    def _table(self, file: Path) -> "BrowFeatures":
        tracked = self.read_tracker(file)
        for note in tracked.notes:
            tell(f"{file}: {note}")
        return tracked.features

    def _video(self, file: Path) -> "BrowFeatures":
        import numpy as np

        from annotator.vision.brow_input import features_of_track
        from annotator.vision.decoding import open_media
        from annotator.vision.labelling import track_of

        with (
            open_media(file) as media,
            tempfile.TemporaryDirectory(prefix=".tracking-", dir=self.out) as scratch,
        ):
            if media.is_photo:
                raise BadInput("a photo has no movement; give a video")
            frames = with_progress(media.frames(), f"Tracking {file.name}", media.expected_frames, "frame")
            track = track_of(frames, Path(scratch) / "track.npy", None)
            features = features_of_track(track, np.append(track.time_s, media.end_s))
            del track  # Windows cannot delete a file that is still mapped.
        return features


def _is_table(file: Path) -> bool:
    return file.suffix.lower() in {*TABLE_SUFFIXES, ".xlsx", ".xls"}


def _by_person(batch: Batch, same_person: bool, table: Path | None) -> list[list[Path]]:
    from annotator.formats.interval_sets import read_participants, recording_key

    if not table:
        return [list(batch.stems)] if same_person else [[file] for file in batch.stems]
    people, names = defaultdict(list), read_participants(table)
    for file in batch.stems:
        if name := names.get(recording_key(file.name)):
            people[name].append(file)
        else:
            batch.fail(f"{file}: has no row in {table}.")
    return [people[name] for name in sorted(people)]


def _suggest(
    batch: Batch, people: list[list[Path]], format_name: str, method: str, weights: "Weights"
) -> None:
    from annotator.core.brows.detector import suggest
    from annotator.core.intervals import SURE_GRADES, UNSEEN
    from annotator.formats.eaf import was_saved_by_elan
    from annotator.formats.interval_files import SUFFIXES, interval_text

    done = events = 0
    for found in batch.read(people):
        results = suggest(list(found.values()), method, weights)
        for (file, features), result in zip(found.items(), results, strict=True):
            target = batch.out / (batch.stems[file] + SUFFIXES[format_name])
            media = "" if _is_table(file) else _link(file, batch.out)
            with batch.carrying_on(file):
                if target.resolve() in batch.inputs:
                    raise BadInput(f"its result would replace {target}; choose another --out")
                was_edited = format_name == "eaf" and target.is_file() and was_saved_by_elan(target)
                with result_file(file, target, was_edited=was_edited) as unfinished:
                    unfinished.write_bytes(
                        interval_text(format_name, result.segments, features.times_s, media).encode()
                    )
                done += 1
                events += sum(one.grade in SURE_GRADES for one in result.segments)
                if all(one.grade == UNSEEN for one in result.segments):
                    tell(f"{file}: no frame has the points of a face, so all of it is class X.")
                if batch.stems[file] != file.stem:
                    tell(f"{file} shares its name with another file, and is written as {target.name}.")
    click.echo(
        f"Wrote {done} of {len(batch.stems)} to {batch.out}, with {counted(events, 'event')} of class A to C."
    )


def _link(file: Path, folder: Path) -> str:
    same_drive = file.absolute().anchor == folder.absolute().anchor
    return Path(os.path.relpath(file, folder)).as_posix() if same_drive else file.name


def _refit(batch: Batch, people: list[list[Path]], answers: "IntervalSet", current: "Weights") -> None:
    from annotator.core.brows.refit import Labelled, refit
    from annotator.formats.brow_weights import write_weights
    from annotator.formats.interval_files import intervals_in
    from annotator.formats.interval_sets import recording_key

    participants, names = [], Counter(recording_key(file.name) for file in batch.stems)
    for found in batch.read(people):
        labelled = []
        for file, features in found.items():
            with batch.carrying_on(file):
                if names[recording_key(file.name)] > 1:
                    raise BadInput("shares its name with another file, so its intervals cannot be told")
                if (answer := answers.get(recording_key(file.name))) is None:
                    raise BadInput(f"has no corrected intervals in {answers.path}")
                labelled.append(Labelled(features, intervals_in(answer, features.times_s)))
        participants.append(labelled)
    result = refit(participants, current)
    target = batch.out / "weights.json"
    write_weights(target, result.weights)

    def line(figures: Mapping[str, float | None]) -> str:
        return ", ".join(f"{name} {'undefined' if x is None else decimal(x)}" for name, x in figures.items())

    click.echo(f"Fitted to {counted(result.events, 'event')} of {result.participants} participants.")
    click.echo(f"With the current weights:           {line(result.before)}")
    click.echo(f"Refitted, on participants left out: {line(result.after)}")
    if (result.after["f1"] or 0) > (result.before["f1"] or 0):
        click.echo(f"To adopt the new weights, add --weights {target}")
    else:
        click.echo(
            f"Refitting gains nothing here, so keep the current weights. The new ones are in {target}."
        )
