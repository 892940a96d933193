"""Saying plainly why llama.cpp did not load a model, or why it stopped."""

import re

from studio.core.errors import ModelNotLoaded, ModelUnresponsive
from studio.core.formatting import file_size
from studio.engine.gguf_file import GgufHeader, damaged

_FREE_MEMORY = "Close other programs, lower the context size, or choose a smaller model."
_NO_MEMORY = re.compile(r"(?i)(failed|unable) to allocate|out of memory|bad.alloc|MemoryError")
# A signal's number, negated, or Windows' code for the same.
_ILLEGAL_INSTRUCTION = (-4, 0xC000001D)
_CRASHES = (-6, -7, -8, -10, -11, 0xC0000005, 0xC0000409)


def too_large(name: str, needed: int, free: int) -> ModelNotLoaded:
    return ModelNotLoaded(
        f"{name} needs at least {file_size(needed)} of memory, and {file_size(free)} is free. "
        f"{_FREE_MEMORY}"
    )


def stopped(log: str) -> ModelUnresponsive:
    found = re.search(r"exit status (-?\d+)\s*$", log)
    status = int(found[1]) if found else None
    if status in _ILLEGAL_INSTRUCTION:
        return ModelNotLoaded(
            "This computer's processor lacks an instruction that the built-in llama.cpp uses. Run "
            "the model in Ollama instead.",
            log,
        )
    if status in _CRASHES and not _NO_MEMORY.search(log):
        return ModelUnresponsive(
            "llama.cpp crashed on this model. Try another file of it, or run it in Ollama.", log
        )
    return ModelUnresponsive(
        f"llama.cpp stopped unexpectedly, most often for lack of memory. {_FREE_MEMORY}", log
    )


def not_loaded(name: str, header: GgufHeader, log: str) -> ModelUnresponsive:
    unknown = (
        "which the built-in llama.cpp does not know. A newer version of Eval Studio may run it."
    )
    if "unknown model architecture" in log:
        reason = f"{name} has the architecture “{header.architecture}”, {unknown}"
    elif "invalid ggml type" in log:
        reason = f"{name} is compressed in a way {unknown}"
    elif _NO_MEMORY.search(log):
        reason = f"There is not enough memory to load {name}. {_FREE_MEMORY}"
    elif re.search(r"corrupted or incomplete|gguf_init\w*: ", log):
        reason = str(damaged(name))
    elif found := re.search(
        r"(?m) E [^\n:]*: (?:error loading model: )?(.+)$|^(\w*Error: .+)$", log
    ):
        reason = f"llama.cpp cannot load {name}. It reported: {(found[1] or found[2]).strip()}"
    else:
        return stopped(log)
    return ModelNotLoaded(reason, log)
