"""The groups of benchmarks. Each module has measure(), which yields figures."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import redirect_stdout
from importlib import import_module

from benchmarks.figure import Figure
from benchmarks.table import row_of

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
BROKEN = "Benchmarks that broke off"


def _figures_of(module: str) -> Iterator[Figure]:
    """One that breaks must not cost the others' figures."""
    try:
        yield from import_module(f"benchmarks.{module}").measure()
    except Exception:
        traceback.print_exc()
        yield Figure(f"{BROKEN}: {module}", 1, "", at_most=0)


def measure_group(group: str, *, table_on_stderr: bool) -> list[Figure]:
    """Prints each figure as it comes."""
    table, figures = sys.stderr if table_on_stderr else sys.stdout, []
    print(f"\n{group}", file=table, flush=True)
    with redirect_stdout(sys.stderr):
        for module in GROUPS[group]:
            for figure in _figures_of(module):
                print(row_of(figure), file=table, flush=True)
                figures.append(figure)
    return figures
