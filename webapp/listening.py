"""Where the embedded server listens: for this computer alone, or over HTTPS for colleagues too."""

import errno
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from annotator.core.errors import BadInput
from annotator.management.folders import data_folder

if TYPE_CHECKING:
    from webapp.certificates import Certificate

LOOPBACK = "127.0.0.1"
PRIVATE_PORTS = range(8000, 8020)
# One port only, since links that were handed out must still work after a restart.
SHARED_PORT = 8443


class Listening(NamedTuple):
    host: str
    port: int
    address: str
    certificate: "Certificate | None" = None


def _free_port(host: str, wanted: Sequence[int]) -> int:
    """Port 0 becomes a number here, or cheroot would bind it so that a restart has to wait a minute."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in wanted:
        try:
            with socket.create_server((host, port), family=family) as probe:
                return int(probe.getsockname()[1])
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise BadInput(f"Port {wanted[0]} is in use. Choose another with --port.")


def private(port: int | None) -> Listening:
    port = _free_port(LOOPBACK, PRIVATE_PORTS if port is None else [port])
    return Listening(LOOPBACK, port, f"http://{LOOPBACK}:{port}")


def shared(
    port: int | None, name: str | None, listen: str | None, certificate: Path | None, key: Path | None
) -> Listening:
    from webapp import certificates

    name = certificates.host_name(name or socket.gethostname())
    if certificate:
        shown = certificates.supplied(certificate, key or certificate, name)
    else:
        shown = certificates.kept_or_generated(data_folder() / "certificate.pem", name)
    host = listen or "0.0.0.0"
    port = _free_port(host, [SHARED_PORT if port is None else port])
    in_address = f"[{name}]" if ":" in name else name
    return Listening(host, port, f"https://{in_address}:{port}".removesuffix(":443"), shown)
