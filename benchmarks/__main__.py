"""./run bench [GROUP] [--json]"""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module

import click

from benchmarks.figure import Figure

# Each module has measure(), which yields figures.
GROUPS = {
    "ingest": ["tracking", "ingest"],
    "fan": ["fan", "slim", "corrections", "tuning", "bias"],
    "editor": ["refit", "editor"],
    "rating": ["rating", "agreement"],
    "brows": ["brows", "timeline"],
    "motion": ["motion"],
    "release": ["release", "formats"],
    "pages": ["pages"],
    "load": ["load", "backup", "custody", "startup"],
}


def table_row(figure: Figure) -> str:
    verdict = {True: "met", False: "MISSED", None: ""}[figure.met]
    return f"{figure.name:<84}{figure.value:>10.4g} {figure.unit:<14}{figure.target or '':<10}{verdict}"


@click.command()
@click.argument("group", type=click.Choice(list(GROUPS)), required=False)
@click.option("--json", "as_json", is_flag=True, help="Print a list of {name, value, unit, target, met}.")
def bench(group: str | None, as_json: bool) -> None:
    """Measure one group of figures, or all of them."""
    figures: list[Figure] = []
    table = sys.stderr if as_json else sys.stdout
    with redirect_stdout(sys.stderr):
        for name in [group] if group else GROUPS:
            for module in GROUPS[name]:
                for figure in import_module(f"benchmarks.{module}").measure():
                    print(table_row(figure), file=table, flush=True)
                    figures.append(figure)
    if as_json:
        rows = [
            {"name": f.name, "value": float(f.value), "unit": f.unit, "target": f.target, "met": f.met}
            for f in figures
        ]
        print(json.dumps(rows, indent=1))


bench(prog_name="./run bench")
