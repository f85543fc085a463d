"""facegold link"""

import click

from annotator.core.errors import BadInput
from annotator.management.database import data_option, open_database


@click.command()
@click.argument("username")
@click.option("--address", default="http://127.0.0.1:8000", show_default=True, help="Where the server runs.")
@data_option
def link(username: str, address: str) -> None:
    """Print a one-time sign-in link for someone who forgot their password."""
    open_database()
    from django.urls import reverse

    from annotator.actions.links import issue_sign_in
    from annotator.models import User

    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        known = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
        raise BadInput(f"There is no user {username}. The users are: {known}.")
    click.echo(address.rstrip("/") + reverse("use-link", args=[issue_sign_in(user)]))
