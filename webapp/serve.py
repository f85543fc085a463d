"""facegold serve"""

import click

from annotator.management.database import data_option


@click.command()
@click.option("--demo", is_flag=True, help="On the first start, make a synthetic study to click through.")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8000, or the next free one.")
@data_option
def serve(demo: bool, port: int | None) -> None:
    """Start the web server and the workers. Ctrl-C stops them all."""
    import django

    django.setup()
    from webapp.embedded import run_embedded

    run_embedded(port, demo=demo)
