"""Where the models run."""

import os
from collections.abc import Callable

import torch

from studio.engine.peak_memory import peak_memory


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def memory_use(emit: Callable[[object], None]) -> tuple[int, int]:
    """The most bytes that this process has taken, and the part of them that is on a GPU."""
    resident = peak_memory(os.getpid())
    if best_device() == "mps":  # a Mac's GPU uses the process's own memory
        on_gpu = torch.mps.driver_allocated_memory()
        return max(resident, on_gpu), on_gpu
    on_gpu = torch.cuda.max_memory_reserved() if best_device() == "cuda" else 0
    return resident + on_gpu, on_gpu
