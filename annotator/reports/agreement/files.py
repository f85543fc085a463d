"""A report's tables and charts as files, and the whole of it as one page that needs nothing else."""

from io import StringIO
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from annotator.formats.tables import EXCEL_ENCODING
from annotator.reports.agreement.table import Table

STYLES = ("css/base.css", "css/pages.css", "css/agreement.css")


def file_name(name: str, *, synthetic: bool) -> str:
    return "synthetic-" * synthetic + name


def csv_bytes(table: Table, *, synthetic: bool) -> bytes:
    table.write_csv(text := StringIO(newline=""), synthetic=synthetic)
    return text.getvalue().encode(EXCEL_ENCODING)


def standalone_page(heading: str, body: str, context: dict[str, Any]) -> bytes:
    styles = "".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLES)
    return render_to_string(
        "agreement/standalone.html",
        context | {"heading": heading, "body": body, "standalone": True, "styles": styles},
    ).encode()
