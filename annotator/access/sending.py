"""Handing over a file of the data folder, once the access check has passed."""

from pathlib import Path
from urllib.parse import quote

from django.conf import settings
from django.http import FileResponse, HttpResponse, HttpResponseBase


def whole_file_response(path: Path, content_type: str) -> HttpResponseBase:
    """Behind nginx this only names the file, which nginx then sends, in ranges if it was asked for any."""
    if settings.MEDIA_ACCEL_PREFIX:
        inside = settings.MEDIA_ACCEL_PREFIX + quote(path.relative_to(settings.DATA_DIR).as_posix())
        return HttpResponse(content_type=content_type, headers={"X-Accel-Redirect": inside})
    whole = FileResponse(path.open("rb"), content_type=content_type)
    whole.block_size = 256 * 1024
    del whole["Content-Disposition"]
    return whole
