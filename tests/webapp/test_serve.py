"""`facegold serve` as a new user starts it, on a data folder of its own."""

import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotator.actions.jobs import queue_job
from annotator.models import Job
from tests.support.browser import new_page
from tests.support.clips import write_numbered_clip
from tests.support.server import FACEGOLD, Server, separate_environment, wait_until
from tests.support.studies import make_study


def workers_of(server):
    listed = subprocess.run(
        ["pgrep", "-a", "-P", str(server.process.pid)], capture_output=True, text=True
    ).stdout
    return {
        queue: int(pid) for pid, queue in re.findall(r"^(\d+) .* workers .*?(\w+)$", listed, re.MULTILINE)
    }


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


def query(folder, sql):
    with closing(sqlite3.connect(folder / "facegold.sqlite3", timeout=30)) as database, database:
        return database.execute(sql).fetchall()


def test_the_demo_has_work_for_each_role_and_once_deleted_stays_away(browser, models_folder, tmp_path):
    with Server("--demo", environment=separate_environment(tmp_path)) as server:
        wait_until(lambda: not query(tmp_path, "SELECT 1 FROM annotator_job WHERE state != 'done'"), 180)
        page = new_page(browser, server)
        assert page.request.get("/healthz").status == 200
        assert len(server.links) == 6
        for name in ("Demo annotator 1", "Demo annotator 2", "Demo clinician 1", "Demo clinician 2"):
            page.goto(server.links[name])
            page.get_by_role("link", name="Continue").first.click()
            page.wait_for_selector("body[data-assignment]")
            expect(page.get_by_text("Synthetic", exact=True)).to_be_visible()
            if "annotator" in name:
                expect(page.get_by_text("Proposed by the computer")).to_be_visible()
                expect(page.locator("#hints")).to_be_empty()
        page.goto(server.links["Demo reviewer 1"])
        expect(page.get_by_role("button", name="worst first")).to_have_count(3)
        page.goto(server.links["Admin"])
        page.get_by_role("link", name="Demo study").click()
        expect(page.get_by_role("main")).to_contain_text("nRMSE")
        page.get_by_role("link", name="Settings").first.click()
        page.once("dialog", lambda question: question.accept())
        page.get_by_role("button", name="Delete this study").click()
        expect(page.get_by_text("“Demo study” is deleted.")).to_be_visible()
        page.context.close()
        workers = workers_of(server)
        assert ({"quick", "media"} <= workers.keys(), server.stop()) == (True, 0)
        assert not any(map(is_alive, workers.values()))

        server.start()

        assert (list(server.links), list((tmp_path / "media").iterdir())) == (["Admin"], [])
        assert query(tmp_path, "SELECT username, password LIKE '!%' FROM annotator_user") == [("admin", 1)]


@pytest.mark.parametrize("victim", ["worker", "server"])
def test_an_ingest_that_is_killed_midway_resumes(browser, tmp_path, victim):
    write_numbered_clip(tmp_path / "long.mp4", frames=1500, options={"preset": "ultrafast"})
    data = tmp_path / "data"
    with Server(environment=separate_environment(data)) as server:
        page = new_page(browser, server)
        page.goto(server.links["Admin"])
        page.get_by_role("link", name="New study").click()
        page.get_by_label("Name of the study").fill("Interrupted")
        page.keyboard.press("Enter")
        workers = workers_of(server)
        page.get_by_label("Choose files").set_input_files(tmp_path / "long.mp4")
        wait_until(lambda: query(data, "SELECT 1 FROM annotator_job WHERE state = 'running'"))

        if victim == "worker":
            os.kill(workers["media"], signal.SIGKILL)
            # Stands in for the half minute after which a silent worker counts as lost.
            query(data, "UPDATE annotator_job SET heartbeat_at = '2000-01-01 00:00:00'")
        else:
            server.kill()
            wait_until(lambda: not any(map(is_alive, workers.values())))
            server.start()

        expect(page.get_by_role("link", name="long.mp4")).to_be_visible(timeout=90_000)
        page.context.close()
    assert query(data, "SELECT frame_count FROM annotator_recording") == [(1500,)]
    assert sorted(path.name for path in data.glob("media/*/*/*")) == [
        "index.npz",
        "original",
        "proxy.mp4",
        "thumbnail.jpg",
    ]


def test_the_training_worker_starts_when_it_has_work_and_takes_only_spare_time(server):
    job = queue_job(Job.Kind.FINE_TUNE, make_study())

    wait_until(lambda: Job.objects.filter(pk=job.pk).exclude(state__in=Job.UNDER_WAY).exists())

    training = workers_of(server)["training"]
    assert (os.getpriority(os.PRIO_PROCESS, training), os.getsid(training)) == (
        19,
        os.getsid(server.process.pid),
    )


def test_a_worker_that_is_told_to_leaves_when_it_is_idle(tmp_path):
    command = [FACEGOLD[0], "-m", "workers", "--leave-after", "0.2", "engines"]

    assert subprocess.run(command, env=separate_environment(tmp_path), timeout=60).returncode == 0


def test_a_port_or_data_folder_in_use_is_named(tmp_path):
    def refusal(folder: Path, *arguments):
        ended = subprocess.run(
            [*FACEGOLD, "serve", *arguments], env=separate_environment(folder), capture_output=True, text=True
        )
        assert ended.returncode == 1
        return ended.stderr

    with Server(environment=separate_environment(tmp_path / "one")) as server:
        assert refusal(tmp_path / "one") == f"Error: facegold is already running on {tmp_path / 'one'}.\n"
        assert f"Port {server.port} is in use" in refusal(tmp_path / "two", "--port", str(server.port))


def test_the_web_process_and_the_help_leave_heavy_libraries_out(tmp_path):
    def imported(code):
        command = [FACEGOLD[0], "-c", f"{code}; import sys; print(*sys.modules)"]
        return set(subprocess.check_output(command, env=separate_environment(tmp_path), text=True).split())

    web = imported("import webapp.wsgi, webapp.urls, webapp.embedded")
    helped = imported("from webapp.cli import main; main(['--help'], standalone_mode=False)")

    assert web & {"torch", "cv2", "av", "scipy", "pandas", "matplotlib", "sklearn"} == set()
    assert helped & {"django", "numpy"} == set()
