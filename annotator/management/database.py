"""What the commands that work on stored data have in common."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from annotator.core.errors import BadInput
from annotator.core.outages import DISK_FULL, is_disk_full
from annotator.formats.data_folders import DATABASE, MOVED, RESTORING
from annotator.management.folders import data_folder

EARLIER_DATABASES_KEPT = 3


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


def is_embedded() -> bool:
    return not (os.environ.get("DATABASE_URL") or os.environ.get("DATABASE_URL_FILE"))


def _check_usable() -> None:
    folder = data_folder()
    if (folder / RESTORING).exists():
        raise BadInput(f"{folder}: a restore or move has not finished. Run it again, with --replace.")
    if is_embedded() and (folder / MOVED).exists():
        raise BadInput(f"{folder}: its database has moved to PostgreSQL. Set DATABASE_URL to use it.")


@contextmanager
def _opening() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except DatabaseError as error:
        cause = DISK_FULL if is_disk_full(error) else str(error).splitlines()[0]
        raise BadInput(f"The database cannot be opened: {cause}") from error


def is_out_of_date() -> bool:
    from annotator.actions.table_copies import is_behind

    _check_usable()
    with _opening():
        return is_behind("default")


def migrate() -> None:
    from django.core.management import call_command
    from django.db import connection

    from annotator.actions.backups import keep_newest, set_database_aside

    if not is_out_of_date():
        return
    copy = None
    with _opening():
        if connection.vendor == "sqlite" and connection.introspection.table_names():
            copy = set_database_aside()
            click.echo(f"Upgrading the database. A copy of it as it was is in {copy.folder}", err=True)
        call_command("migrate", verbosity=0, skip_checks=True)
    # Only now, or an upgrade that fails at each start would crowd out the copy from before it.
    if copy:
        keep_newest(copy, EARLIER_DATABASES_KEPT)


def open_database(*, create: bool = False) -> None:
    import django
    from django.db import connection, connections

    _check_usable()
    is_new = is_embedded() and not (data_folder() / DATABASE).exists()
    if is_new and not create:
        raise BadInput(f"{data_folder()}: there is no facegold data here. Name the folder with --data.")
    django.setup()
    # Collecting everything that was imported would add a tenth of a second to the end of each command.
    atexit.register(gc.freeze)
    atexit.register(connections.close_all)
    if is_new:
        migrate()
    with _opening():
        connection.ensure_connection()
