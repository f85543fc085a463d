"""Import this first in a benchmark that needs the database: it sets Django up on a scratch data folder."""

import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()
