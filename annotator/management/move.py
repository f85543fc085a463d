"""facegold move"""

from pathlib import Path

import click

from annotator.core.errors import BadInput
from annotator.formats.data_folders import DATABASE, RESTORING
from annotator.management.database import data_option, is_embedded
from annotator.management.folders import data_folder
from annotator.management.restore import prepare_to_receive, replace_option, report
from annotator.management.studies import progress_bar


@click.command()
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path), required=False)
@replace_option
@data_option
def move(source: Path | None, replace: bool) -> None:
    """Move an embedded data folder into PostgreSQL, and compare every row.

    DATABASE_URL names the database. The files of the data folder SOURCE are copied into your data folder.
    Without SOURCE, your data folder itself is moved, and its files stay where they are. Stop facegold first.
    """
    if is_embedded():
        raise BadInput("Set DATABASE_URL to the PostgreSQL database that is to take the data.")
    folder = data_folder()
    source = source.resolve() if source else folder
    if not (source / DATABASE).is_file():
        raise BadInput(f"{source}: holds no embedded facegold database.")
    if source != folder and (folder.is_relative_to(source) or source.is_relative_to(folder)):
        raise BadInput(f"Of {source} and {folder}, one lies inside the other. Name another with --data.")
    if source != folder and (source / RESTORING).exists():
        raise BadInput(f"{source}: a restore has not finished. Run it again first.")
    prepare_to_receive(source)
    from annotator.actions.restoring import move_database, move_in

    if source == folder:
        report(move_database(progress_bar, replace=replace))
        click.echo(f"Moved the database of {folder} into PostgreSQL. From now on, set DATABASE_URL.")
    else:
        report(move_in(source, progress_bar, replace=replace))
        click.echo(f"Moved into PostgreSQL and {folder}.")
        click.echo(f"{source} is unchanged. Delete it once you have a backup: no withdrawal will reach it.")
