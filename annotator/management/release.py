"""facegold release"""

from collections.abc import Iterable, Sequence
from typing import Any

import click

from annotator.management.database import data_option, open_database
from annotator.management.studies import chosen_release, chosen_study, progress_bar, study_option

BLOCKED = "Blocked: a participant has withdrawn"


def _show(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from annotator.reports.agreement.table import Column, Table

    if cells := [[str(cell) for cell in row] for row in rows]:
        click.echo(Table("", title, "", [*map(Column, header)], cells).as_text())


@click.group()
def release() -> None:
    """Check, freeze, list and compare releases."""


@release.command()
@study_option
@click.option("--all", "everything", is_flag=True, help="List the unreviewed items too.")
@data_option
def check(study: str | None, everything: bool) -> None:
    """List what is in dispute, unfinished or unreviewed."""
    open_database()
    from annotator.access.releases import bystander
    from annotator.reports.release.card import status_name
    from annotator.reports.release.check import STATUSES, UNSETTLED, check_study

    found = check_study(bystander(chosen_study(study)))
    for status in UNSETTLED if everything else UNSETTLED[:-1]:
        rows = ((one.recording.code, one.item, one.note) for one in found.described(found.having(status)))
        _show(status_name(status), ("Recording", "Item", "Note"), rows)
    counts = ((kind, *(count for _, count in row)) for kind, row in found.counts)
    _show("Items", ("Kind", *map(status_name, STATUSES)), counts)
    for line in found.cautions if found.counts else ["There is nothing to release yet."]:
        click.echo(line)


@release.command()
@click.argument("name")
@study_option
@click.option(
    "--seed", type=click.IntRange(0), help="Of the splits. Default: the last release's, or the study's."
)
@click.option(
    "--validation", type=click.IntRange(0), help="Per cent of participants. Default: as before, or 15."
)
@click.option("--test", type=click.IntRange(0), help="Per cent of participants. Default: as before, or 15.")
@data_option
def freeze(name: str, study: str | None, seed: int | None, validation: int | None, test: int | None) -> None:
    """Freeze all submitted work under a name."""
    open_database()
    from annotator.actions.releases import freeze_release
    from annotator.core.splits import SplitRule
    from annotator.reports.release.card import held, unsettled
    from annotator.reports.release.live import latest_split_rule

    chosen = chosen_study(study)
    given = zip((seed, validation, test), latest_split_rule(chosen), strict=True)
    rule = SplitRule(*(before if value is None else value for value, before in given))
    with progress_bar("Freezing") as progress:
        frozen = freeze_release(chosen, name.strip(), by=None, split=rule, progress=progress)
    click.echo(f"Froze “{frozen}”: {held(frozen.tally['total'])}. {unsettled(frozen.tally)}".strip())


@release.command("list")
@study_option
@data_option
def list_releases(study: str | None) -> None:
    """List a study's releases."""
    open_database()
    from annotator.reports.release.card import held

    chosen = chosen_study(study)
    rows = [
        (one, f"{one.created_at:%Y-%m-%d %H:%M}", BLOCKED if one.is_blocked else held(one.tally["total"]))
        for one in chosen.releases.all()
    ]
    _show(f"Releases of {chosen}", ("Name", "Frozen (UTC)", "Holds"), rows)
    if not rows:
        click.echo("There is no release yet.")


@release.command()
@click.argument("old")
@click.argument("new")
@study_option
@data_option
def compare(old: str, new: str, study: str | None) -> None:
    """List what differs between two releases."""
    open_database()
    from annotator.access.releases import bystander, check_open
    from annotator.reports.release.comparison import CHANGES, compare_releases

    chosen = chosen_study(study)
    pair = [chosen_release(chosen, name) for name in (old, new)]
    for one in pair:
        check_open(bystander(chosen), one)
    found = compare_releases(*pair)
    rows = ((one.recording, one.item, one.change, one.detail) for one in found.differences)
    _show("Differences", ("Recording", "Item", "Change", "Detail"), rows)
    _show(
        "Items", ("Kind", *map(str.capitalize, CHANGES)), ((about, *counts) for about, counts in found.rows)
    )
    if found.protocol:
        click.echo(f"Also changed: {', '.join(found.protocol)}.")
