"""The most memory that a process has held."""

import re
from contextlib import suppress
from pathlib import Path

import psutil


def peak_memory(pid: int) -> int:
    """In bytes. macOS does not tell, so there it is what the process holds now.

    Raises `psutil.Error` if the process has gone.
    """
    with suppress(OSError):
        if found := re.search(rb"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_bytes()):
            return int(found[1]) * 1024
    memory = psutil.Process(pid).memory_info()
    return int(getattr(memory, "peak_wset", memory.rss))
