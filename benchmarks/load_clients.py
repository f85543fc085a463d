"""Simulated annotators who save over HTTP, and what they saw. They reach loopback only."""

import json
import ssl
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

ANNOTATORS = 50
FACES_EACH = 12
SAVES_A_FACE = 10  # The last of them submits it.
TIMEOUT_S = 30


class Refused(Exception):
    pass


class Line:
    """One kept-alive connection. It is light, since the clients share the processor with the server."""

    def __init__(self, port: int, headers: dict[str, str], certificate: Path | None = None) -> None:
        self.headers = {"Content-Type": "application/json"} | headers
        self.connection = HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S)
        if certificate:
            trust = ssl.create_default_context(cafile=certificate)
            self.connection = HTTPSConnection("127.0.0.1", port, timeout=TIMEOUT_S, context=trust)
            self.headers["Origin"] = f"https://127.0.0.1:{port}"

    def send(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.fetch(method, path, body))

    def fetch(self, method: str, path: str, body: object = None) -> bytes:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            self.connection.request(method, path, content, self.headers)
            reply = self.connection.getresponse()
            answer = reply.read()
        except (OSError, HTTPException) as error:
            self.connection.close()
            raise Refused(repr(error)) from error
        if reply.status >= 300:
            raise Refused(f"{method} {path}: {reply.status} {answer[:200]!r}")
        return answer


class Saver(Protocol):
    line: Line

    def save(self, face: int, *, submit: bool) -> None: ...


class Save(NamedTuple):
    ms: float
    failed: bool


def _work(saver: Saver, place: int, start: float, end: float, *, paced: bool) -> list[Save]:
    saves: list[Save] = []
    saver.line.connection.close()  # The server has dropped one that was idle.
    due = start + place / ANNOTATORS
    while max(due, time.perf_counter()) < end:
        time.sleep(max(0, due - time.perf_counter()))
        face, step = divmod(len(saves) + place % SAVES_A_FACE, SAVES_A_FACE)
        failed = False
        try:
            saver.save(face % FACES_EACH, submit=step == SAVES_A_FACE - 1)
        except Refused:
            failed = True
        # From when it was due, so that a slow reply also counts against the saves that it holds up.
        saves.append(Save(1000 * (time.perf_counter() - due), failed))
        due = due + 1 if paced else time.perf_counter()
    return saves


class Saving(NamedTuple):
    median_ms: float
    p95_ms: float
    failed_pct: float
    stored_per_s: float


def saving(savers: Sequence[Saver], seconds: float, *, paced: bool) -> Saving:
    start = time.perf_counter()
    with ThreadPoolExecutor(len(savers)) as pool:
        each = [pool.submit(_work, s, at, start, start + seconds, paced=paced) for at, s in enumerate(savers)]
    elapsed = time.perf_counter() - start
    saves = [save for one in each for save in one.result()]
    failed = sum(save.failed for save in saves)
    median, p95 = np.percentile([save.ms for save in saves], [50, 95]).tolist()
    return Saving(median, p95, 100 * failed / len(saves), (len(saves) - failed) / elapsed)
