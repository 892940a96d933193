"""Keeping one model loaded in llama.cpp, and loading it again if the process dies."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import isqrt
from typing import Any

import httpx
from pydantic_core import from_json

from studio.backends.base import OnAnswer
from studio.backends.http.connection import Connection
from studio.backends.llama.failures import not_loaded, stopped, too_large
from studio.backends.llama.files import ModelFiles
from studio.backends.llama.options import options_for
from studio.core.control import JobControl
from studio.core.errors import (
    ConnectionDropped,
    ModelUnresponsive,
    ServerUnreachable,
)
from studio.core.runs.answer import Answer
from studio.core.runs.request import Request
from studio.core.runs.run import MemoryUse
from studio.core.setup.model_names import plain_name
from studio.engine.gguf_file import read_header
from studio.engine.llama_process import LlamaProcess, LoadingFailed, NotEnoughMemory

WRITING_COST = 3  # a token that is written alone costs about this many more than one in a batch
MOST_CRASHES_IN_A_ROW = 3  # of requests that are sent alone; each costs a loading


class ServedModel:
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

    def empty_cache(self, control: JobControl) -> None:
        """Replace what each slot holds with a single token."""
        server = self.connection()
        for slot in self.slots:
            body = {"prompt": [0], "id_slot": slot, "n_predict": 1}
            server.run(partial(server.post, "../completion", body), control)

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()
        self.process.close()


Work = Callable[[ServedModel, Sequence[Request], JobControl, OnAnswer], None]


class LlamaRunner:
    """Holds one model at a time. Asking for another, or for another context size, replaces it."""

    def __init__(self) -> None:
        self.loaded: ServedModel | None = None
        self._load_seconds: float | None = None

    def load(
        self,
        name: str,
        files: ModelFiles,
        context: int,
        control: JobControl,
        *,
        repack: bool = True,
    ) -> ServedModel:
        header = read_header(files.model)
        options = options_for(files, header, context, repack=repack)
        process = self.loaded and self.loaded.process
        if self.loaded and process and process.options == options and not process.has_ended:
            return self.loaded
        self.close()
        began = time.perf_counter()
        try:
            self.loaded = ServedModel(LlamaProcess(options, control), header.trained_context)
        except NotEnoughMemory as lack:
            raise too_large(plain_name(name), options.least_memory, lack.free) from None
        except LoadingFailed as failure:
            raise not_loaded(plain_name(name), header, str(failure)) from None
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
        """Have `work` answer the requests. If the process dies, a second one gets the rest. If
        that dies too, they go one at a time, so that one bad request does not fail the others."""
        left, first, log = dict(enumerate(requests)), requests[0], ""

        def survives(places: list[int]) -> bool:
            nonlocal log

            def arrived(at: int, answer: Answer) -> None:
                del left[places[at]]
                timing = replace(answer.timing, load_seconds=self.take_load_seconds())
                on_answer(places[at], replace(answer, timing=timing))

            model = self.load(first.model, files, first.settings.context, control)
            try:
                work(model, [left[at] for at in places], control, arrived)
            except (ServerUnreachable, ConnectionDropped):
                log = model.process.last_words()
                self.close()
                return False
            except ModelUnresponsive:
                self.close()
                raise
            return True

        if any(not left or survives(list(left)) for _ in range(2)):
            return
        groups = [list(each) for _, each in groupby(left, lambda at: replace(left[at], repeat=1))]
        crashes = 0
        for repeats in groups if len(groups) > 1 else ():
            crashes = 0 if survives(repeats) else crashes + 1
            if crashes == MOST_CRASHES_IN_A_ROW:
                break
        if left:
            raise stopped(log)

    def close(self) -> None:
        if self.loaded:
            self.loaded.close()
            self.loaded = None
