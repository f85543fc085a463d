"""Timing the facegold command from its start to its end."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.support.server import FACEGOLD, shared_environment


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def run_facegold(*arguments: object) -> Cost:
    started = time.perf_counter()
    command = [*FACEGOLD, *map(str, arguments)]
    with subprocess.Popen(command, env=shared_environment(), stdout=subprocess.DEVNULL) as process:
        peak_kb = 0
        while process.poll() is None:
            peak_kb = max(peak_kb, _peak_kb(process.pid))
            time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - started, peak_kb / 1000)


def _peak_kb(pid: int) -> int:
    """From Linux; 0 elsewhere."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return 0
