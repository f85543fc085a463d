"""Processes are killed and the disk fills, while people save, a video is read and a zip is written."""

import json
import os
import signal
import sys
import uuid
from collections import Counter
from contextlib import contextmanager, suppress

import kombu
import pytest
from redis import Redis as RedisClient

from annotator.core.outages import DATABASE_AWAY, DISK_FULL
from tests.support.labs import Lab, acknowledged, at_work, eventually, held, wait_for_saves
from tests.support.services import Postgres, Redis, Service, running_postgres

VISIBILITY_TIMEOUT_S = 5
# It leaves a message unacknowledged while its job runs, which is what makes Redis deliver one again.
LATE_WORKER = f"""
from workers.app import app
app.conf.task_acks_late = True
app.conf.broker_transport_options["visibility_timeout"] = {VISIBILITY_TIMEOUT_S}
app.worker_main(["--quiet", "worker", "--pool=solo", "--queues=quick", "--without-mingle"])
"""


@pytest.fixture(scope="module")
def deployed(seed, tmp_path_factory):
    with running_postgres() as postgres, Redis() as redis:
        lab = Lab(tmp_path_factory.mktemp("deployed") / "data", seed, postgres.url).filled()
        with lab.serving(redis):
            lab.services["postgres"] = postgres
            yield lab


@contextmanager
def exporting(lab):
    """An export has written half of its zip, and gets no further until the block ends."""
    with held(lab.files / lab.seed.facts["folders"][1] / "proxy.mp4") as is_reached:
        lab.request_export()
        eventually(is_reached)
        assert list(lab.files.glob("media/*/exports/*.partial"))
        yield


@contextmanager
def in_the_middle(lab):
    """So has an ingest of its video. Gives that job."""
    with exporting(lab):
        job = lab.upload(lab.seed.long_clip)
        eventually(lambda: list(lab.files.glob("media/*/*/proxy.mp4.*.partial")), every_s=0.01)
        os.kill(reader := lab.worker("media"), signal.SIGSTOP)
        try:
            yield job
        finally:
            with suppress(ProcessLookupError):
                os.kill(reader, signal.SIGCONT)


def jobs_in(lab, *states):
    listed = ", ".join(f"'{state}'" for state in states)
    mine = f"kind IN ('ingest', 'export') AND state IN ({listed})"
    return lab.sql(f"SELECT kind, message FROM annotator_job WHERE {mine} ORDER BY kind")


def assert_recovered(lab, raters, ingest):
    wait_for_saves(raters)
    eventually(lambda: not jobs_in(lab, "queued", "running", "failed", "refused"))
    recording = lab.admin.get(f"/api/recordings/{lab.job(ingest)['recording']}/").json()
    assert recording["frame_count"] == 400
    [(export,)] = lab.sql("SELECT id FROM annotator_export")
    assert lab.admin.get(f"/exports/{uuid.UUID(str(export))}/").content.startswith(b"PK")
    promised, stored = acknowledged(raters), Counter(lab.comments())
    assert {stored[key] for key in promised} == {1}
    assert not list(lab.files.glob("media/*/*/*.partial"))
    # It checks the zip and the video's files against their checksums, and finds any file too many.
    assert "intact" in lab.run("verify")


def told(raters):
    return {(status, text) for rater in raters for status, text in list(rater.refusals)}


def assert_told_only(raters, *messages):
    for status, text in told(raters):
        assert status >= 500
        assert json.loads(text)["detail"] in messages


def skip_the_wait_for_lost_jobs(lab):
    """Half a minute passes before a silent worker counts as lost."""
    lab.sql("UPDATE annotator_job SET heartbeat_at = '2000-01-01 00:00:00' WHERE state = 'running'")


def test_facegold_serve_recovers_from_kill_9_of_its_workers_and_of_itself(seed, tmp_path):
    with Lab(tmp_path / "data", seed).filled().serving() as lab, at_work(lab.raters()) as raters:
        with in_the_middle(lab) as ingest:
            for queue in ("quick", "media"):
                os.kill(lab.worker(queue), signal.SIGKILL)
        skip_the_wait_for_lost_jobs(lab)
        assert_recovered(lab, raters, ingest)

        with in_the_middle(lab) as ingest:
            lab.services["web"].kill()
        lab.services["web"].start()
        assert_recovered(lab, raters, ingest)
    assert not told(raters)


