"""docker-compose.yml as real processes on loopback, since no Docker engine is at hand.

Commands, environments and health checks come from that file, the Dockerfile and deploy/. Only what the engine
would provide is replaced: folders, host names, ports, CPU shares and the PostgreSQL image's entry point.
"""

import json
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from graphlib import TopologicalSorter
from pathlib import Path

import requests
import yaml

from tests.support.server import FACEGOLD, ROOT, wait_until
from tests.support.services import Postgres, Service, free_port, program, run_sql

HOST = "127.0.0.1"


def compose_config(*options, **variables):
    """The file as docker-compose reads it, which fails if it is not valid."""
    command = [program("docker-compose"), "--env-file", "deploy/example.env", *options, "config"]
    environment = {"PATH": os.environ["PATH"]} | variables
    return yaml.safe_load(subprocess.check_output(command, cwd=ROOT, env=environment))


def image_environment():
    lines = re.findall(r"^ENV (.+)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    return dict(pair.split("=", 1) for line in lines for pair in shlex.split(line))


class Deployment:
    """`url` is its address, and `running` holds the processes of each service."""

    def __init__(self, folder, stack, models):
        self.folder, self.stack, self.running = folder, stack, {}
        self.port = free_port()
        self.url = f"https://{HOST}:{self.port}"
        self.services = compose_config(FACEGOLD_HOST=HOST, FACEGOLD_PORT=str(self.port))["services"]
        self.postgres = Postgres(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="facegold-postgres-"))
        )
        self.certificate, self.data = folder / "tls/certificate.pem", folder / "data"
        ports = {"5432": self.postgres.port, "6379": free_port(), "8443": self.port}
        self.stand_ins = {
            "/srv/facegold/models": str(models),
            "/srv/facegold": str(folder),
            "/etc/facegold": str(folder / "etc"),
            "/tmp/nginx": str(folder / "nginx"),
            "listen 8443": f"listen {HOST}:{self.port}",
            "postgres:5432": f"{HOST}:{ports['5432']}",
            "redis:6379": f"{HOST}:{ports['6379']}",
        } | {inside: str(here) for inside, here in ports.items()}
        for name in ("bin", "etc", "logs", "socket"):
            (folder / name).mkdir()
        for file in (ROOT / "deploy").glob("*.*"):
            (folder / "etc" / file.name).write_text(self.translated(file.read_text()))
        (folder / "bin/facegold").write_text(f'#!/bin/sh\nexec {shlex.join(FACEGOLD)} "$@"\n')
        (folder / "bin/facegold").chmod(0o700)

    def translated(self, text):
        inside = "|".join(map(re.escape, self.stand_ins))
        return re.sub(rf"(?<!\w)({inside})(?!\w)", lambda found: self.stand_ins[found[0]], text).replace(
            "$$", "$"
        )

    def environment(self, name):
        programs = [self.folder / "bin", Path(sys.executable).parent, Path(program("initdb")).parent]
        path = os.pathsep.join([*map(str, programs), os.environ["PATH"], "/usr/sbin"])
        given = image_environment() | self.services[name].get("environment", {})
        here = {"PATH": path, "PYTHONPATH": str(ROOT), "HOME": str(self.folder)}
        translated = {variable: self.translated(str(value)) for variable, value in given.items()}
        # The address has the real port already, which may look like one of those inside.
        return here | translated | {key: given[key] for key in given.keys() & {"FACEGOLD_ADDRESS"}}

    def command(self, name):
        service = self.services[name]
        return [
            self.translated(word) for word in [*service.get("entrypoint", []), *service.get("command", [])]
        ]

    def run(self, name, *command, **options):
        """As `docker compose exec NAME COMMAND`."""
        return subprocess.run(
            command, env=self.environment(name), cwd=self.folder, capture_output=True, text=True, **options
        )

    def is_healthy(self, name):
        assert all(process.is_running for process in self.running[name]), self.log(name)
        how, *check = map(self.translated, self.services[name]["healthcheck"]["test"])
        return self.run(name, *(["sh", "-c", *check] if how == "CMD-SHELL" else check)).returncode == 0

    def log(self, name):
        return (self.folder / "logs" / name).read_text()

    def start(self, name):
        """Called again, it adds a replica."""
        log = self.stack.enter_context((self.folder / "logs" / name).open("a"))
        command, options = self.command(name), {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        if name == "setup":
            subprocess.run(command, env=self.environment(name), check=True, **options)
            return
        if name == "postgres":
            self.postgres.command += [*command[1:], "-c", "fsync=on"]
            self.postgres.options |= options
            self.running[name] = [self.stack.enter_context(self.postgres)]
            self._do_as_the_postgres_image()
            return
        # As root, nginx would hand its work to another user than the files' owner.
        extra = {"redis": ["--bind", HOST], "proxy": ["-g", "user root;"] * (os.geteuid() == 0)}
        options |= {"env": self.environment(name), "cwd": self.folder, "start_new_session": True}
        service = Service(command + extra.get(name, []), **options)
        self.stack.callback(service.kill)
        self.running.setdefault(name, []).append(service.start())
        # Linux weighs sessions much as it does containers: each step of niceness by a factor of 1.25.
        niceness = min(19, round(math.log(1024 / self.services[name].get("cpu_shares", 1024), 1.25)))
        with suppress(OSError):
            Path(f"/proc/{service.process.pid}/autogroup").write_text(str(niceness))

    def _do_as_the_postgres_image(self):
        given = self.environment("postgres")
        password = Path(given["POSTGRES_PASSWORD_FILE"]).read_text()
        run_sql(self.postgres.url, f"ALTER ROLE {given['POSTGRES_USER']} PASSWORD '{password}'")
        run_sql(self.postgres.url, f"CREATE DATABASE {given['POSTGRES_DB']}")
        [(rules,)] = run_sql(self.postgres.url, "SHOW hba_file")
        Path(rules).write_text("host postgres all all trust\nhost all all all scram-sha-256\n")
        run_sql(self.postgres.url, "SELECT pg_reload_conf()")
        self.database_url = (
            f"postgres://facegold:{password}@{HOST}:{self.postgres.port}/{given['POSTGRES_DB']}"
        )

    def up(self):
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        for name in TopologicalSorter(needs).static_order():
            if not self.services[name].get("profiles"):
                for needed in needs[name].keys() & self.running.keys():
                    wait_until(lambda: self.is_healthy(needed), 120)  # noqa: B023
                self.start(name)
        # Nothing here needs the training worker, which gets no time on a busy machine.
        wait_until(lambda: all(map(self.is_healthy, self.running.keys() - {"worker-training"})), 120)

    def events(self, name):
        return [json.loads(line) for line in self.log(name).splitlines()]

    def client(self):
        return script_client(self.certificate)


def script_client(certificate=True):
    """It trusts that certificate alone, and goes through no proxy."""
    session = requests.Session()
    session.trust_env, session.verify = False, certificate if certificate is True else str(certificate)
    return session


@contextmanager
def deployed(models):
    with ExitStack() as stack:
        # A short path, since a socket's is limited to about a hundred characters.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="facegold-")))
        deployment = Deployment(folder, stack, models)
        deployment.up()
        yield deployment
