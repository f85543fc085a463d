"""facegold bias"""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.core.errors import BadInput
from annotator.core.wording import printable
from annotator.management.database import data_option, open_database
from annotator.management.studies import chosen_release, chosen_study, progress_bar, study_option

if TYPE_CHECKING:
    from annotator.models import BiasReport


def _write(report: "BiasReport", folder: Path) -> None:
    from annotator.actions.audit import record
    from annotator.reports.agreement.files import csv_bytes, file_name
    from annotator.reports.bias import layout

    synthetic = report.study.synthetic
    files = {"bias-report.html": layout.standalone_report(report)}
    for name, table in layout.all_tables(report.figures).items():
        files[f"{name}.csv"] = csv_bytes(table, synthetic=synthetic)
    for name, chart in layout.all_charts(report).items():
        files[f"{name}.svg"] = chart.render("svg", synthetic=synthetic)
    record(None, "report.downloaded", report.study, report="bias-report")
    for name, content in files.items():
        (folder / file_name(name, synthetic=synthetic)).write_bytes(content)
    click.echo(f"Wrote the report, its tables and its charts to {folder}.", err=True)


def _show(report: "BiasReport") -> None:
    from annotator.reports.agreement.table import TERMINAL_COLUMNS
    from annotator.reports.bias.findings import cautions, findings
    from annotator.reports.bias.layout import sections

    figures = report.figures
    lines = [f"{one.headline} {one.detail}" for one in findings(figures)] + cautions(figures)
    for line in ["Synthetic data."] * figures["synthetic"] + lines:
        click.echo(textwrap.fill(printable(line), TERMINAL_COLUMNS, subsequent_indent="  "))
    for section in sections(figures):
        for table in section.tables:
            click.echo(f"\n{table.as_text()}")


@click.command()
@click.argument("engines", nargs=-1)
@study_option
@click.option("--release", help="Its name. Default: the newest.")
@click.option(
    "--predictions",
    type=(str, click.Path(path_type=Path)),
    multiple=True,
    metavar="NAME PATH",
    help="Import another program's points from a file, folder or zip. They stay for later reports.",
)
@click.option(
    "--covariates", type=click.Path(path_type=Path), help="Import a sheet of age, sex and the like."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the report, tables and charts.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
@data_option
def bias(
    engines: tuple[str, ...],
    study: str | None,
    release: str | None,
    predictions: tuple[tuple[str, Path], ...],
    covariates: Path | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Score engines against a release, and test them for bias.

    ENGINES are fan, slim, mesh, ert, or a fine-tuned one such as tuned-1. Default: those of the release's
    last report, or else all that are installed.
    """
    open_database()
    from annotator.actions.bias import choose_engines, refresh_bias, usual_engines
    from annotator.actions.covariates import import_covariates
    from annotator.actions.predictions import import_predictions
    from annotator.models import BiasReport

    chosen = chosen_study(study)
    frozen = chosen_release(chosen, release) if release else chosen.releases.last()
    if frozen is None:
        raise BadInput(f"“{chosen}” has no release yet. Make one with “facegold release freeze NAME”.")
    if out:
        out.mkdir(parents=True, exist_ok=True)
    keys = engines or usual_engines(frozen)
    if covariates:
        click.echo(import_covariates(chosen, covariates, by=None), err=True)
    for name, path in predictions:
        click.echo(import_predictions(frozen, name, path, by=None), err=True)
    choose_engines(frozen, keys, by=None)
    with progress_bar("Scoring") as progress:
        refresh_bias(frozen, progress)
    if (report := BiasReport.objects.filter(release=frozen).first()) is None:
        raise BadInput("A participant was withdrawn meanwhile, so the figures were not kept.")
    if as_json:
        click.echo(json.dumps(report.figures, ensure_ascii=False, allow_nan=False))
    else:
        _show(report)
    if out:
        _write(report, out)
