"""The embedded HTTP server."""

import logging
import socket
import ssl
import threading
import time
from typing import Any

from cheroot import server, wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter
from django.conf import settings

from webapp.listening import Listening
from webapp.wsgi import application

THREADS = 16
TLS_HANDSHAKE = b"\x16"
log = logging.getLogger(__name__)


class LateHandshake(BuiltinSSLAdapter):
    """cheroot shakes hands in its one accepting thread, where a silent client would hold everyone up."""

    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        secure = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return secure, {"wsgi.url_scheme": "https"}


class SecureConnection(server.HTTPConnection):
    has_shaken_hands = False

    def communicate(self) -> bool:
        if self.has_shaken_hands:
            return bool(super().communicate())
        try:
            # socket.socket's own methods reach the connection beneath the encryption.
            if socket.socket.recv(self.socket, 1, socket.MSG_PEEK) != TLS_HANDSHAKE:
                socket.socket.recv(self.socket, 65536)
                refusal = f"HTTP/1.0 400 Bad Request\r\n\r\nfacegold needs HTTPS: {settings.SITE_ADDRESS}\n"
                socket.socket.sendall(self.socket, refusal.encode())
                return False
            self.socket.do_handshake()
        except OSError:
            return False  # Most often a browser that has yet to be told to trust the certificate.
        self.has_shaken_hands = True
        return True


class Server(wsgi.Server):
    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: Any = False) -> None:
        # cheroot's own words may quote the request.
        log.log(level, "A connection failed.", exc_info=traceback)


def listening_server(listening: Listening) -> Server:
    place = (listening.host, listening.port)
    http = Server(place, application, numthreads=THREADS, request_queue_size=256, shutdown_timeout=1)
    http.max_request_body_size = settings.MAX_UPLOAD_BYTES
    http.keep_alive_conn_limit = 256
    if certificate := listening.certificate:
        http.ssl_adapter = LateHandshake(str(certificate.file), str(certificate.key_file))
        http.ConnectionClass = SecureConnection
    http.prepare()
    return http


def serve_until_interrupted(http: Server) -> None:
    """Not in the main thread: Ctrl-C could land inside cheroot's queue, whose threads then never stop."""
    serving = threading.Thread(target=http.serve, daemon=True)
    serving.start()
    while serving.is_alive():
        time.sleep(1)
