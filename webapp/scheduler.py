"""facegold scheduler"""

import signal
import threading
from contextlib import suppress

import click

from annotator.management.database import data_option, migrate


@click.command()
@data_option
def scheduler() -> None:
    """On a server: migrate, then keep recovering lost jobs. `serve` does this by itself."""
    import django

    django.setup()
    from annotator.actions.people import ensure_owner
    from webapp.sweeper import start_sweeping

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        migrate()
        ensure_owner()
        start_sweeping(never := threading.Event())
        never.wait()
