"""Where the models run."""

from collections.abc import Callable

import psutil
import torch


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def memory_use(emit: Callable[[object], None]) -> tuple[int, int]:
    """The bytes that this process takes now, and the part of them that is on a GPU."""
    resident = psutil.Process().memory_info().rss
    if best_device() == "mps":  # a Mac's GPU uses the process's own memory
        on_gpu = torch.mps.driver_allocated_memory()
        return max(resident, on_gpu), on_gpu
    on_gpu = torch.cuda.memory_reserved() if best_device() == "cuda" else 0
    return resident + on_gpu, on_gpu
