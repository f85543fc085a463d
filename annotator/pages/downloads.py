"""Sending a report, or one of its tables or charts."""

from collections.abc import Mapping

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotator.actions.audit import record
from annotator.models import Member
from annotator.reports.agreement.files import csv_bytes, file_name
from annotator.reports.agreement.table import Table
from annotator.reports.chart import Chart

PICTURE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
CONTENT_TYPES = PICTURE_TYPES | {"csv": "text/csv; charset=utf-8", "html": "text/html; charset=utf-8"}


def attachment(admin: Member, content: bytes, name: str, extension: str) -> HttpResponse:
    """A chart is not logged, since pages show theirs from the same address."""
    if extension not in PICTURE_TYPES:
        record(admin.user, "report.downloaded", admin.study, report=name)
    synthetic = admin.study.synthetic
    disposition = content_disposition_header(True, file_name(f"{name}.{extension}", synthetic=synthetic))
    return HttpResponse(content, CONTENT_TYPES[extension], headers={"Content-Disposition": disposition})


def table_or_chart(
    admin: Member, tables: Mapping[str, Table], charts: Mapping[str, Chart], name: str, extension: str
) -> HttpResponse:
    synthetic = admin.study.synthetic
    if extension == "csv" and name in tables:
        content = csv_bytes(tables[name], synthetic=synthetic)
    elif extension in PICTURE_TYPES and name in charts:
        content = charts[name].render(extension, synthetic=synthetic)
    else:
        raise Http404
    return attachment(admin, content, name, extension)
