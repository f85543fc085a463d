"""The site as the embedded server and gunicorn call it."""

import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
site = get_wsgi_application()
reverse("healthz")  # Loads every page's module now, so that the first visitor does not wait for that.


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    response = site(environ, start_response)
    # What is left of a refused upload: cheroot would read it into memory whole, and nginx would answer 502.
    if getattr(environ["wsgi.input"], "remaining", 0) <= settings.MAX_UPLOAD_BYTES:
        while environ["wsgi.input"].read(1024**2):
            pass
    return response
