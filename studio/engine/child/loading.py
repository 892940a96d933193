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

from studio.core.runs.tokens import start_tokens, with_start
from studio.engine.child.device import best_device
from studio.engine.gguf_file import read_header

T = TypeVar("T")


class LoadedModel:
    """A language model with its tokenizer, in memory."""

    def __init__(self, path: str) -> None:
        options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        gguf_file = Path(path) if Path(path).is_file() else None
        if gguf_file:
            path, options["gguf_file"] = str(gguf_file.parent), gguf_file.name
        device = best_device()
        # Most processors emulate 16-bit arithmetic, many times slower than 32-bit.
        dtype = torch.float32 if device == "cpu" else "auto"
        # transformers parses a GGUF file's header three times, even when given the config.
        # Sharing one reader cuts loading SmolLM2-135M from 41 to 25 CPU seconds. If transformers
        # stops using this class, loading is slower but still correct.
        with patch("gguf.GGUFReader", cache(gguf.GGUFReader)):
            self.tokenizer = AutoTokenizer.from_pretrained(path, **options)
            self.model = AutoModelForCausalLM.from_pretrained(path, dtype=dtype, **options).to(
                device
            )
        self._start = self._start_tokens(gguf_file)
        config = self.model.config.get_text_config()
        self.trained_context: int | None = getattr(config, "max_position_embeddings", None)

    def with_start(self, tokens: list[int]) -> list[int]:
        """Put the start token before a plain text's tokens, if the model has one."""
        return with_start(self._start, tokens)

    def _start_tokens(self, gguf_file: Path | None) -> list[int]:
        # transformers does not read this from a GGUF file.
        metadata = read_header(gguf_file).metadata if gguf_file else {}
        if (adds := metadata.get("tokenizer.ggml.add_bos_token")) is not None:
            return [metadata["tokenizer.ggml.bos_token_id"]] if adds else []
        plain = self.tokenizer("a", add_special_tokens=False)["input_ids"]
        return start_tokens(plain, self.tokenizer("a")["input_ids"])

    def room(self, context: int) -> int:
        """The tokens that fit: `context`, or the length that the model was trained on if less."""
        return min(context, self.trained_context or context)


_models: dict[str, LoadedModel] = {}
_wrappers: dict[Callable[[LoadedModel], Any], Any] = {}


def loaded_as(wrapper: Callable[[LoadedModel], T], path: str) -> tuple[T, float]:
    """The model at `path` inside `wrapper`, such as ChatModel, and the seconds spent loading."""
    started = time.perf_counter()
    if path not in _models:
        _models.clear()  # one model at a time, so free the last before loading the next
        _wrappers.clear()
        gc.collect()
        _models[path] = LoadedModel(path)
    if wrapper not in _wrappers:
        _wrappers[wrapper] = wrapper(_models[path])
    return _wrappers[wrapper], time.perf_counter() - started
