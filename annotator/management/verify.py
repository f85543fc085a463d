"""facegold verify"""

import os
from collections import Counter
from pathlib import Path

import click

from annotator.management.database import data_option, open_database
from annotator.management.studies import progress_bar


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path), required=False)
@data_option
def verify(path: Path | None) -> None:
    """Find missing, altered and orphaned files.

    PATH is an export, as a zip or unpacked, or a data folder. Without it, your own data is checked.
    Nothing is changed. The exit status is 1 if anything is found.
    """
    from annotator.formats.manifest import verify_export
    from annotator.reports.agreement.table import counted, printable

    with progress_bar("Checking") as progress:
        if path and not ((path / "facegold.sqlite3").exists() or (path / "secret-key").exists()):
            verdict = verify_export(path, progress)
        else:
            if path:
                os.environ["FACEGOLD_DATA"] = str(path.resolve())
            open_database()
            from django.conf import settings

            from annotator.reports.release.integrity import verify_data_folder

            path, verdict = Path(settings.MEDIA_ROOT).parent, verify_data_folder(progress)
    for problem, name, note in verdict.findings:
        click.echo(printable(f"{problem}: {name}" + (f" ({note})" if note else "")))
    if found := Counter(finding.problem for finding in verdict.findings):
        raise click.ClickException(
            f"{path}: {', '.join(f'{count} {kind}' for kind, count in found.items())}."
        )
    click.echo(printable(f"{path}: intact. Checked {counted(verdict.checked, 'file')} of {verdict.subject}."))
