"""facegold restore"""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.core.errors import BadInput
from annotator.core.wording import counted
from annotator.formats.data_folders import LEDGER, SECRET_KEY, is_data_folder
from annotator.management.database import data_option
from annotator.management.folders import data_folder
from annotator.management.studies import progress_bar

if TYPE_CHECKING:
    from annotator.actions.restoring import Outcome

replace_option = click.option("--replace", is_flag=True, help="Lose the data that is there now.")


def prepare_to_receive(files: Path) -> None:
    """Set Django up on the data folder, with the secret key that comes with these files."""
    import django

    from annotator.formats.manifest import LITTER

    folder = data_folder()
    foreign = {path.name for path in folder.glob("*")} - {"models", "lost+found", LEDGER, *LITTER}
    if foreign and not is_data_folder(folder):
        raise BadInput(f"{folder} is neither empty nor a facegold data folder. Name another with --data.")
    os.umask(0o077)
    if not os.environ.get("FACEGOLD_SECRET_KEY"):
        # A damaged one is found with the other files, before anything is changed.
        with suppress(FileNotFoundError, ValueError):
            os.environ["FACEGOLD_SECRET_KEY"] = (files / SECRET_KEY).read_text()
    django.setup()


def report(outcome: "Outcome") -> None:

    if outcome.rows:
        rows, tables = counted(sum(outcome.rows.values()), "row"), counted(len(outcome.rows), "table")
        click.echo(f"Compared {rows} in {tables}, and their sequences: all the same.")
    if outcome.files:
        click.echo(f"Compared the checksums of {counted(outcome.files, 'file')}: all the same.")
    if outcome.withdrawn:
        click.echo(f"Erased {counted(outcome.withdrawn, 'withdrawn participant')} again.")


@click.command()
@click.argument("backup", type=click.Path(exists=True, file_okay=False, path_type=Path))
@replace_option
@click.option("--skip-damaged", is_flag=True, help="Restore the rest even if some of its files are damaged.")
@data_option
def restore(backup: Path, replace: bool, skip_damaged: bool) -> None:
    """Bring back a backup, into an empty place or over a data folder.

    BACKUP is one backup, or a folder of them for the newest. Stop facegold first. Nothing is replaced until
    the whole backup has been checked. Participants who have withdrawn since are erased again.
    """
    from annotator.formats.backups import FILES, find_backup, read_backup

    if not (folder := find_backup(backup)):
        raise BadInput(f"{backup}: holds no facegold backup.")
    chosen = read_backup(folder)
    if data_folder().is_relative_to(folder.resolve()):
        raise BadInput(f"{data_folder()} lies inside the backup. Name another folder with --data.")
    prepare_to_receive(folder / FILES)
    from annotator.actions.restoring import restore_backup
    from annotator.management.verify import show_findings

    outcome = restore_backup(chosen, progress_bar, replace=replace, skip_damaged=skip_damaged)
    report(outcome)
    click.echo(f"Restored {'the database of ' * (chosen.files is None)}{chosen} into {data_folder()}.")
    if lacking := outcome.skipped + chosen.faults:
        show_findings(lacking)
        raise BadInput("The backup had no sound copy of these. An earlier one may.")
