"""Fifty annotators save landmarks while real clips are uploaded, ingested and tracked without a break.

Each has an account, a session and a connection of their own, and every tenth save submits a face, which
sets the agreement figures going. First each saves once a second, then none of them pauses. The embedded
server is `facegold serve`; the other is docker-compose.yml's processes, through nginx and TLS. The clients
run on the same machine. Afterwards every save that was acknowledged must be there.

FACEGOLD_LOAD_SECONDS shortens the run.
"""

import benchmarks.site  # noqa: F401, I001

import json
import os
import struct
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.figure import SHARED, Figure
from benchmarks.load_clients import Line, Refused, Saver, Saving, saving
from benchmarks.peers.label_studio import beside, if_installed
from benchmarks.peers.label_studio_load import peer_annotators
from tests.support.deployment import deployed
from tests.support.engines import mesh_folder, using_models
from tests.support.server import Server, separate_environment

PACED_S = min(float(os.environ.get("FACEGOLD_LOAD_SECONDS", 120)), 600)
PHASES = (("saving once a second", PACED_S, True), ("never pausing", min(PACED_S, 30), False))
CLIP = SHARED / "data" / "videos" / "subj01_timepoint01.mp4"
INGESTS_WAITING = 4
UNDER_WAY = ("queued", "running")


class Annotator:
    def __init__(self, line: Line, work: list[str], answer: dict[str, Any]) -> None:
        self.line, self.work, self.answer = line, work, answer
        self.acknowledged = [0] * len(work)

    def save(self, face: int, *, submit: bool) -> None:
        body = {
            "key": str(uuid4()),
            "based_on": self.acknowledged[face],
            "answer": self.answer,
            "submit": submit,
        }
        saved = self.line.send("POST", f"/api/assignments/{self.work[face]}/revisions/", body)
        self.acknowledged[face] = saved["revision"]

    def count_missing(self) -> int:
        self.line.connection.close()
        return sum(
            max(0, number - self.line.send("GET", f"/api/assignments/{work}/")["revision"])
            for work, number in zip(self.work, self.acknowledged, strict=True)
            if number
        )


def queue_ingest(admin: Line, study: str) -> str:
    # An empty MP4 box with other bytes in it each time, or the clip would count as a duplicate.
    content = CLIP.read_bytes() + struct.pack(">I4s", 24, b"free") + uuid4().bytes
    offer = {"name": f"{uuid4().hex}.mp4", "size_bytes": len(content), "modified": "1"}
    [upload] = admin.send("POST", f"/api/studies/{study}/uploads/", {"files": [offer]})
    admin.send("PUT", f"/api/uploads/{upload['id']}/", content)
    filed = {"upload": upload["id"], "participant": "P0", "task": "KISS"}
    return admin.send("POST", f"/api/studies/{study}/recordings/", filed)["job"]


def keep_ingesting(admin: Line, study: str, waiting: list[str], stopping: threading.Event) -> Counter[str]:
    """Counts how the ingests ended. A request of the admin's that fails counts as a failed one."""
    ended: Counter[str] = Counter()
    while not stopping.wait(0.5):
        try:
            while (
                waiting and (state := admin.send("GET", f"/api/jobs/{waiting[0]}/")["state"]) not in UNDER_WAY
            ):
                waiting.pop(0)
                ended[state] += 1
            while len(waiting) < INGESTS_WAITING:
                waiting.append(queue_ingest(admin, study))
        except Refused:
            ended["failed"] += 1
    return ended


def both_phases(savers: Sequence[Saver]) -> list[Saving]:
    return [saving(savers, seconds, paced=paced) for _, seconds, paced in PHASES]


def saving_figures(name: str, ours: list[Saving], peers: list[Saving] | None) -> Iterator[Figure]:
    for phase, (how, seconds, paced) in enumerate(PHASES):
        rows = (
            ("median", "ms", None),
            ("p95", "ms", 100 if paced else None),
            ("failed", "% of saves", 0),
            ("stored", "saves/s", None),
        )
        for place, (what, unit, at_most) in enumerate(rows):
            label, peer = f"{name}, {how} for {seconds:g} s: {what}", peers[phase][place] if peers else None
            yield Figure(label, ours[phase][place], unit, at_most, peer=beside(peer))


def under_load(
    name: str,
    connect: Callable[[dict[str, str]], Line],
    environment: dict[str, str],
    peers: list[Saving] | None,
) -> Iterator[Figure]:
    filling = [sys.executable, "-m", "benchmarks.load_study"]
    study = json.loads(subprocess.check_output(filling, env=environment))
    annotators = [Annotator(connect(a["headers"]), a["work"], study["answer"]) for a in study["annotators"]]
    admin, stopping = connect(study["admin"]), threading.Event()
    waiting = [queue_ingest(admin, study["study"]) for _ in range(INGESTS_WAITING)]
    with ThreadPoolExecutor(1) as pool:
        ingesting = pool.submit(keep_ingesting, admin, study["study"], waiting, stopping)
        try:
            yield from saving_figures(name, both_phases(annotators), peers)
        finally:
            stopping.set()
    ended = ingesting.result()
    yield Figure(f"{name}: clips ingested meanwhile", ended["done"], "clips", at_least=1)
    yield Figure(f"{name}: uploads or ingests that failed", ended.total() - ended["done"], "clips", at_most=0)
    missing = sum(annotator.count_missing() for annotator in annotators)
    yield Figure(f"{name}: acknowledged saves that are missing", missing, "saves", at_most=0)


def embedded(peers: list[Saving] | None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, using_models(mesh_folder()):
        environment = separate_environment(Path(folder))
        with Server(environment=environment) as server:
            yield from under_load("Embedded", partial(Line, server.port), environment, peers)


def on_postgresql(peers: list[Saving] | None) -> Iterator[Figure]:
    with deployed(mesh_folder()) as site:
        connect = partial(Line, site.port, certificate=site.certificate)
        yield from under_load("PostgreSQL", connect, site.environment("web"), peers)


def measure() -> Iterator[Figure]:
    peers = if_installed(lambda peer: both_phases(peer_annotators(peer)))
    yield from embedded(peers)
    yield from on_postgresql(peers)
