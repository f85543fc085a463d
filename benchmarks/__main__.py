"""./run bench [GROUP] [--json]"""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import click

from benchmarks import table
from benchmarks.figure import Figure
from benchmarks.groups import BROKEN, GROUPS, measure_group


@click.command()
@click.argument("group", type=click.Choice(list(GROUPS)), required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a list of {name, value, unit, target, met}.")
def bench(group: str | None, as_json: bool) -> None:
    """Measure one group of figures, or all of them. Set LABEL_STUDIO to that program to measure it too."""
    figures: list[Figure] = []
    click.echo(table.HEADING, err=as_json)
    for name in [group] if group else GROUPS:
        # A new process, so that no group inherits another's database or loaded libraries.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            figures += process.submit(measure_group, name, table_on_stderr=as_json).result()
    verdicts = [figure.met for figure in figures if figure.target]
    click.echo(f"\n{verdicts.count(True)} of {len(verdicts)} targets met.", err=as_json)
    if as_json:
        click.echo(table.as_json(figures))
    sys.exit(any(figure.name.startswith(BROKEN) for figure in figures))


bench(prog_name="./run bench")
