import errno
import os
import time
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from annotator.actions import jobs
from annotator.actions.leftovers import forget_leftovers
from annotator.actions.recordings import receive_upload
from annotator.core.file_names import Filing
from annotator.models import AuditEvent, Job
from tests.support import studies as make
from tests.support.clips import write_numbered_clip
from tests.support.server import wait_for_jobs, wait_until
from workers.handlers import HANDLERS
from workers.runner import run_job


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


@pytest.mark.parametrize("taken_by", ["an admin", "another worker"])
def test_an_action_is_stopped_once_its_job_is_taken_away(transactional_db, monkeypatch, taken_by):
    study, stopped = make.make_study(), []
    # Never queued, so that no worker left from an earlier test can take it.
    job = Job.objects.create(study=study, kind=Job.Kind.LEARN, state=Job.State.RUNNING, attempts=1)

    def endless(job, progress):
        if taken_by == "an admin":
            jobs.cancel_job(job, by=make.admin_of(study).user)
        else:
            Job.objects.filter(pk=job.pk).update(attempts=2)
        with pytest.raises(jobs.JobStopped) as stop:
            wait_until(lambda: progress(0.5))
        stopped.append(True)
        raise stop.value

    monkeypatch.setitem(HANDLERS, Job.Kind.LEARN, endless)
    run_job(job)

    assert stopped
    left = list(Job.objects.filter(pk=job.pk).values_list("state", flat=True))
    assert left == ([] if taken_by == "an admin" else ["running"])
    assert AuditEvent.objects.filter(action="job.cancelled").exists() == (taken_by == "an admin")


def test_a_hurried_job_is_claimed_first_and_the_others_keep_their_order(study):
    first, second, third = (jobs.queue_job(Job.Kind.LEARN, study, number=number) for number in range(3))

    jobs.hurry(Job.objects.filter(pk=third.pk))

    assert [jobs.claim_job("engines") for _ in range(3)] == [third, first, second]


@pytest.fixture
def failed_upload(study, tmp_path, monkeypatch):
    def unmounted(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch:
        patch.setitem(HANDLERS, Job.Kind.INGEST, unmounted)
        job = upload_clip(study, tmp_path)
        make.run_jobs()
    return job


def test_a_job_that_lacks_a_file_says_how_to_find_out_which(study, tmp_path):
    job = upload_clip(study, tmp_path)
    (study.folder / job.details["sha256"] / "original").unlink()

    run_job(jobs.claim_job("media"))

    job.refresh_from_db()
    assert (job.state, "facegold verify" in job.message) == ("failed", True)


def test_a_failed_job_shows_its_cause_and_can_be_tried_again(study, failed_upload):
    admin = make.client_for(make.admin_of(study))
    assert "Read-only file system" in admin.get(f"/studies/{study.pk}/").text

    admin.post(f"/jobs/{failed_upload.pk}/retry/")
    make.run_jobs()

    assert study.recordings.count() == 1
    assert "Read-only file system" not in admin.get(f"/studies/{study.pk}/").text


def test_dismissing_a_failed_upload_removes_its_file(study, failed_upload):
    assert len(list(study.folder.iterdir())) == 1

    make.client_for(make.admin_of(study)).post(f"/jobs/{failed_upload.pk}/dismiss/")

    assert (list(study.folder.iterdir()), Job.objects.count()) == ([], 0)


def test_what_a_killed_process_was_writing_is_removed_after_a_day(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "media/study/old.partial").mkdir(parents=True)
    for name in ("old.partial/inner", "old.zip.1234.partial", "old.zip", "new.partial"):
        (tmp_path / "media/study" / name).touch()
    for path in tmp_path.glob("media/study/old*"):
        os.utime(path, (0, time.time() - 25 * 3600))

    forget_leftovers()

    assert {path.name for path in tmp_path.glob("media/study/*")} == {"old.zip", "new.partial"}