@contextmanager
def on_a_small_disk(seed, disk, mode):
    if mode == "embedded":
        with Lab(disk.path / "data", seed, disk=disk).filled().serving() as lab:
            yield lab
        return
    with Postgres(disk.path / "postgres", disk) as postgres, Redis() as redis:
        lab = Lab(disk.path / "data", seed, postgres.url, disk).filled()
        with lab.serving(redis):
            yield lab


@pytest.mark.parametrize("mode", ["embedded", "deployed"])
def test_a_full_disk_is_named_and_work_goes_on_once_there_is_room(seed, small_disk, mode):
    with on_a_small_disk(seed, small_disk, mode) as lab, at_work(lab.raters()) as raters:
        with in_the_middle(lab) as ingest:
            small_disk.fill()

        def is_full_for_everyone():
            # A job that gives up removes what it had written, which makes a little room.
            small_disk.fill()
            return told(raters) and not list(lab.files.glob("media/*/*/*.partial"))

        eventually(is_full_for_everyone)
        assert "disk" in lab.offer(1000).json()["detail"]
        small_disk.fill(leaving_bytes=20_000_000)
        eventually(lambda: jobs_in(lab, "failed") == [("export", DISK_FULL), ("ingest", DISK_FULL)])
        assert DISK_FULL in lab.admin.get(f"/studies/{seed.facts['study']}/").text
        small_disk.make_room()

        assert_recovered(lab, raters, ingest)
    assert_told_only(raters, DISK_FULL)


# These come last, because the server that they share runs until this file's tests are done.
@pytest.mark.parametrize("victims", [["web"], ["quick", "media"], ["redis"], ["postgres"]], ids="+".join)
def test_a_server_recovers_from_kill_9(deployed, victims):
    lab = deployed
    with at_work(lab.raters()) as raters:
        with in_the_middle(lab) as ingest:
            for name in victims:
                lab.services[name].kill()
        if "media" in victims:
            skip_the_wait_for_lost_jobs(lab)
        if "redis" in victims:
            lab.upload(lab.seed.short_clip)
            wait_for_saves(raters)
        if "postgres" in victims:
            eventually(lambda: told(raters) and not list(lab.files.glob("media/*/*/*.partial")))
            assert DATABASE_AWAY in lab.admin.get("/").text
        for name in victims:
            lab.services[name].start()

        assert_recovered(lab, raters, ingest)
    assert_told_only(raters, *[DATABASE_AWAY] * ("postgres" in victims))


def test_a_job_that_outlasts_the_visibility_timeout_is_delivered_again_and_runs_once(deployed):
    lab, url = deployed, deployed.services["redis"].url
    redis, options = RedisClient.from_url(url), {"visibility_timeout": VISIBILITY_TIMEOUT_S}
    lab.services["quick"].stop()
    with Service([sys.executable, "-P", "-c", LATE_WORKER], env=lab.environment), exporting(lab):
        lab.services["quick"].start()
        [(tag, _), *_] = redis.zrange("unacked_index", 0, 0, withscores=True)
        # Workers do this too, but only every hundred seconds.
        with kombu.Connection(url, transport_options=options) as broker:
            restore = broker.default_channel.qos.restore_visible
            eventually(lambda: restore(interval=1) or redis.zscore("unacked_index", tag) is None)
        eventually(lambda: not redis.llen("quick") and not redis.zcard("unacked_index"))
        assert len(list(lab.files.glob("media/*/exports/*.partial"))) == 1
    eventually(lambda: not jobs_in(lab, "queued", "running"))

    assert lab.sql("SELECT state, attempts FROM annotator_job WHERE kind = 'export'") == [("done", 1)]
    assert len(list(lab.files.glob("media/*/exports/*"))) == 1
