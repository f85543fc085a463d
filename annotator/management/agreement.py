"""facegold agreement: the study page's figures, from files."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from annotator.core.errors import BadInput, in_words
from annotator.core.neuroface import CONTROL_GROUP
from annotator.core.wording import counted, printable

MAX_LEVELS = 101
JSON_OPTION = click.option("--json", "as_json", is_flag=True, help="Print every figure, unrounded, as JSON.")


@click.group()
def agreement() -> None:
    """Measure how well raters agree, from files. Needs no server."""


def _levels(scale: str) -> range:
    ends = re.fullmatch(r"(-?\d{1,6})\s*(?:-|–|\.\.|:|,)\s*(-?\d{1,6})", scale.strip())
    levels = range(int(ends[1]), int(ends[2]) + 1) if ends else range(0)
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise BadInput(
            f"--scale {scale}: give the lowest and highest of 2 to {MAX_LEVELS} scores, such as 1-6."
        )
    return levels


def _flat(figures: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    """Headline estimates as plain numbers, with their intervals and any reasons beside them."""
    estimates = {name: figures[key] for name, key in names.items()}
    return {
        "n": figures["n"],
        "participants": figures["participants"],
        **{name: one["value"] for name, one in estimates.items()},
        "intervals": {
            name: None if one["low"] is None else [one["low"], one["high"]] for name, one in estimates.items()
        },
        "reasons": {name: one["why"] for name, one in estimates.items() if one["why"]},
    }


def _finish(result: dict[str, Any], text: Iterable[str], as_json: bool, problems: list[str]) -> None:
    if as_json:
        click.echo(json.dumps({**result, "errors": problems}, indent=1, allow_nan=False))
    else:
        click.echo("\n\n".join([*text, *map(printable, result["notes"])]))
    _fail_on(problems)


def _fail_on(problems: list[str]) -> None:
    for problem in problems:
        click.echo(f"Error: {problem}", err=True)
    if problems:
        raise SystemExit(1)


@agreement.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@click.option("--scale", default="1-5", show_default=True, help="The scale's lowest and highest score.")
@click.option(
    "--control", default=CONTROL_GROUP, show_default=True, help="The group that others are tested against."
)
@click.option(
    "--rater",
    "columns",
    multiple=True,
    metavar="COLUMN",
    help="For a table with a column for each rater. Repeat it.",
)
@JSON_OPTION
def ratings(
    files: tuple[Path, ...], scale: str, control: str, columns: tuple[str, ...], as_json: bool
) -> None:
    """Weighted kappa, ICC and more for ordinal scores.

    FILE is a CSV, TSV or XLSX table with the columns item, rater and score, and optionally aspect,
    participant, group and round. A NeuroFace SLP_Assessment sheet and facegold's own ratings.csv work as they
    are. Several files are pooled.
    """
    from annotator.core.rating_summary import FURTHER_FIGURES, PAIR_FIGURES, summarise_ratings
    from annotator.formats.rating_sheets import gather_ratings, read_entries
    from annotator.reports.agreement import prose, rating_tables

    levels = _levels(scale)
    entries, problems = [], []
    for path in files:
        try:
            entries += read_entries(path, levels, columns)
        except (BadInput, OSError) as error:
            problems.append(in_words(error))
    if not entries:
        _fail_on(problems)
    sheets = gather_ratings(entries)
    summary = summarise_ratings(sheets.ratings, sheets.aspects, levels, control)
    headline = summary["aspects"][-1]
    notes = [prose.left_out(sheets.left_out, "item"), *sheets.wrong_totals]
    if summary["items_with_one_rater"]:
        raters = prose.listed(summary["raters"])
        notes.append(
            f"Items that only one rater scored: {summary['items_with_one_rater']}. Raters: {raters}."
        )
    if unfiled := summary["items_without_participant"]:
        notes.append(
            f"Items without a participant ({unfiled}) count as one person each and are in no group. If "
            "someone appears in several, add a column headed participant, or the intervals are too narrow."
        )
    result = {
        **_flat(headline, {name: name for name in PAIR_FIGURES + FURTHER_FIGURES}),
        "aspect": headline["key"],
        "table": headline["table"],
        **summary,
        "left_out": {reason: count for reason, count in sorted(sheets.left_out.items()) if count},
        "notes": list(filter(None, notes)),
    }
    _finish(result, rating_tables.as_text(summary), as_json, problems)


@agreement.command()
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
@click.option(
    "--frames",
    "sheet",
    type=click.Path(path_type=Path),
    help="A table with the columns file and participant, and optionally group and task.",
)
@JSON_OPTION
def landmarks(a: Path, b: Path, sheet: Path | None, as_json: bool) -> None:
    """nRMSE between two people's 68 points.

    A and B are folders of .pts files, which are paired by name. Subfolders are included.
    """
    from annotator.core.landmark_summary import summarise_landmarks
    from annotator.formats.pts_folders import read_pairs
    from annotator.reports.agreement import landmark_tables

    pairs = read_pairs(a, b, sheet)
    summary = summarise_landmarks(pairs.first, pairs.second, pairs.frames)
    if summary is None:
        _fail_on(pairs.problems)
        raise BadInput(f"{a} and {b}: no pair of files has points that can be compared.")
    notes = [
        f"Left out: {counted(len(names), 'file')} that only {folder} has, such as {names[0]}."
        for folder, names in zip((a, b), pairs.unpaired, strict=True)
        if names
    ]
    if empty := len(pairs.frames) - summary["n"]:
        notes.append(f"Left out: {counted(empty, 'pair')} with no points that can be compared.")
    if unfiled := summary["frames_without_participant"]:
        notes.append(
            f"Frames without a participant ({unfiled}) count as one person each. If someone appears in "
            "several, name the participants with --frames, or the intervals are too narrow."
        )
    names = {"mean_nrmse_pct": "mean", "under_2_pct": "under_2_pct", "under_5_pct": "under_5_pct"}
    result = {
        **_flat(summary, names),
        **{f"{key}_nrmse_pct": summary[key] for key in ("sd", "median", "max")},
        **{key: summary[key] for key in ("points_left_out", "forms", "parts", "groups", "tasks", "worst")},
        **{key: summary[key] for key in ("points", "curve")},
        "only_in_a": pairs.unpaired[0],
        "only_in_b": pairs.unpaired[1],
        "notes": notes,
    }
    _finish(result, landmark_tables.as_text(summary), as_json, pairs.problems)


@agreement.command()
@click.argument("a", type=click.Path(path_type=Path))
@click.argument("b", type=click.Path(path_type=Path))
@click.option(
    "--tier", "tiers", multiple=True, help="Compare only this tier, or these. By default the brows'."
)
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="TEXT=LABEL",
    help="Count a text, or all of a tier, as this label: up=raise. With no LABEL, leave it out.",
)
@click.option("--fps", type=click.FloatRange(1, 1000), help="For a table that has frames and no seconds.")
@click.option(
    "--participants", type=click.Path(path_type=Path), help="A table with the columns file and participant."
)
@JSON_OPTION
def intervals(
    a: Path,
    b: Path,
    tiers: tuple[str, ...],
    labels: tuple[str, ...],
    fps: float | None,
    participants: Path | None,
    as_json: bool,
) -> None:
    """F1, edges and frame-wise kappa between two sets of eyebrow events.

    A and B are EAF, TextGrid or CSV files. They may be folders of them too, which are paired by name, or
    tables with a column headed video. If one holds the suggestions of “facegold brows”, classes A to C count
    as its events, and each class is measured against the other as in Rauzy and Goujon's Table 2.
    """
    from annotator.formats.interval_sets import read_participants, read_set
    from annotator.reports.agreement import interval_tables
    from annotator.reports.agreement.interval_pairs import Reading, compare_sets

    if wrong := next((one for one in labels if "=" not in one), None):
        raise BadInput(f"--label {wrong}: give TEXT=LABEL, such as up=raise.")
    reading = Reading(tiers, dict(one.rsplit("=", 1) for one in labels), fps)
    sets = read_set(a), read_set(b)
    problems = [problem for one in sets for problem in one.problems]
    if not all(one.recordings for one in sets):
        _fail_on(problems)
    summary, notes = compare_sets(*sets, reading, read_participants(participants) if participants else {})
    estimates = {name: name for name, one in summary.items() if isinstance(one, dict) and "value" in one}
    result = {**summary, **_flat({**summary, "n": summary["recordings"]}, estimates), "notes": notes}
    _finish(result, interval_tables.as_text(summary), as_json, problems)
