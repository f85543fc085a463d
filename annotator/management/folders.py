"""Where a lab's data lives."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return Path(os.environ.get("FACEGOLD_DATA") or platformdirs.user_data_path("facegold")).resolve()
