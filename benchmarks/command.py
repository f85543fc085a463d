"""Timing the facegold command from its start to its end."""

import subprocess
import time
from typing import NamedTuple

from benchmarks.memory import resident_mb
from tests.support.server import FACEGOLD, shared_environment


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def run_facegold(*arguments: object) -> Cost:
    started = time.perf_counter()
    command = [*FACEGOLD, *map(str, arguments)]
    with subprocess.Popen(command, env=shared_environment(), stdout=subprocess.DEVNULL) as process:
        peak_mb = 0.0
        while process.poll() is None:
            peak_mb = max(peak_mb, resident_mb(process.pid, "VmHWM"))
            time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - started, peak_mb)
