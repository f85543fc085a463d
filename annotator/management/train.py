"""facegold train"""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.core.errors import BadInput
from annotator.core.folds import HOLD_OUT, MOST_EPOCHS, PROTOCOLS, default_epochs
from annotator.core.wording import counted
from annotator.management.batches import gather, progress_lines, with_progress
from annotator.management.database import data_option, open_database
from annotator.management.studies import chosen_study, study_option
from annotator.vision import weights
from annotator.vision.engines import catalog
from annotator.vision.suffixes import PHOTO_SUFFIXES

if TYPE_CHECKING:
    from annotator.vision.training.learners import Learner

SCRATCH_FACES_SEEN = 200_000
epochs_option = click.option(
    "--epochs", type=click.IntRange(1, MOST_EPOCHS), help="Default: by the number of faces."
)


@click.group()
def train() -> None:
    """Fine-tune an engine, or train slim from scratch. After a stop, the same command goes on."""


@train.command("study")
@study_option
@click.option("--engine", "base", type=click.Choice(["slim", "fan"]), default="slim", show_default=True)
@click.option("--test", "protocol", type=click.Choice(PROTOCOLS), default=HOLD_OUT, show_default=True)
@epochs_option
@click.option("--yes", is_flag=True, help="Start without asking, once the estimate is shown.")
@data_option
def on_study(study: str | None, base: str, protocol: str, epochs: int | None, yes: bool) -> None:
    """Fine-tune on a study's gold, and test on participants who are held out."""
    open_database()
    from annotator.actions import tuning as actions
    from annotator.actions.jobs import JobStopped
    from annotator.core.durations import duration
    from annotator.reports.tuning import held_out_table

    chosen = chosen_study(study)
    same = chosen.tunings.filter(is_ready=False, saw_withdrawn=False, base=base, protocol=protocol)
    tuning = (same.filter(epochs=epochs) if epochs else same).first() or actions.create_tuning(
        chosen, chosen.assignments.all(), base, protocol, epochs, by=None
    )
    try:
        if not tuning.started_at:
            click.echo("Timing a few faces on this computer…", err=True)
            actions.advance_tuning(tuning, lambda _: None)
            tuning.refresh_from_db()
            plan = f"{tuning.models_to_train} models, {tuning.faces} faces, {counted(tuning.epochs, 'epoch')}"
            click.echo(f"{plan}: about {duration(tuning.estimate_s)}.")
            if not yes and sys.stdin.isatty() and not click.confirm("Start?", default=True):
                actions.discard_tuning(tuning, by=None)
                return
        actions.mark_started(tuning, by=None)
        with progress_lines("Fine-tuning") as show:
            actions.advance_tuning(
                tuning, lambda share: show(share, tuning.losses[-1][1] if tuning.losses else [])
            )
    except JobStopped:
        raise BadInput("It was cancelled, or one of its participants was withdrawn.") from None
    tuning.refresh_from_db()
    click.echo(held_out_table(tuning).as_text())
    click.echo(f"The study can adopt “{tuning.title}” on its Engine page. Weights: {tuning.weights_path}")


@train.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The weights to write."
)
@click.option("--start", type=click.Choice(["slim", "fan", "scratch"]), default="slim", show_default=True)
@epochs_option
def photos(folders: tuple[Path, ...], out: Path, start: str, epochs: int | None) -> None:
    """Train on photos that each have a .pts file beside them. “scratch” trains a new slim."""
    base = "fan" if start == "fan" else "slim"
    if catalog.base_of(out) != base:
        raise BadInput(
            f"{out}: {base}'s weights need a name that ends in {'.pth' if base == 'fan' else '.onnx'}"
        )
    files, problems = gather(folders, PHOTO_SUFFIXES, "photo")
    if problems:
        raise BadInput(problems[0])
    origin = "" if start == "scratch" else catalog.load_engine(base).weights_sha256
    from annotator.core.durations import duration
    from annotator.vision.training import loop
    from annotator.vision.training.learners import learner_for, seconds_per_face
    from annotator.vision.training.lessons import StoredLessons

    learner = learner_for(base, weights.installed_files(base)[0] if origin else None)
    epochs = epochs or (default_epochs(base, len(files)) if origin else -(-SCRATCH_FACES_SEEN // len(files)))
    work = out.with_name(f".{out.name}.training")
    work.mkdir(mode=0o700, parents=True, exist_ok=True)
    stored = [
        _stored_lesson(learner, file, work, origin)
        for file in with_progress(files, "Reading", len(files), "photo")
    ]
    lessons = StoredLessons(stored)
    expected_s = seconds_per_face(learner, lessons) * len(lessons) * epochs
    click.echo(f"{counted(len(lessons), 'face')}, {counted(epochs, 'epoch')}: about {duration(expected_s)}.")
    course = learner.course(lessons)
    with progress_lines("Training") as show:
        losses = loop.train(course, epochs, work / f"{loop.name_for(epochs, *stored)}.pt", show)
    learner.write(course.network, out)
    shutil.rmtree(work)
    click.echo(f"Wrote {out}. The loss went from {losses[0]:.3f} to {losses[-1]:.3f}.")


def _stored_lesson(learner: "Learner", photo: Path, work: Path, origin: str) -> Path:
    from annotator.formats.pts import read_pts
    from annotator.vision.decoding import open_media
    from annotator.vision.engines.interface import box_around, check_box
    from annotator.vision.training.lessons import store_lesson
    from annotator.vision.training.loop import name_for

    names = (photo.with_suffix(suffix) for suffix in (".pts", ".PTS"))
    if not (labels := next(filter(Path.is_file, names), None)):
        raise BadInput(f"{photo}: there is no {photo.stem}.pts beside it")
    points = read_pts(labels)
    file = work / name_for(origin, photo.resolve(), photo.stat().st_mtime_ns, points.tolist())
    if not file.exists():
        try:
            with open_media(photo) as media:
                check_box(box_around(points), media.width, media.height)
                store_lesson(learner.lesson(next(media.frames()).pixels, points), file)
        except BadInput as error:
            raise BadInput(f"{photo}: {error}") from error
    return file
