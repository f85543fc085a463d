"""Whole installations that belong to one test, reached as people reach them: by command and over HTTP."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import uuid
from contextlib import ExitStack, contextmanager, suppress
from secrets import token_hex

import pytest
import requests

from annotator.reports.release.choices import format_titles
from tests.support.clips import write_numbered_clip
from tests.support.server import FACEGOLD, ROOT, Server, separate_environment, wait_until
from tests.support.services import Service, children_of, free_port, run_sql
from tests.support.studies import rating_answer

SAVE_EVERY_S = 0.25
ASK_SQLITE = """
import json, sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=60) as database:
    print(json.dumps(database.execute(sys.argv[2]).fetchall()))
"""


def eventually(condition, every_s=0.2):
    """For what takes several processes, some of them niced, on a machine that may be busy."""
    return wait_until(condition, 240, every_s)


class Person(requests.Session):
    def __init__(self, url, session):
        super().__init__()
        self.url, self.trust_env = url, False
        self.cookies.update({"facegold_session": session, "facegold_csrf": "c" * 32})
        self.headers["X-CSRFToken"] = "c" * 32

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **options | {"timeout": 90, "allow_redirects": False})


class Rater(threading.Thread):
    """Saves without end, and sends a save again until it is acknowledged, as the tools do."""

    def __init__(self, send):
        super().__init__(daemon=True)
        self.send, self.done = send, threading.Event()
        self.acknowledged, self.refusals = [], []

    def run(self):
        key, revision = uuid.uuid4(), None
        while not self.done.wait(SAVE_EVERY_S):
            # Only the kill of a server raises this.
            with suppress(requests.RequestException):
                body = {"key": str(key), "based_on": revision or 0, "answer": rating_answer(comment=key.hex)}
                reply = self.send(body)
                if reply.status_code == 201:
                    self.acknowledged.append(key.hex)
                    key, revision = uuid.uuid4(), reply.json()["revision"]
                elif reply.status_code == 409 and revision is None:
                    key, revision = uuid.uuid4(), reply.json()["revision"]  # An earlier test saved here.
                else:
                    self.refusals.append((reply.status_code, reply.text))


@contextmanager
def at_work(raters):
    for rater in raters:
        rater.start()
    try:
        wait_for_saves(raters)
        yield raters
    finally:
        for rater in raters:
            rater.done.set()
        for rater in raters:
            rater.join()


def wait_for_saves(raters):
    before = [len(rater.acknowledged) for rater in raters]
    eventually(lambda: all(len(one.acknowledged) > count for one, count in zip(raters, before, strict=True)))


def acknowledged(raters):
    return {key for rater in raters for key in list(rater.acknowledged)}


@contextmanager
def held(path):
    """Whoever opens this file waits until the block ends. It gives a test of whether someone does."""
    with path.open("rb") as file:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # The usual signal would end this process.
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        yield lambda: fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_WRLCK


class Lab:
    """Embedded, unless it is given a PostgreSQL database. `files` is its data folder as the test sees it."""

    def __init__(self, folder, seed, database_url=None, disk=None):
        self.folder, self.seed, self.database_url = folder, seed, database_url
        self.prefix, self.files = (disk.prefix, disk.outside(folder)) if disk else ([], folder)
        self.environment = separate_environment(folder) | {"FACEGOLD_OFFLINE": "1"}
        self.environment["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
        self.environment["FACEGOLD_MODELS"] = str(folder.parent / "no-models")
        self.environment |= {"DATABASE_URL": database_url} if database_url else {}

    def filled(self):
        if self.database_url:
            self.run("move", self.seed.folder)
        else:
            shutil.copytree(self.seed.folder, self.files)
        return self

    def start(self, *arguments, **options):
        command = [*self.prefix, *FACEGOLD, *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, text=True, **options)

    def run(self, *arguments, status=0):
        """What the command printed."""
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = process.communicate()[0]
        assert (process.returncode, "Traceback" in output) == (status, False), output
        return output

    def python(self, code):
        command = [*self.prefix, sys.executable, "-P", "-c", f"import django; django.setup()\n{code}"]
        return subprocess.check_output(command, env=self.environment, text=True)

    def sql(self, statement):
        if self.database_url:
            return run_sql(self.database_url, statement)
        command = [sys.executable, "-IS", "-c", ASK_SQLITE, self.folder / "facegold.sqlite3", statement]
        return list(map(tuple, json.loads(subprocess.check_output([*self.prefix, *command]))))

    def comments(self):
        """Of the saves that count."""
        answers = self.sql("SELECT CAST(answer AS text) FROM annotator_revision WHERE number IS NOT NULL")
        return [json.loads(answer).get("comment") for (answer,) in answers]

    def release_bytes(self):
        target = self.seed.folder.parent / f"{token_hex(4)}.zip"
        formats = ",".join(format_titles())
        self.run("export", "--release", "v1", "--format", formats, "--videos", "--out", target)
        return target.read_bytes()

    @contextmanager
    def serving(self, redis=None):
        """`facegold serve`, or a server's processes, which `services` then holds by name."""
        with ExitStack() as stack:
            if self.database_url:
                self._start_services(stack, redis)
            else:
                server = Server(environment=self.environment, command=[*self.prefix, *FACEGOLD])
                self.services, self.url = {"web": stack.enter_context(server)}, server.url
            self.admin = Person(self.url, self.seed.facts["admin"])
            eventually(self.is_up)
            yield self

    def _start_services(self, stack, redis):
        self.environment["REDIS_URL"] = redis.url
        self.url = f"http://127.0.0.1:{free_port()}"
        python = [sys.executable, "-P", "-m"]
        web = ["--config", ROOT / "deploy/gunicorn.conf.py", "--workers=1", f"--bind={self.url[7:]}"]
        commands = {
            "web": [*python, "gunicorn", *web],
            "scheduler": [*FACEGOLD, "scheduler"],
            "quick": [*python, "workers", "quick"],
            "media": [*python, "workers", "media"],
        }
        self.services = {"redis": redis}
        for name, command in commands.items():
            self.services[name] = Service([*self.prefix, *command], env=self.environment).start()
            stack.callback(self.services[name].kill)

    def is_up(self):
        with suppress(requests.RequestException):
            return self.admin.get("/healthz").ok
        return False

    def worker(self, queue):
        """Its process number, or None while there is none."""
        if self.database_url:
            return self.services[queue].process.pid
        for pid in children_of(self.services["web"].process.pid):
            with suppress(OSError), open(f"/proc/{pid}/cmdline") as command:  # noqa: PTH123
                if queue in command.read().split("\0"):
                    return pid
        return None

    def raters(self):
        def sender(assignment, person):
            return lambda body: person.post(f"/api/assignments/{assignment}/revisions/", json=body)

        people = self.seed.facts["raters"].items()
        return [Rater(sender(assignment, Person(self.url, session))) for assignment, session in people]

    def offer(self, size_bytes):
        file = {"name": f"{token_hex(4)}.mp4", "size_bytes": size_bytes, "modified": "1"}
        return self.admin.post(f"/api/studies/{self.seed.facts['study']}/uploads/", json={"files": [file]})

    def upload(self, clip):
        """A file that the study does not have yet. Gives the job that reads it."""
        content = clip.read_bytes() + b"\0\0\0\x18free" + os.urandom(16)
        [upload] = self.offer(len(content)).json()
        self.admin.put(f"/api/uploads/{upload['id']}/", data=content).raise_for_status()
        path = f"/api/studies/{self.seed.facts['study']}/recordings/"
        return self.admin.post(path, json={"upload": upload["id"], "participant": "P09"}).json()["job"]

    def request_export(self):
        form = {"use": "own", "formats": ["csv"], "extras": ["pictures", "videos"]}
        assert self.admin.post(f"/releases/{self.seed.facts['release']}/", data=form).status_code == 302

    def job(self, pk):
        return self.admin.get(f"/api/jobs/{pk}/").json()


@pytest.fixture(scope="session")
def seed(tmp_path_factory):
    """A small released study that no test changes. `facts` is what tests/seeded_lab.py printed."""
    folder = tmp_path_factory.mktemp("seed")
    lab = Lab(folder / "data", None)
    lab.seed, lab.short_clip, lab.long_clip = lab, folder / "short.mp4", folder / "long.mp4"
    command = [sys.executable, "-P", "-m", "tests.seeded_lab"]
    lab.facts = json.loads(subprocess.check_output(command, env=lab.environment))
    write_numbered_clip(lab.short_clip, frames=5)
    write_numbered_clip(lab.long_clip, frames=400)
    return lab
