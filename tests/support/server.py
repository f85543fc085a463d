"""A real `facegold serve`, with its workers."""

import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from annotator.models import Job
from tests.support.engines import mesh_folder, using_models

ROOT = Path(__file__).resolve().parents[2]
FACEGOLD = (sys.executable, "-P", "-m", "webapp")


def wait_until(condition, timeout_s=60, every_s=0.03):
    deadline = time.monotonic() + timeout_s
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(every_s)
    return outcome


def wait_for_jobs():
    wait_until(lambda: not Job.objects.filter(state__in=Job.UNDER_WAY).exists())


def shared_environment():
    """For a process that works on the same data folder and database as this one."""
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    if url := environment.get("DATABASE_URL"):
        environment["DATABASE_URL"] = urlsplit(url)._replace(path=connection.settings_dict["NAME"]).geturl()
    return environment


def separate_environment(data_folder):
    """For a process with an embedded database and broker of its own."""
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")
    }
    return inherited | {"PYTHONPATH": str(ROOT), "FACEGOLD_DATA": str(data_folder)}


class Server:
    """`url` is its address, and `links` are the sign-in links that it printed, by name."""

    def __init__(self, *arguments, environment=None, command=FACEGOLD, cwd=None):
        self.command = [*command, "serve", *arguments]
        self.environment, self.cwd = environment or shared_environment(), cwd
        self.port, self.process = 0, None

    def start(self):
        """After a stop or kill it comes back on the same port."""
        self.process = subprocess.Popen(
            [*self.command, "--port", str(self.port)],
            env=self.environment,
            cwd=self.cwd,
            stdout=subprocess.PIPE,
            text=True,
            # Linux shares the processor by session first, and a niced worker would starve in this one.
            start_new_session=True,
        )
        lines = queue.Queue()
        threading.Thread(
            target=lambda: [*map(lines.put, self.process.stdout), lines.put(None)], daemon=True
        ).start()
        self.output = ""
        while "Ctrl-C" not in self.output:
            line = lines.get(timeout=120)
            assert line is not None, f"the server stopped:\n{self.output}"
            self.output += line
        self.url, port = re.search(r"running at (https?://[^\s:]+:(\d+))", self.output).groups()
        self.port = int(port)
        self.links = dict(re.findall(r"^  (.+?) +(http\S+)$", self.output, re.MULTILINE))
        return self

    @property
    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def stop(self, how=signal.SIGINT):
        if self.is_running:
            self.process.send_signal(how)
        return self.process.wait(timeout=30)

    def kill(self):
        self.stop(signal.SIGKILL)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


@contextmanager
def scratch_server():
    """For benchmarks: a server on an empty data folder that this process shares."""
    call_command("migrate", verbosity=0)
    with using_models(mesh_folder()), Server() as running:
        yield running


@pytest.fixture(scope="session")
def session_server(django_db_setup, models_folder):
    running = Server()
    running.environment["FACEGOLD_MODELS"] = str(models_folder)
    yield running
    if running.is_running:
        running.stop()


@pytest.fixture
def server(transactional_db, session_server, models_folder):
    """The server shares this test's database. A test may kill it, and it is started again for the next."""
    if not session_server.is_running:
        session_server.start()
    yield session_server
    if session_server.is_running:
        wait_for_jobs()
    if connection.vendor == "postgresql":
        # Emptying the tables can deadlock with a closed page's last request, which should be the one to fail.
        with connection.cursor() as cursor:
            cursor.execute("SET deadlock_timeout = '30s'")


@pytest.fixture
def facegold(transactional_db, tmp_path):
    """Runs the command on this test's database, in a data folder without earlier tests' media."""
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)

    def run(*arguments, status=0):
        command = [*FACEGOLD, *map(str, arguments)]
        done = subprocess.run(command, env=shared_environment(), cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
