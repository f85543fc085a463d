"""facegold backup"""

import os
from pathlib import Path

import click

from annotator.core.errors import BadInput
from annotator.core.outages import is_disk_full
from annotator.core.wording import counted
from annotator.management.database import data_option, open_database
from annotator.management.studies import progress_bar


@click.command()
@click.argument("place", type=click.Path(file_okay=False, path_type=Path))
@click.option("--keep", type=click.IntRange(1), metavar="N", help="Then remove all but the newest N backups.")
@click.option("--full", is_flag=True, help="Copy every file afresh, and share none with an earlier backup.")
@data_option
def backup(place: Path, keep: int | None, full: bool) -> None:
    """Copy the database and the media, while people go on working.

    Each run adds a complete backup to the folder PLACE. A file that an earlier one there holds is not
    copied again, and takes no more room.
    """
    os.umask(0o077)
    open_database()
    from django.template.defaultfilters import filesizeformat

    from annotator.actions.backups import keep_newest, make_backup
    from annotator.management.verify import show_findings

    try:
        made, copied_bytes = make_backup(place, progress_bar, full=full)
    except Exception as error:
        if is_disk_full(error):
            raise BadInput(
                f"{place}: its disk is full. No backup was made; earlier ones are intact."
            ) from None
        raise
    sizes = [made.database.size, *(entry.size for entry in (made.files or {}).values())]
    held, copied = (filesizeformat(size).replace("\xa0", " ") for size in (sum(sizes), copied_bytes))
    click.echo(f"{made.folder}: the database and {counted(len(sizes) - 1, 'file')}, {held}. Copied {copied}.")
    if made.faults:
        show_findings(made.faults)
        raise BadInput(
            "The backup was made, but the data itself has these faults. Keep your earlier backups."
        )
    for folder in keep_newest(made, keep) if keep else ():
        click.echo(f"Removed {folder}")
