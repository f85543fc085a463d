"""What Label Studio costs before it has done anything. Its database is already migrated."""

import subprocess
import time
from typing import NamedTuple

from benchmarks.memory import resident_mb
from benchmarks.peers.label_studio import LabelStudio


class StartCosts(NamedTuple):
    help_ms: float
    start_s: float
    idle_mb: float


def start_costs(peer: LabelStudio) -> StartCosts:
    peer.stop()
    began = time.perf_counter()
    subprocess.run([peer.command[0], "--help"], check=True, **peer.options)
    helped = time.perf_counter()
    peer.start()
    assert peer.process
    return StartCosts(1000 * (helped - began), time.perf_counter() - helped, resident_mb(peer.process.pid))
