"""Everything in one command: migrate, start the workers, make the demo, serve."""

import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import click
import django
from django.conf import settings
from django.db import connection
from django.urls import reverse
from filelock import FileLock, Timeout

from annotator.actions.demo import start_demo
from annotator.actions.links import issue_sign_in
from annotator.actions.people import ensure_owner
from annotator.actions.presence import note_address
from annotator.core.errors import BadInput
from annotator.management.database import is_out_of_date, migrate
from annotator.models import Job, Study, User
from annotator.vision.engines import catalog
from webapp.http import listening_server, serve_until_interrupted
from webapp.listening import Listening
from webapp.supervisor import Supervisor

DEMO_WAIT_S = 45


def fetch_engines() -> None:
    """In the background, so that the default engine is in place by the time a study needs it."""
    for engine in ("mesh", "fan"):
        # A study's overview says what is missing and how to supply it.
        with suppress(catalog.MissingWeights):
            catalog.fetch_weights(engine)


def migrate_apart() -> None:
    """In a process of its own, because migrating leaves 45 MB behind."""
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=django.setup) as pool:
        pool.submit(migrate).result()


def wait_for_demo(study: Study) -> None:
    click.echo("Making the demo study …", err=True)
    deadline = time.monotonic() + DEMO_WAIT_S
    while study.jobs.filter(state__in=Job.UNDER_WAY).exists() and time.monotonic() < deadline:
        time.sleep(0.1)


def announce(listening: Listening, owner: User) -> None:
    address, certificate = listening.address, listening.certificate
    lines = [f"\nfacegold is running at {address}", f"Its data is in {settings.DATA_DIR}", ""]
    if certificate and certificate.is_generated:
        lines.append("Each browser will warn about the certificate once. Go on only if it shows this one.")
    if certificate:
        lines += [f"Certificate's SHA-256 fingerprint: {certificate.fingerprint}", ""]
    lines.append("Sign in with one of these links. Each works once; starting again prints new ones.")
    for user in (owner, *User.objects.filter(is_demo=True).order_by("pk")):
        lines.append(f"  {user!s:<18} {address}{reverse('use-link', args=[issue_sign_in(user)])}")
    click.echo("\n".join([*lines, "", "Ctrl-C stops it."]))


def run_embedded(listening: Listening, *, demo: bool) -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.default_int_handler)
    try:
        only_server = FileLock(settings.DATA_DIR / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise BadInput(f"facegold is already running on {settings.DATA_DIR}.") from None
    with only_server, suppress(KeyboardInterrupt):
        if is_out_of_date():
            migrate_apart()
        owner = ensure_owner()
        server = listening_server(listening)
        try:
            with Supervisor():
                threading.Thread(target=fetch_engines, daemon=True).start()
                if demo and (study := start_demo(owner)):
                    wait_for_demo(study)
                with suppress(OSError):  # A full disk.
                    note_address(listening.address)
                announce(listening, owner)
                connection.close()
                serve_until_interrupted(server)
        finally:
            server.stop()
