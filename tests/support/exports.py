"""Freezing and exporting as an admin does, through the pages."""

import csv
import io
import zipfile

from tests.support import studies as make


def freeze(study, name="v1", by=None, **fields):
    form = {"name": name, "validation_pct": 15, "test_pct": 15, "seed": 1} | fields
    make.client_for(by or make.admin_of(study)).post(f"/studies/{study.pk}/releases/new/", form)
    make.run_jobs()
    return study.releases.get(name=name)


def request_zip(study, release=None, by=None, **fields):
    """The page as it is once the job has run."""
    client = make.client_for(by or make.admin_of(study))
    page = f"/releases/{release.pk}/" if release else f"/studies/{study.pk}/export/"
    client.post(page, {"use": "own", "formats": ["pts", "csv"], "extras": ["pictures"]} | fields)
    make.run_jobs()
    return client.get(page)


def zip_bytes(study, release=None, by=None, **fields):
    page = request_zip(study, release, by, **fields)
    assert page.context["job"].state == "done", page.context["job"].message
    return page.client.get(f"/exports/{page.context['export'].pk}/").getvalue()


def download(study, release=None, by=None, **fields):
    return zipfile.ZipFile(io.BytesIO(zip_bytes(study, release, by, **fields)))


def table(archive, name):
    return list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"), newline="")))


def everything_in(archive):
    """The names and contents of its files, with those of the workbooks and arrays among them."""
    contents = [archive.read(name) for name in archive.namelist()]
    inner = [everything_in(zipfile.ZipFile(io.BytesIO(one))) for one in contents if one.startswith(b"PK\3\4")]
    return b"\n".join([*(name.encode() for name in archive.namelist()), *contents, *inner])
