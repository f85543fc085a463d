"""The product's settings on a scratch data folder."""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

os.environ["FACEGOLD_DATA"] = tempfile.mkdtemp(prefix="facegold-tests-")
os.environ["FACEGOLD_FULL_LOG"] = "1"
atexit.register(shutil.rmtree, os.environ["FACEGOLD_DATA"], ignore_errors=True)
if os.environ.get("REDIS_URL") and (process := os.environ.get("PYTEST_XDIST_WORKER")):
    # A Redis database for each parallel process, or its workers would take another's messages.
    os.environ["REDIS_URL"] = (
        urlsplit(os.environ["REDIS_URL"])._replace(path=process.removeprefix("gw")).geturl()
    )

from webapp.settings import *  # noqa: F403
from webapp.settings import DATA_DIR, DATABASES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads and worker processes share it under the product's own locking rules.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "facegold.sqlite3"}
