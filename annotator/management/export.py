"""facegold export"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.core.errors import BadInput
from annotator.management.database import data_option, open_database

if TYPE_CHECKING:
    from annotator.models import Study


def _chosen_study(wanted: str | None) -> "Study":
    from annotator.models import Study

    studies = list(Study.objects.order_by("created_at"))
    if wanted:
        matches = [study for study in studies if wanted.casefold() in (study.name.casefold(), str(study.pk))]
    else:
        matches = [study for study in studies if not study.synthetic] or studies
    if len(matches) != 1:
        listed = ", ".join(f"“{study.name}” ({study.pk})" for study in matches or studies) or "none"
        problem = "Name one study" if matches or not wanted else f"There is no study “{wanted}”"
        raise BadInput(f"{problem}. The studies are: {listed}.")
    return matches[0]


@click.command()
@click.argument("study", required=False)
@click.option(
    "--out", type=click.Path(path_type=Path), default=Path(), help="The zip to write, or a folder for it."
)
@data_option
def export(study: str | None, out: Path) -> None:
    """Write a study's frames, landmarks and ratings to one zip.

    The zip is for the study's own use. STUDY is a name or an identifier; leave it out if there is only one.
    """
    open_database()
    from tqdm import tqdm

    from annotator.actions.audit import record
    from annotator.reports.gold_set import write_gold_set, zip_name

    chosen = _chosen_study(study)
    answers = chosen.assignments.filter(submission__isnull=False)
    if not answers.exists():
        raise BadInput(f"“{chosen.name}” has no submitted work to export yet.")
    target = out if out.suffix.lower() == ".zip" else out / zip_name(chosen)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tqdm(total=1, bar_format="Exporting {l_bar}{bar}", delay=1, leave=False, disable=None) as bar:
        counts = write_gold_set(chosen, answers, target, lambda share: bar.update(share - bar.n))
    record(None, "export.written", chosen)
    click.echo(
        f"{target}: {counts['faces']} gold faces and {counts['ratings']} ratings, for the study's own use."
    )
