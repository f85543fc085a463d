"""Where the product and its data are."""

from pathlib import Path

import environ

from annotator.management.folders import data_folder
from webapp.secret import stored_secret

env = environ.Env()
PACKAGE_DIR = Path(__file__).resolve().parents[1]
# A wheel carries static/ and templates/ inside this package; a checkout has them beside it.
ASSET_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DATA_DIR = data_folder()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
MEDIA_ROOT = DATA_DIR / "media"
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
MAX_UPLOAD_BYTES = 20 * 1024**3

SECRET_KEY = env.str("FACEGOLD_SECRET_KEY", default="") or stored_secret(DATA_DIR / "secret-key")
