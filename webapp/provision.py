"""python -m webapp.provision: a deployment's passwords and certificate, before anything else starts."""

from pathlib import Path
from typing import BinaryIO

import click

from annotator.core.errors import BadInput
from webapp import certificates
from webapp.secret import private_draft, stored_secret, write_private


def _install(pem: bytes, target: Path, name: str) -> None:
    with private_draft(pem, target.parent) as draft:
        try:
            certificates.supplied(draft, draft, name)
        except BadInput as error:
            raise BadInput(str(error).replace(str(draft), "What was given")) from None
        draft.replace(target)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("name")
@click.option(
    "--certificate", type=click.File("rb"), help="Your certificate chain and key as PEM; - reads them."
)
def provision(folder: Path, name: str, certificate: BinaryIO | None) -> None:
    """Make in FOLDER what is missing for a server that is reached as NAME."""
    stored_secret(folder / "secrets/postgres-password")
    redis_password = stored_secret(folder / "secrets/redis-password")
    write_private(folder / "secrets/redis.conf", f'requirepass "{redis_password}"\n'.encode())
    file = folder / "tls/certificate.pem"
    try:
        name = certificates.host_name(name)
        if certificate:
            _install(certificate.read(), file, name)
        shown = certificates.kept_or_generated(file, name)
    except BadInput as error:
        raise click.ClickException(str(error)) from None
    origin, end = "generated" if shown.is_generated else "supplied", shown.content.not_valid_after_utc
    click.echo(f"The {origin} certificate is for {', '.join(shown.names)}, until {end:%Y-%m-%d}.")
    click.echo(f"Its SHA-256 fingerprint: {shown.fingerprint}")


if __name__ == "__main__":
    provision(prog_name="python -m webapp.provision")
