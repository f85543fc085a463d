"""facegold import"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.core.errors import BadInput
from annotator.core.wording import printable
from annotator.management.database import data_option, open_database
from annotator.management.studies import chosen_study, progress_bar, study_option

if TYPE_CHECKING:
    from annotator.models import Study

OUTCOMES = ("created", "filed", "skipped", "refused")
FRAMES_QUESTION = "No picture shows whether the frames count from 0 or 1. Say which with --frames-from."


def _study(name: str | None, new: bool, first_path: Path, dry_run: bool) -> "Study":
    from annotator.actions.people import ensure_owner
    from annotator.actions.studies import create_study, unsaved_study
    from annotator.models import Study
    from annotator.vision.engines.catalog import best_at_hand

    own = Study.objects.filter(synthetic=False, is_deleted=False)
    if own.exists() and not new:
        return chosen_study(name)
    name = (name or first_path.absolute().stem)[:120]
    if known := own.filter(name__iexact=name).first():
        return known
    click.echo(f"{'Would create' if dry_run else 'Creating'} the study “{name}”.", err=True)
    return (
        unsaved_study(name) if dry_run else create_study(name, engine=best_at_hand().name, by=ensure_owner())
    )


def _show(report: dict[str, Any], everything: bool) -> None:
    from annotator.actions.importing.report import described_line
    from annotator.reports.agreement.table import Column, Table

    for line in report["lines"]:
        if everything or line["outcome"] in ("refused", "note"):
            click.echo(printable(described_line(line)), err=line["outcome"] == "refused")
    if report["unlisted"]:
        click.echo(f"{report['unlisted']} more lines are counted but not listed.")
    rows = [
        [kind.capitalize(), *(str(own[name]) for name in OUTCOMES)] for kind, own in report["counts"].items()
    ]
    title = "Imported" if report["written"] else "Nothing was changed. The import would give"
    click.echo(Table("", title, "", [*map(Column, ("", *map(str.capitalize, OUTCOMES)))], rows).as_text())


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@study_option
@click.option("--new", is_flag=True, help="Create the study. A data folder's first is created without this.")
@click.option("--dry-run", is_flag=True, help="List what would happen, and change nothing.")
@click.option("--pattern", default="", help="How files are named, such as '{group}/{participant}_{task}_*'.")
@click.option(
    "--as",
    "take_as",
    type=click.Choice(["answers", "pre-labels"], case_sensitive=False),
    help="Default: answers from NeuroFace folders and facegold's exports, else pre-labels.",
)
@click.option("--annotator", default="Imported", show_default=True, help="Whose answers they are.")
@click.option("--frames-from", type=click.IntRange(0, 1), help="The number of a video's first frame.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
@data_option
def importing(
    paths: tuple[Path, ...], study: str | None, new: bool, dry_run: bool, as_json: bool, **given: Any
) -> None:
    """Take videos, photos, sheets and annotations into a study.

    PATHS are files, folders or zips. Importing twice changes nothing. What is refused does not stop the rest,
    and makes the exit status 1.
    """
    if missing := [path for path in paths if not path.exists()]:
        raise BadInput(f"{missing[0]}: no such file or folder.")
    from annotator.formats.folders import files_under

    nothing = BadInput(f"{paths[0]}: holds nothing to import.")
    unread: list[str] = []
    if all(path.is_dir() and not files_under(path, unread.append) for path in paths):
        raise BadInput(unread[0]) if unread else nothing  # Before a study is made for it.
    open_database(create=True)

    from annotator.actions.importing.report import Options
    from annotator.actions.importing.run import run_import
    from annotator.actions.scratch import scratch_folder

    options = Options(take_as=given.pop("take_as") or "", **given)
    chosen = _study(study, new, paths[0], dry_run)
    with (
        scratch_folder() as scratch,
        progress_bar("Checking" if dry_run else "Importing") as progress,
    ):
        report = run_import(chosen, paths, scratch, options, write=not dry_run, progress=progress)
    if as_json:
        click.echo(json.dumps(report, indent=1))
    elif report["counts"]:
        _show(report, everything=dry_run)
    if not report["counts"]:
        raise nothing
    if report["questions"]:
        raise BadInput(FRAMES_QUESTION)
    if report["refusals"]:
        raise SystemExit(1)
