"""Whether a model fits this computer's memory."""

from typing import Literal

import psutil

from studio.core.formatting import file_size

MemoryFit = Literal["fits", "tight", "too large"]


def memory_fit(weights: int) -> tuple[MemoryFit, str]:
    """Say whether weights of this many bytes fit, with a sentence that gives the reason."""
    # The context and the program come on top. A graphics card's own memory is not counted.
    needed, total = int(1.2 * weights + 500e6), psutil.virtual_memory().total
    fit: MemoryFit = (
        "fits" if needed <= 0.65 * total else "tight" if needed <= total else "too large"
    )
    return (
        fit,
        f"It needs about {file_size(needed)} of this computer's {file_size(total)} of memory.",
    )
