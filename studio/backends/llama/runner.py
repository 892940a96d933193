"""Keeping one model loaded in llama.cpp, and saying plainly why that failed when it does."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isqrt
from typing import Any

import httpx
from pydantic_core import from_json

from studio.backends.base import OnAnswer
from studio.backends.http.connection import Connection
from studio.backends.llama.files import ModelFiles
from studio.core.control import JobControl
from studio.core.errors import (
    ConnectionDropped,
    ModelUnresponsive,
    ServerUnreachable,
    StudioError,
    UnsupportedRequest,
)
from studio.core.formatting import file_size
from studio.core.runs.answer import Answer
from studio.core.runs.request import Request
from studio.core.runs.run import MemoryUse
from studio.core.setup.model import short_name
from studio.engine.gguf_file import GgufHeader, damaged, read_header
from studio.engine.llama_process import LlamaOptions, LlamaProcess, LoadingFailed, NotEnoughMemory

SLOTS = 16
RECURRENT_SLOTS = 4  # each slot of such a model has a state of its own, of tens of megabytes
WRITING_COST = 3  # a token that is written alone costs about this many more than one in a batch
_FREE_MEMORY = "Close other programs, lower the context size, or choose a smaller model."


class LoadedModel:
    """A model in a running server, with a connection for each of the server's slots."""

    def __init__(self, process: LlamaProcess, trained_context: int | None) -> None:
        self.process, self.trained_context = process, trained_context
        self.context = process.options.context
        # When its cache is full, the server empties idle slots from 0 up, so those are used last.
        self.slots = range(process.options.slots)[::-1]
        self.tokens_written = 0
        self._connections: dict[int, Connection] = {}
        self._properties: dict[str, Any] = {}

    def slots_worth_using(self, tokens_to_write: int, shared_tokens: int) -> range:
        """Slots write faster together, but each must read for itself the start that all the prompts
        share. The two costs balance at a number that grows with the square root of the work."""
        written = self.tokens_written + tokens_to_write
        return self.slots[: max(1, isqrt(WRITING_COST * written // max(1, shared_tokens)))]

    def connection(self, slot: int = 0) -> Connection:
        if slot not in self._connections:
            url = httpx.URL(f"{self.process.address}/v1/")
            self._connections[slot] = Connection(url, "llama.cpp", self.process.key)
        return self._connections[slot]

    def properties(self, control: JobControl) -> dict[str, Any]:
        if not self._properties:
            server = self.connection()
            self._properties = from_json(server.run(lambda: server.get("../props"), control))
        return self._properties

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()
        self.process.close()


Work = Callable[[LoadedModel, Sequence[Request], JobControl, OnAnswer], None]


class Runner:
    """Holds one model at a time. Asking for another, or for another context size, replaces it."""

    def __init__(self) -> None:
        self.loaded: LoadedModel | None = None
        self._load_seconds: float | None = None

    def load(self, name: str, files: ModelFiles, context: int, control: JobControl) -> LoadedModel:
        header = read_header(files.model)
        options = _options(files, header, context)
        process = self.loaded and self.loaded.process
        if self.loaded and process and process.options == options and not process.has_ended:
            return self.loaded
        self.close()
        began = time.perf_counter()
        try:
            self.loaded = LoadedModel(LlamaProcess(options, control), header.trained_context)
        except NotEnoughMemory as lack:
            raise StudioError(
                f"{short_name(name)} needs at least {file_size(options.least_memory)} of memory, "
                f"and {file_size(lack.free)} is free. {_FREE_MEMORY}"
            ) from None
        except LoadingFailed as failure:
            raise _explained(short_name(name), header, str(failure)) from None
        self._load_seconds = time.perf_counter() - began
        return self.loaded

    def memory_use(self) -> MemoryUse | None:
        if self.loaded and (total := self.loaded.process.memory):
            return MemoryUse(total, self.loaded.process.on_gpu)
        return None

    def take_load_seconds(self) -> float | None:
        """The time that the latest loading took, if it has not been reported yet."""
        seconds, self._load_seconds = self._load_seconds, None
        return seconds

    def answer(
        self,
        work: Work,
        files: ModelFiles,
        requests: Sequence[Request],
        control: JobControl,
        on_answer: OnAnswer,
    ) -> None:
        """Have `work` answer the requests. If the process dies, a second one gets the rest."""
        left, first = dict(enumerate(requests)), requests[0]

        def attempt(model: LoadedModel) -> None:
            places = list(left)

            def arrived(at: int, answer: Answer) -> None:
                del left[places[at]]
                timing = replace(answer.timing, load_seconds=self.take_load_seconds())
                on_answer(places[at], replace(answer, timing=timing))

            work(model, list(left.values()), control, arrived)

        for _ in range(2):
            model = self.load(first.model, files, first.settings.context, control)
            try:
                return attempt(model)
            except (ServerUnreachable, ConnectionDropped):
                log = model.process.log
                self.close()
            except ModelUnresponsive:
                self.close()
                raise
        raise _stopped(log)

    def close(self) -> None:
        if self.loaded:
            self.loaded.close()
            self.loaded = None


def _options(files: ModelFiles, header: GgufHeader, context: int) -> LlamaOptions:
    context = min(context, header.trained_context or context)
    return LlamaOptions(
        model=str(files.model),
        projector=str(files.projector or ""),
        adapters=tuple(map(str, files.adapters)),
        context=context,
        slots=RECURRENT_SLOTS if _is_recurrent(header) else SLOTS,
        least_memory=files.size + context * _cache_bytes_per_token(header),
    )


def _is_recurrent(header: GgufHeader) -> bool:
    return bool(header.count("ssm.state_size") or header.count("wkv.head_size"))


def _cache_bytes_per_token(header: GgufHeader) -> int:
    """This is 0 for the architectures that keep less than a key and a value in every layer."""
    saving = ("attention.sliding_window", "attention.kv_lora_rank")
    if _is_recurrent(header) or any(map(header.setting, saving)):
        return 0
    heads = header.count("block_count") * header.count("attention.head_count_kv")
    return 2 * heads * header.head_size * 2  # keys and values, in 16 bits


def _stopped(log: str) -> ModelUnresponsive:
    return ModelUnresponsive(
        f"llama.cpp stopped unexpectedly, most often for lack of memory. {_FREE_MEMORY}", log
    )


def _explained(name: str, header: GgufHeader, log: str) -> StudioError:
    if "unknown model architecture" in log:
        return UnsupportedRequest(
            f"{name} has the architecture “{header.architecture}”, which the built-in llama.cpp "
            "does not know. A newer version of Eval Studio may run it.",
            log,
        )
    if re.search(r"(?i)(failed|unable) to allocate|out of memory|bad.alloc|MemoryError", log):
        return StudioError(f"There is not enough memory to load {name}. {_FREE_MEMORY}", log)
    if re.search(r"corrupted or incomplete|gguf_init\w*: ", log):
        return damaged(name, log)
    if found := re.search(r"(?m) E [^\n:]*: (?:error loading model: )?(.+)$|^(\w*Error: .+)$", log):
        reason = (found[1] or found[2]).strip()
        return StudioError(f"llama.cpp cannot load {name}. It reported: {reason}", log)
    return _stopped(log)
