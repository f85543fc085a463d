"""gunicorn behind nginx. WEB_CONCURRENCY sets the number of processes."""

import os

from webapp.logs import log_settings

wsgi_app = "webapp.wsgi:application"
preload_app = True
# Each thread holds a connection to PostgreSQL.
workers = int(os.environ.get("WEB_CONCURRENCY") or min(max(os.cpu_count() or 1, 2), 8))
threads = 8
graceful_timeout = 8  # Docker waits for ten seconds.
umask = 0o077
control_socket_disable = True
logconfig_dict = log_settings()
