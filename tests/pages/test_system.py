"""The page that shows queues, workers and disk space."""

import os
import re
import shutil
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from annotator.actions.presence import note_presence
from annotator.models import Job
from annotator.reports import system
from tests.support.studies import admin_of, client_for, make_member, make_study


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def shown(study):
    return re.sub(
        r"\s+", " ", strip_tags(client_for(admin_of(study)).get("/server/").text.replace("><", "> <"))
    )


def test_an_admin_sees_each_queues_depth_and_workers_but_nothing_of_another_study(study):
    other = make_study("Another lab's study")
    long_ago = timezone.now() - timedelta(minutes=10)
    for state in ("queued", "queued", "queued", "running", "failed", "failed", "done"):
        Job.objects.create(
            study=other, kind="ingest", state=state, created_at=long_ago, details={"file_name": "P07.mp4"}
        )
    for role in ("media", "training", "scheduler"):
        note_presence(role)
    os.utime(next(system.presence_folder().glob("training@*")), (0, 0))

    page = shown(study)

    assert "tracking videos 1 1 3 10 min 2 " in page
    assert re.findall(r"No worker serves the (\w+) queue", page) == ["quick", "engines", "training"]
    assert not re.search("P07|Another lab|scheduler is not running|none is running", page)
    assert (
        client_for(make_member(study, "annotator", "clinician", "reviewer")).get("/server/").status_code
        == 404
    )


def test_a_stuck_queue_a_missing_scheduler_and_a_full_disk_are_pointed_out(study, monkeypatch):
    Job.objects.create(study=study, kind="plan", created_at=timezone.now() - timedelta(minutes=1))
    note_presence("quick")
    usage = shutil.disk_usage("/")._replace(used=99 * 1024**3, free=1024**3)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)

    page = shown(study)

    assert "Jobs are waiting in the quick queue and none is running" in page
    assert "The scheduler is not running" in page
    assert "The disk is nearly full" in page
    assert "Free on the disk 1.0 GB Out of 100.0 GB" in page
