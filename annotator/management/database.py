"""What the commands that work on stored data have in common."""

import os
from pathlib import Path

import click

from annotator.core.errors import BadInput
from annotator.management.folders import data_folder


def _choose_folder(_context: click.Context, _option: click.Parameter, folder: Path | None) -> None:
    if folder:
        # Through the environment, so that the settings and every worker see it.
        os.environ["FACEGOLD_DATA"] = str(folder.resolve())


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_choose_folder,
    expose_value=False,
    help="The data folder. Default: FACEGOLD_DATA, or your user's data folder.",
)


def migrate() -> None:
    from django.core.management import call_command
    from django.db import OperationalError

    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise BadInput(f"The database cannot be opened: {str(error).splitlines()[0]}") from error


def open_database(*, create: bool = False) -> None:
    import django

    is_new = not os.environ.get("DATABASE_URL") and not (data_folder() / "facegold.sqlite3").exists()
    if is_new and not create:
        raise BadInput(f"{data_folder()}: there is no facegold data here. Name the folder with --data.")
    django.setup()
    if is_new:
        migrate()
