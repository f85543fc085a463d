"""The facegold command."""

import os
from importlib import import_module
from typing import Any

import click

from annotator.core.errors import BadInput, in_words
from annotator.core.outages import outage_behind
from webapp import __version__

# Each module defines a click command of the module's own name.
SUBCOMMANDS = {
    "serve": "webapp.serve",
    "scheduler": "webapp.scheduler",
    "link": "annotator.management.link",
    "import": "annotator.management.importing",
    "record": "annotator.management.record",
    "release": "annotator.management.release",
    "export": "annotator.management.export",
    "verify": "annotator.management.verify",
    "backup": "annotator.management.backup",
    "restore": "annotator.management.restore",
    "move": "annotator.management.move",
    "bias": "annotator.management.bias",
    "train": "annotator.management.train",
    "landmarks": "annotator.management.landmarks",
    "brows": "annotator.management.brows",
    "agreement": "annotator.management.agreement",
    "models": "annotator.management.models",
}


class Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS:
            return None
        module = SUBCOMMANDS[cmd_name]
        return getattr(import_module(module), module.rpartition(".")[2])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone.
        except (BadInput, OSError) as error:
            raise click.ClickException(in_words(error)) from error
        except Exception as error:
            if not (outage := outage_behind(error)):
                raise
            raise click.ClickException(outage) from error


@click.group(cls=Subcommands)
@click.version_option(__version__, message="facegold %(version)s")
def main() -> None:
    """Turn clinical face videos into a gold-standard data set."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
