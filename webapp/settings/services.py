"""The address, the database, the broker and the log."""

import gc
from urllib.parse import urlsplit

from annotator.core.errors import BadInput
from webapp.logs import log_settings
from webapp.settings.folders import DATA_DIR, env

# Imports and exports make many lists and few cycles, and at the default of 700 they keep the collector busy.
gc.set_threshold(50_000)

# The https address that links for other people must use. Empty: the address of the request at hand.
SITE_ADDRESS = env.str("FACEGOLD_ADDRESS", default="").lower().rstrip("/").removesuffix(":443")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", *env.list("FACEGOLD_HOSTS", default=[])]
if SITE_ADDRESS:
    _site = urlsplit(SITE_ADDRESS)
    if _site.scheme != "https" or not _site.hostname or _site.path:
        raise BadInput(f"FACEGOLD_ADDRESS is {SITE_ADDRESS}, and must be like https://facegold.example.org.")
    ALLOWED_HOSTS.append(_site.netloc.removesuffix(f":{_site.port}"))
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # HSTS binds every port of a host, so it is sent only where facegold has the host's own HTTPS port.
    if _site.port is None:
        SECURE_HSTS_SECONDS = 365 * 24 * 3600
        SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Set by `facegold serve`, which starts its workers itself.
SUPERVISED = env.bool("FACEGOLD_SUPERVISED", default=False)

# Set behind nginx, which then sends a media file itself once the access check has passed.
MEDIA_ACCEL_PREFIX = env.str("FACEGOLD_ACCEL_PREFIX", default="")

if env.str("DATABASE_URL", default=""):
    DATABASES = {"default": env.db()}
    DATABASES["default"]["PASSWORD"] = env.str("DATABASE_PASSWORD", default=DATABASES["default"]["PASSWORD"])
    # PostgreSQL would take longer to compile a large study's queries than to run them.
    _options = {"connect_timeout": 5, "options": "-c jit=off"}
    DATABASES["default"]["OPTIONS"] = _options | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "facegold.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
            },
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDED_BROKER = DATA_DIR / "broker.sqlite3"
CELERY = {
    "broker_url": env.str("REDIS_URL", default="") or f"sqla+sqlite:///{EMBEDDED_BROKER}",
    "broker_password": env.str("REDIS_PASSWORD", default=None),
    "broker_connection_max_retries": None,
    "broker_connection_retry_on_startup": True,
    # A request that finds the broker down gives up at once; the sweeper delivers its job later.
    "broker_transport_options": {"max_retries": 0},
    "task_ignore_result": True,
    "worker_prefetch_multiplier": 1,
    "worker_enable_remote_control": False,
}

LOGGING = log_settings(in_full=env.bool("FACEGOLD_FULL_LOG", default=False))
