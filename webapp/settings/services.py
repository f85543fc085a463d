"""The address, the database, the broker and the log."""

import gc

from webapp.settings.folders import DATA_DIR, env

# Imports and exports make many lists and few cycles, and at the default of 700 they keep the collector busy.
gc.set_threshold(50_000)

# The https address that links for other people must use. Empty: the address of the request at hand.
SITE_ADDRESS = env.str("FACEGOLD_ADDRESS", default="").rstrip("/")
ALLOWED_HOSTS = env.list("FACEGOLD_HOSTS", default=["127.0.0.1", "localhost"])

# Set behind nginx, which then sends a media file itself once the access check has passed.
MEDIA_ACCEL_PREFIX = env.str("FACEGOLD_ACCEL_PREFIX", default="")

if env.str("DATABASE_URL", default=""):
    DATABASES = {"default": env.db()}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "facegold.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            },
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDED_BROKER = DATA_DIR / "broker.sqlite3"
CELERY = {
    "broker_url": env.str("REDIS_URL", default="") or f"sqla+sqlite:///{EMBEDDED_BROKER}",
    "broker_connection_max_retries": None,
    "broker_connection_retry_on_startup": True,
    # A request that finds the broker down gives up at once; the sweeper delivers its job later.
    "broker_transport_options": {"max_retries": 0},
    "task_ignore_result": True,
    "worker_prefetch_multiplier": 1,
    "worker_enable_remote_control": False,
    "worker_hijack_root_logger": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
