"""facegold export"""

from pathlib import Path

import click

from annotator.core.errors import BadInput
from annotator.core.wording import counted, printable
from annotator.management.database import data_option, open_database
from annotator.management.studies import chosen_release, chosen_study, progress_bar, study_option


@click.command()
@click.argument("named", metavar="[STUDY]", required=False)
@study_option
@click.option(
    "--out", type=click.Path(path_type=Path), default=Path(), help="The zip to write, or a folder for it."
)
@click.option("--release", metavar="NAME", help="A frozen release. Default: the study as it stands.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="KEY",
    help="Repeat it, or use commas, for several: pts, csv, xlsx, neuroface, coco, dlib, cvat, cvat_video, "
    "label_studio, ljson, numpy, eaf, textgrid. Default: pts and csv.",
)
@click.option("--pictures/--no-pictures", default=True, help="The gold faces' frames. Default: with them.")
@click.option("--videos", is_flag=True, help="Add the videos, with sound and without metadata.")
@click.option("--tracks", is_flag=True, help="Add the engine's points for every frame, apart from the gold.")
@click.option("--depth", is_flag=True, help="Add the gold faces' depth pictures, and their points in 3D.")
@click.option("--sharing", is_flag=True, help="Hold only what each participant's consent allows.")
@data_option
def export(
    named: str | None,
    study: str | None,
    out: Path,
    release: str | None,
    formats: tuple[str, ...],
    **options: bool,
) -> None:
    """Write a study's gold set to one zip.

    Without --sharing the zip is for the study's own use, and is marked so.
    STUDY is the same as --study.
    """
    if named and study:
        raise BadInput(f"Name one study, and not both “{named}” and “{study}”.")
    open_database()
    from annotator.actions.exports import write_export
    from annotator.models import Participant
    from annotator.reports.release.card import held
    from annotator.reports.release.choices import DEFAULT_FORMATS, Choices, format_titles

    keys = [key.strip().lower().replace("-", "_") for given in formats for key in given.split(",")]
    if unknown := [key for key in keys if key not in format_titles()]:
        raise BadInput(f"There is no format “{unknown[0]}”. The formats are: {', '.join(format_titles())}.")
    chosen, choices = chosen_study(named or study), Choices(tuple(keys) or DEFAULT_FORMATS, **options)
    frozen = None if release is None else chosen_release(chosen, release)
    target = (
        out if out.suffix.lower() == ".zip" and not out.is_dir() else out / choices.zip_name(chosen, frozen)
    )
    with progress_bar("Exporting") as progress:
        summary = write_export(chosen, target, choices, release=frozen, progress=progress)
    click.echo(f"{target}: {held(summary['total'])}, {choices.use}.")
    for who, consent, what in summary["left_out"]:
        why = f"consent: {Participant.Consent(consent).label.lower()}"
        click.echo(printable(f"Left out: {what} of {f'{who} ({why})' if who else 'no known participant'}."))
    elsewhere = chosen.recordings.count() - summary["total"]["recordings"]
    if elsewhere and not frozen and not choices.sharing:
        click.echo(f"Left out: {counted(elsewhere, 'recording')} without a submitted answer.")
    if frozen:
        click.echo(f"Fingerprint: {summary['fingerprint']}")
