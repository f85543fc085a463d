"""facegold verify"""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.core.progress import Progress
from annotator.core.wording import counted, printable
from annotator.formats.data_folders import is_data_folder
from annotator.management.database import data_option, open_database
from annotator.management.folders import data_folder
from annotator.management.studies import progress_bar

if TYPE_CHECKING:
    from annotator.formats.manifest import Finding, Verdict


def show_findings(findings: Iterable["Finding"]) -> None:

    for problem, name, note in findings:
        click.echo(printable(f"{problem}: {name}" + (f" ({note})" if note else "")))


def _examine(path: Path | None, progress: Progress) -> tuple[Path, "Verdict"]:
    from annotator.formats.backups import find_backup, read_backup, verify_backup
    from annotator.formats.manifest import verify_export

    if path and (folder := find_backup(path)):
        return folder, verify_backup(read_backup(folder), progress)
    if path and not is_data_folder(path):
        return path, verify_export(path, progress)
    if path:
        os.environ["FACEGOLD_DATA"] = str(path.resolve())
    open_database()
    from annotator.reports.release.integrity import verify_data_folder

    return data_folder(), verify_data_folder(progress)


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path), required=False)
@data_option
def verify(path: Path | None) -> None:
    """Find missing, altered and orphaned files.

    PATH is an export (a zip, or unpacked), a backup, a folder of backups (for the newest) or a data folder.
    Without it, your own data is checked. Nothing is changed. The exit status is 1 if anything is found.
    """

    with progress_bar("Checking") as progress:
        path, verdict = _examine(path, progress)
    show_findings(verdict.findings)
    if found := Counter(finding.problem for finding in verdict.findings):
        raise click.ClickException(
            f"{path}: {', '.join(f'{count} {kind}' for kind, count in found.items())}."
        )
    click.echo(printable(f"{path}: intact. Checked {counted(verdict.checked, 'file')} of {verdict.subject}."))
