import time
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from annotator.actions import jobs
from annotator.actions.recordings import receive_upload
from annotator.core.file_names import Filing
from annotator.models import Job
from tests.support import studies as make
from tests.support.clips import write_numbered_clip
from tests.support.server import wait_for_jobs
from workers.handlers import HANDLERS


def upload_clip(study, folder):
    write_numbered_clip(folder / "clip.mp4", frames=10)
    return receive_upload(study, folder / "clip.mp4", "clip.mp4", Filing(), by=make.admin_of(study).user)


def lose_worker():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    jobs.sweep_jobs()


def test_a_job_starts_after_its_transaction_and_runs_once_however_often_it_is_delivered(server, tmp_path):
    study = make.make_study()
    with transaction.atomic():
        job = upload_clip(study, tmp_path)
        jobs.wake("media")
        time.sleep(0.5)
    for _ in range(5):
        jobs.wake("media")

    wait_for_jobs()

    job.refresh_from_db()
    assert (job.state, job.attempts, study.recordings.count()) == ("done", 1, 1)


def test_a_job_that_keeps_losing_its_worker_fails_and_a_stalled_worker_cannot_end_it(study):
    job = jobs.queue_job(Job.Kind.AGREEMENT, study)
    stalled = jobs.claim_job("quick")
    jobs.sweep_jobs()
    assert jobs.claim_job("quick") is None

    for _ in range(jobs.MAX_ATTEMPTS - 1):
        lose_worker()
        assert jobs.claim_job("quick") == job
        jobs.end_job(stalled, Job.State.DONE)
    lose_worker()

    job.refresh_from_db()
    assert (job.state, "stopped 3 times" in job.message) == ("failed", True)


@pytest.fixture
def failed_upload(study, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setitem(HANDLERS, Job.Kind.INGEST, full_disk)
        job = upload_clip(study, tmp_path)
        make.run_jobs()
    return job


def test_a_failed_job_shows_its_cause_and_can_be_tried_again(study, failed_upload):
    admin = make.client_for(make.admin_of(study))
    assert "No space left on device" in admin.get(f"/studies/{study.pk}/").text

    admin.post(f"/jobs/{failed_upload.pk}/retry/")
    make.run_jobs()

    assert study.recordings.count() == 1
    assert "No space left on device" not in admin.get(f"/studies/{study.pk}/").text


def test_dismissing_a_failed_upload_removes_its_file(study, failed_upload):
    assert len(list(study.folder.iterdir())) == 1

    make.client_for(make.admin_of(study)).post(f"/jobs/{failed_upload.pk}/dismiss/")

    assert (list(study.folder.iterdir()), Job.objects.count()) == ([], 0)
