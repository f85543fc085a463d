"""A PostgreSQL, a Redis and a small disk that belong to one test, which may kill or fill them."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

import psycopg2
import pytest
import redis

from tests.support.server import wait_until


def program(name):
    """Debian keeps PostgreSQL's server and nginx off an ordinary user's PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name))
    places = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, reversed(versions))])
    return shutil.which(name, path=places) or pytest.skip(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listed in lists for child in listed.read_text().split()]


class Service:
    """A process that comes back at the same address after `stop` or `kill`. `options` go to Popen."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, **options):
        self.command, self.options, self.process = [str(word) for word in command], options, None

    def answers(self):
        return True

    def start(self):
        self.process = subprocess.Popen(self.command, **self.options)
        wait_until(lambda: not self.is_running or self.answers())
        assert self.is_running, f"{self.command} stopped"
        return self

    @property
    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def kill(self):
        """kill -9, of its children too."""
        if self.is_running:
            self.process.send_signal(signal.SIGSTOP)  # Or it would replace them.
            for child in children_of(self.process.pid):
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
            self.process.kill()
            self.process.wait()

    def stop(self):
        if self.is_running:
            self.process.send_signal(self.stop_signal)
            self.process.wait(timeout=60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class Redis(Service):
    """It keeps nothing on disk, so a kill loses every message."""

    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        super().__init__(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return redis.Redis.from_url(self.url).ping()
        return False


class Postgres(Service):
    """`url` names its first database, and `new_database()` gives the address of another, empty one."""

    stop_signal = signal.SIGQUIT

    def __init__(self, folder, disk=None):
        self.port = free_port()
        self.url = f"postgres://facegold@127.0.0.1:{self.port}/postgres"
        prefix, options = [], {"cwd": "/", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        # PostgreSQL refuses to run as root.
        if disk:
            prefix = [*disk.prefix, "unshare", "--map-user=1", "--map-group=1"]
        elif os.geteuid() == 0:
            shutil.chown(folder, "postgres")
            options["user"] = "postgres"
        initial = ["-U", "facegold", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run([*prefix, program("initdb"), "-D", folder, *initial], check=True, **options)
        # A killed process loses nothing that it has written, and flushing would only slow the tests.
        settings = ["-h", "127.0.0.1", "-p", self.port, "-k", "", "-c", "fsync=off"]
        super().__init__([*prefix, program("postgres"), "-D", folder, *settings], **options)

    def answers(self):
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(self.url)):
            return True
        return False

    def start(self):
        def has_started():
            # It gives up while the processes of a killed one still hold their shared memory.
            if not self.is_running:
                self.process = subprocess.Popen(self.command, **self.options)
            return self.answers()

        wait_until(has_started)
        return self

    def new_database(self, like=None):
        """`like` is the address of one to copy."""
        name = f"lab_{token_hex(4)}"
        run_sql(
            self.url, f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2] if like else 'template1'}"
        )
        return f"{self.url.rpartition('/')[0]}/{name}"


def run_sql(url, statement):
    with closing(psycopg2.connect(url)) as database:
        database.autocommit = True
        cursor = database.cursor()
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def running_postgres():
    # Not under pytest's folder, which the postgres user may not enter.
    with tempfile.TemporaryDirectory(prefix="facegold-postgres-") as folder, Postgres(folder) as running:
        yield running


class SmallDisk:
    """A file system in memory. Only commands that start with `prefix` see it at `path`.

    The test itself reaches a file on it through `outside(path)`.
    """

    SIZE = "2g"

    def __init__(self, path):
        self.path = path
        path.mkdir()
        mount = f'mount -t tmpfs -o size={self.SIZE} none "$0" && echo mounted && exec cat'
        self.holder = subprocess.Popen(
            [program("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if not self.holder.stdout.readline():
            pytest.skip("unshare may not make a user namespace here")
        enter = ["--target", str(self.holder.pid), "--user", "--mount", "--preserve-credentials"]
        self.prefix = [program("nsenter"), *enter]

    def outside(self, path):
        return Path(f"/proc/{self.holder.pid}/root{path}")

    def _resize(self, size):
        command = [*self.prefix, "mount", "--options-mode=ignore", "-o", f"remount,size={size}", self.path]
        return subprocess.run(command, capture_output=True).returncode == 0

    def fill(self, leaving_bytes=0):
        """It shrinks to what it holds. That fails if something was written meanwhile."""
        wait_until(lambda: self._resize(shutil.disk_usage(self.outside(self.path)).used + leaving_bytes or 1))

    def make_room(self):
        assert self._resize(self.SIZE)


@pytest.fixture(scope="module")
def postgres():
    """The tests of one file share it: take a `new_database()` each."""
    with running_postgres() as running:
        yield running


@pytest.fixture
def private_redis():
    with Redis() as running:
        yield running


@pytest.fixture
def small_disk(tmp_path):
    disk = SmallDisk(tmp_path / "disk")
    yield disk
    disk.holder.communicate()
