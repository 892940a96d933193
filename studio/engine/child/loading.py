"""Keeping one language model loaded, from a folder or from a GGUF file."""

import gc
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import gguf
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from studio.engine.child.device import best_device

T = TypeVar("T")


class Loaded:
    def __init__(self, path: str) -> None:
        how: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        if Path(path).is_file():
            path, how["gguf_file"] = str(Path(path).parent), Path(path).name
        device = best_device()
        # Most processors emulate 16-bit arithmetic, many times slower than 32-bit.
        dtype = torch.float32 if device == "cpu" else "auto"
        # transformers would parse a GGUF file's header several times, which is most of the wait.
        with patch("gguf.GGUFReader", cache(gguf.GGUFReader)):
            self.tokenizer = AutoTokenizer.from_pretrained(path, **how)
            self.model = AutoModelForCausalLM.from_pretrained(path, dtype=dtype, **how).to(device)
        config = self.model.config.get_text_config()
        self.trained_context: int | None = getattr(config, "max_position_embeddings", None)

    def room(self, context: int) -> int:
        return min(context, self.trained_context or context)


_models: dict[str, Loaded] = {}
_uses: dict[Callable[[Loaded], Any], Any] = {}


def loaded_as(use: Callable[[Loaded], T], path: str) -> tuple[T, float]:
    """The model wrapped for one use, and the seconds that getting it ready took."""
    started = time.perf_counter()
    if path not in _models:
        _models.clear()  # one model at a time, so free the last before loading the next
        _uses.clear()
        gc.collect()
        _models[path] = Loaded(path)
    if use not in _uses:
        _uses[use] = use(_models[path])
    return _uses[use], time.perf_counter() - started
