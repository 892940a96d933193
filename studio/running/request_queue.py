"""The requests that one model has still to answer, handed to whichever server has room."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from studio.core.runs.request import Request, RequestKey
from studio.core.runs.run import MemoryUse
from studio.core.setup.answer_format import Method
from studio.core.setup.model import Model


class PendingRequest(NamedTuple):
    """A request that has no answer yet."""

    model: int  # its position among the models that are asked
    tag: Any  # the caller's name for it, which comes back with the answer
    request: Request  # shared by its repeats; the key says which repeat this is
    key: RequestKey


@dataclass(eq=False)
class RequestQueue:
    """One model's unanswered requests, made on demand. Any thread may take from it."""

    model: Model
    label: str
    identity: str
    method: Method
    groups: Iterator[list[PendingRequest]]  # each holds the repeats of one request
    save_memory_use: Callable[[MemoryUse], None]  # to be called on the thread that saves answers
    _begun: deque[PendingRequest] = field(default_factory=deque)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def peek(self) -> PendingRequest | None:
        with self._lock:
            self._begun = self._begun or deque(next(self.groups, ()))
            return self._begun[0] if self._begun else None

    def take_one(self) -> list[PendingRequest]:
        with self._lock:
            self._begun = self._begun or deque(next(self.groups, ()))
            return [self._begun.popleft()] if self._begun else []

    def take_groups(self, most: int) -> list[PendingRequest]:
        with self._lock:
            begun, self._begun = list(self._begun), deque()
            return [*begun, *chain.from_iterable(islice(self.groups, most - bool(begun)))]
