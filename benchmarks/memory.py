"""How much memory a process holds."""

from contextlib import suppress
from pathlib import Path


def resident_mb(process: int | str, field: str = "VmRSS") -> float:
    """From Linux; 0 elsewhere, and for a process that has ended. The field VmHWM gives the peak."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024
    return 0
