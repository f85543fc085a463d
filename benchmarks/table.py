"""Figures as rows of text, and as JSON."""

import json
import textwrap
from collections.abc import Iterable

from numpy import format_float_positional

from benchmarks.figure import Figure

NAME_WIDTH = 80


def _row(name: str, value: str, unit: str, target: str, verdict: str, peer: str) -> str:
    *above, last = textwrap.wrap(name, NAME_WIDTH, subsequent_indent="  ")
    return "\n".join(
        [*above, f"{last:<{NAME_WIDTH}}{value:>9} {unit:<15}{target:<9}{verdict:<8}{peer}".rstrip()]
    )


HEADING = _row("Figure", "Value", "Unit", "Target", "", "Peer")


def _rounded(value: float) -> str:
    return format_float_positional(float(value), precision=4, fractional=False, trim="-")


def row_of(figure: Figure) -> str:
    verdict = {True: "met", False: "MISSED", None: ""}[figure.met]
    peer = f"{figure.peer.name}: {_rounded(figure.peer.value)}" if figure.peer else ""
    return _row(figure.name, _rounded(figure.value), figure.unit, figure.target or "", verdict, peer)


def as_json(figures: Iterable[Figure]) -> str:
    """A peer's value is an entry of its own."""
    rows = []
    for one in figures:
        rows.append(one)
        if one.peer:
            rows.append(Figure(f"{one.name} ({one.peer.name})", one.peer.value, one.unit))
    entries = [
        {"name": f.name, "value": float(f.value), "unit": f.unit, "target": f.target, "met": f.met}
        for f in rows
    ]
    return json.dumps(entries, indent=1)
