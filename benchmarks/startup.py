"""What facegold costs before it has done anything, on Linux. Times are medians of five.

A warm start is `./run` on a data folder that has its demo, until the sign-in page has been served. The web
process's memory is read after an admin has opened each tab of the demo and a job has been queued, and
again once it has drawn charts and decoded a frame.
"""

import benchmarks.site  # noqa: F401, I001

import os
import re
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from requests import Session

from benchmarks.memory import resident_mb
from benchmarks.figure import Figure
from benchmarks.peers.label_studio import beside, if_installed
from benchmarks.peers.label_studio_start import start_costs
from tests.support.deployment import script_client
from tests.support.engines import mesh_folder, using_models
from tests.support.server import FACEGOLD, ROOT, Server, separate_environment, wait_until
from tests.support.services import children_of

REPEATS = 5
IDLE_S = 10


def cpu_s(pids: list[int]) -> float:
    fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(own[11]) + int(own[12]) for own in fields) / os.sysconf("SC_CLK_TCK")


def help_ms(environment: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run([*FACEGOLD, "--help"], env=environment, stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - started)


def start_s(server: Server) -> float:
    started = time.perf_counter()
    with server:
        script_client().get(server.url).raise_for_status()
        return time.perf_counter() - started


def has_jobs(folder: str) -> bool:
    with closing(sqlite3.connect(Path(folder) / "facegold.sqlite3")) as database:
        return bool(
            database.execute("SELECT 1 FROM annotator_job WHERE state IN ('queued', 'running')").fetchall()
        )


def look_around(server: Server, admin: Session) -> str:
    """Gives the demo's address."""
    [study] = set(re.findall(r'href="(/studies/[0-9a-f-]{36}/)"', admin.get(server.links["Admin"]).text))
    for tab in sorted(set(re.findall(rf'href="({study}[a-z]+/)"', admin.get(server.url + study).text))):
        admin.get(server.url + tab)
    token = {"X-CSRFToken": str(admin.cookies["facegold_csrf"])}
    admin.post(
        f"{server.url}/api{study}reviews/sample/", json={"kind": "landmarks", "count": 1}, headers=token
    ).raise_for_status()
    return str(study)


def see_charts_and_a_frame(server: Server, admin: Session, study: str) -> None:
    charts = re.findall(r'<img[^>]* src="([^"]+)"', admin.get(f"{server.url}{study}agreement/").text)
    recording = admin.get(f"{server.url}/api{study}recordings/").json()["results"][0]["id"]
    assert charts
    for path in (*charts, f"/api/recordings/{recording}/frames/1"):
        admin.get(server.url + path).raise_for_status()


def measure() -> Iterator[Figure]:
    peer_help, peer_start, peer_memory = map(beside, if_installed(start_costs) or [None] * 3)
    with tempfile.TemporaryDirectory() as folder, using_models(mesh_folder()):
        environment = separate_environment(folder)
        yield Figure(
            "facegold --help",
            statistics.median(help_ms(environment) for _ in range(REPEATS)),
            "ms",
            at_most=300,
            peer=peer_help,
        )
        server = Server("--demo", environment=environment, command=[ROOT / "run"])
        with server:
            wait_until(lambda: not has_jobs(folder), 300)
        yield Figure(
            "Warm ./run, until a page is served",
            statistics.median(start_s(server) for _ in range(REPEATS)),
            "s",
            at_most=2,
            peer=peer_start,
        )
        with server:
            time.sleep(IDLE_S / 2)
            web, workers = server.process.pid, children_of(server.process.pid)
            before = cpu_s([web, *workers])
            time.sleep(IDLE_S)
            yield Figure(
                "Idle server with its workers",
                100 * (cpu_s([web, *workers]) - before) / IDLE_S,
                "% of a core",
            )
            yield Figure("Idle workers together", sum(map(resident_mb, workers)), "MB")
            yield Figure(
                "Idle web process, before anyone has come",
                resident_mb(web),
                "MB",
                at_most=130,
                peer=peer_memory,
            )
            admin = script_client()
            study = look_around(server, admin)
            yield Figure("Idle web process, after an admin's visit", resident_mb(web), "MB", at_most=130)
            see_charts_and_a_frame(server, admin, study)
            yield Figure("The same after charts and a frame", resident_mb(web), "MB", at_most=130)
