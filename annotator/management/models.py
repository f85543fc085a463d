"""facegold models"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import click

from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput
from annotator.vision import weights
from annotator.vision.engines import catalog

Item = TypeVar("Item")


@click.group(invoke_without_command=True)
@click.pass_context
def models(context: click.Context) -> None:
    """List, fetch, add or verify the engines' weights.

    FACEGOLD_MODELS names the folder that holds them. FACEGOLD_OFFLINE=1 switches all downloads off.
    """
    if context.invoked_subcommand is None:
        context.invoke(list_engines)


@models.command("list")
def list_engines() -> None:
    """Show which engines have their weights. This is the default."""
    click.echo(f"Models folder: {weights.models_folder()}")
    for name, about in catalog.ENGINES.items():
        files = weights.installed_files(name)
        click.echo(f"\n{name}: {'installed' if files else 'missing'}\n  {about.description}")
        for file in files:
            click.echo(f"  {_describe(name, file)}")
        if not files:
            click.echo(f"  {catalog.supply_hint(name)}")
    choice = catalog.best_at_hand()
    click.echo(f"\nDefault engine: {choice.name}. {choice.reason}")


@models.command()
@click.argument("engines", nargs=-1, type=click.Choice(catalog.DOWNLOADED))
def fetch(engines: tuple[str, ...]) -> None:
    """Download weights that are missing or damaged, for all engines unless some are named."""

    def fetch_one(name: str) -> str:
        catalog.fetch_weights(name)
        return f"{name}: installed"

    _for_each(engines or catalog.DOWNLOADED, fetch_one)


@models.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def add(files: tuple[Path, ...]) -> None:
    """Check FILES and copy them into the models folder.

    Each is FAN's weights, the mediapipe 0.10.21 wheel, or one of the mesh's three .tflite files.
    """

    def add_one(source: Path) -> str:
        name, added = catalog.add_weights(source)
        return "\n".join(f"{name}: added {_describe(name, file)}" for file in added)

    _for_each(files, add_one)


@models.command()
def verify() -> None:
    """Check that the installed weights are intact and that their engines load."""

    def verify_one(name: str) -> str:
        if not catalog.is_installed(name):
            return f"{name}: missing, so nothing to verify"
        return f"{name}: intact, SHA-256 {catalog.load_engine(name).weights_sha256}"

    _for_each(catalog.ENGINES, verify_one)


def _describe(engine: str, file: Path) -> str:
    other = engine == "fan" and not weights.is_published_fan(sha256_of(file))
    return f"{file.name} ({file.stat().st_size / 1e6:.1f} MB{', not the published 2DFAN-4' if other else ''})"


def _for_each(items: Iterable[Item], action: Callable[[Item], str]) -> None:
    failed = False
    for item in items:
        try:
            click.echo(action(item))
        except (BadInput, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            failed = True
    if failed:
        raise SystemExit(1)
