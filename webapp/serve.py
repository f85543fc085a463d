"""facegold serve"""

import os
from pathlib import Path
from typing import Any

import click

from annotator.management.database import data_option

PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--demo", is_flag=True, help="On the first start, make a synthetic study to click through.")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="Default: 8000 or the next free one; 8443 with --share."
)
@click.option("--share", is_flag=True, help="Let colleagues on your network in, over HTTPS.")
@click.option("--name", help="With --share: this computer's name or IP address, as colleagues reach it.")
@click.option("--certificate", type=PEM_FILE, help="With --share: your own certificate. Default: generated.")
@click.option("--key", type=PEM_FILE, help="The certificate's private key, if it is in a file of its own.")
@click.option("--listen", metavar="IP", help="With --share: listen on this one address. Default: on all.")
@data_option
def serve(demo: bool, port: int | None, share: bool, **sharing: Any) -> None:
    """Start the web server and the workers. Ctrl-C stops them all."""
    import django

    from webapp import listening

    if not share and (given := [option for option, value in sharing.items() if value]):
        raise click.UsageError(f"--{given[0]} needs --share: plain HTTP stays on this computer.")
    if sharing["key"] and not sharing["certificate"]:
        raise click.UsageError("--key needs --certificate.")
    place = listening.shared(port, **sharing) if share else listening.private(port)
    # Through the environment, so that the settings and every worker see them.
    os.environ["FACEGOLD_SUPERVISED"] = "1"
    if share:
        os.environ["FACEGOLD_ADDRESS"] = place.address
    django.setup()
    from webapp.embedded import run_embedded

    run_embedded(place, demo=demo)
