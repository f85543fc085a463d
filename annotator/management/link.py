"""facegold link"""

import click

from annotator.core.errors import BadInput
from annotator.management.database import data_option, open_database


@click.command()
@click.argument("username")
@click.option("--address", help="Where the server runs.  [default: where it last ran]")
@click.option(
    "--reset", is_flag=True, help="Make it a link to choose a new password with, safe to send by chat."
)
@click.option("--lost-phone", is_flag=True, help="Also turn the account's two-factor codes off.")
@data_option
def link(username: str, address: str | None, reset: bool, lost_phone: bool) -> None:
    """Print a one-time sign-in link for someone, and end their lock-out."""
    open_database()
    from django.conf import settings
    from django.urls import reverse

    from annotator.actions.credentials import drop_two_factor
    from annotator.actions.links import issue_reset, issue_sign_in
    from annotator.actions.presence import served_address
    from annotator.models import User

    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        known = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
        raise BadInput(f"There is no user {username}. The users are: {known}.")
    if lost_phone:
        drop_two_factor(user, by=None)
    route, token = (
        ("reset-password", issue_reset(user, by=None)) if reset else ("use-link", issue_sign_in(user))
    )
    site = address or settings.SITE_ADDRESS or served_address() or "http://127.0.0.1:8000"
    click.echo(site.rstrip("/") + reverse(route, args=[token]))
