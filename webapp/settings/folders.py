"""Where the product and its data are."""

import os
import stat
from contextlib import suppress
from pathlib import Path

import environ

from annotator.management.folders import data_folder
from webapp.secret import stored_secret

# A variable NAME can also be given as NAME_FILE, the file that holds its value.
env = environ.FileAwareEnv()
PACKAGE_DIR = Path(__file__).resolve().parents[1]
# A wheel carries static/ and templates/ inside this package; a checkout has them beside it.
ASSET_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

# Whatever a process with these settings writes is about patients, and private to its owner.
os.umask(0o077)
DATA_DIR = data_folder()
DATA_DIR.mkdir(parents=True, exist_ok=True)
# A folder that was made by hand or copied may be open to others. One like /tmp is meant to be.
if DATA_DIR.stat().st_mode & 0o077 and not DATA_DIR.stat().st_mode & stat.S_ISVTX:
    with suppress(PermissionError):
        DATA_DIR.chmod(0o700)
MEDIA_ROOT = DATA_DIR / "media"
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
MAX_UPLOAD_BYTES = 20 * 1024**3

SECRET_KEY = env.str("FACEGOLD_SECRET_KEY", default="") or stored_secret(DATA_DIR / "secret-key")
