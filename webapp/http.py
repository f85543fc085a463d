"""The embedded HTTP server."""

import errno
import socket
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from cheroot import wsgi
from django.conf import settings

from annotator.core.errors import BadInput
from webapp.wsgi import application

HOST = "127.0.0.1"
DEFAULT_PORTS = range(8000, 8020)
THREADS = 16


def draining_application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    response = application(environ, start_response)
    # cheroot would read what is left of a refused upload in one piece, into memory.
    if getattr(environ["wsgi.input"], "remaining", 0) <= settings.MAX_UPLOAD_BYTES:
        while environ["wsgi.input"].read(1024**2):
            pass
    return response


def _free_port(port: int) -> int | None:
    """Port 0 becomes a number here, or cheroot would bind it so that a restart has to wait a minute."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return None


def listening_server(port: int | None) -> wsgi.Server:
    free = next(filter(None, map(_free_port, DEFAULT_PORTS if port is None else [port])), None)
    if free is None:
        raise BadInput(f"Port {port or DEFAULT_PORTS[0]} is in use. Choose another with --port.")
    server = wsgi.Server(
        (HOST, free), draining_application, numthreads=THREADS, request_queue_size=256, shutdown_timeout=1
    )
    server.max_request_body_size = settings.MAX_UPLOAD_BYTES
    server.keep_alive_conn_limit = 256
    server.prepare()
    return server
