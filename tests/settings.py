"""The product's settings on a scratch data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["FACEGOLD_DATA"] = tempfile.mkdtemp(prefix="facegold-tests-")
atexit.register(shutil.rmtree, os.environ["FACEGOLD_DATA"], ignore_errors=True)

from webapp.settings import *  # noqa: F403
from webapp.settings import DATA_DIR, DATABASES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads and worker processes share it under the product's own locking rules.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "facegold.sqlite3"}
