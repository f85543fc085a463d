"""What goes wrong is logged so that it can be found, and without what it was about."""

import errno
import io
import json
import logging

import pytest

from annotator.actions.jobs import queue_job
from annotator.models import Job
from annotator.reports import system
from tests.support.studies import admin_of, client_for, run_jobs
from webapp.logs import SafeFormatter
from workers.handlers import HANDLERS

NAME = "Jane_Doe.mp4"


@pytest.fixture
def events():
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(SafeFormatter())
    logging.root.addHandler(handler)

    def read():
        assert "Jane" not in handler.stream.getvalue()
        return [json.loads(line) for line in handler.stream.getvalue().splitlines()]

    yield read
    logging.root.removeHandler(handler)


def fail(*_):
    try:
        raise OSError(errno.EISDIR, "Is a directory", NAME)
    except OSError as error:
        raise ValueError(f"Cannot read {NAME}") from error


def test_a_failed_job_is_logged_with_its_errors_types_and_places(study, events, monkeypatch):
    monkeypatch.setitem(HANDLERS, Job.Kind.PLAN, fail)
    job = queue_job(Job.Kind.PLAN, study, file_name=NAME)

    run_jobs()

    [event] = events()
    assert str(job.pk) in event["message"]
    assert [(e["type"], e["code"]) for e in event["errors"]] == [
        ("ValueError", None),
        ("IsADirectoryError", "EISDIR"),
    ]
    assert event["errors"][0]["at"][-1].endswith(" fail")


def test_a_failed_request_is_logged_by_its_route(study, events, monkeypatch):
    monkeypatch.setattr(system, "disk", fail)
    client = client_for(admin_of(study))
    client.raise_request_exception = False

    client.get(f"/server/?search={NAME}")

    [event] = events()
    assert (event["route"], event["status"], event["level"]) == ("server/", 500, "ERROR")


def test_of_a_librarys_words_only_the_fixed_ones_and_numbers_are_kept(events):
    library = logging.getLogger("library")

    library.warning("Try %d of %s: %r", 3, NAME, KeyError(NAME))
    library.warning("Task %(name)s failed", {"name": NAME})
    library.warning(f"Cannot read {NAME}", extra={"file": NAME})
    library.warning(KeyError(NAME))

    assert [event["message"] for event in events()] == [
        "Try 3 of …: 'KeyError'",
        "Task %(name)s failed",
        "",
        "",
    ]
