#!/usr/bin/env python3
"""Django's own commands, such as makemigrations, for developers."""

import os
import sys

from django.core.management import execute_from_command_line

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
execute_from_command_line(sys.argv)
