"""Putting one model's questions to one connection, and coping with what goes wrong."""

import queue
import threading
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from time import monotonic

from studio.core.answer import Answer, Status
from studio.core.control import Control
from studio.core.errors import Cancelled, StudioError, Unreachable, Unresponsive
from studio.core.model import IMPORTED
from studio.models.backend import Backend, Batching
from studio.running.turns import Turns
from studio.running.work import Item, Work

# The engine weighs neighbouring questions together, and reports each as soon as it is done.
QUESTIONS_AT_A_TIME = 32
SECONDS_BETWEEN_KNOCKS = 1.0
QUICKER_THAN_A_DISK = 0.03


@dataclass(slots=True)
class Shared:
    """Between the threads that ask and the one that stores."""

    control: Control
    patience: float  # seconds to wait for a server that has gone away
    turns: Turns = field(default_factory=Turns)
    # What is callable is called once all before it is stored.
    arrivals: queue.SimpleQueue[tuple[Item, Answer] | Callable[[], object]] = field(
        default_factory=queue.SimpleQueue
    )
    asking: dict["Asker", str] = field(default_factory=dict)  # the labels of the models at work
    waiting: dict["Asker", str] = field(default_factory=dict)  # why
    text: str = ""  # the end of an answer that is arriving
    failure: BaseException | None = None

    def guarded(self, work: Callable[[], object]) -> None:
        """A failure on one thread stops them all."""
        try:
            work()
        except Cancelled:
            pass
        except BaseException as error:
            self.failure = self.failure or error
            self.control.stop()


class Asker:
    """One that is `helping` leaves at the first trouble, and the model's own server takes over."""

    def __init__(
        self, backend: Backend, work: Work, shared: Shared, *, here: bool, helping: bool
    ) -> None:
        self._backend, self._work, self._shared = backend, work, shared
        self._control, self._helping = shared.control, helping
        self._turn: Callable[[], AbstractContextManager[None]] = (
            shared.turns.to_answer if here else nullcontext
        )
        self._load_seconds: float | None = None
        self._stored = threading.Event()
        self._stored.set()

    def warm_up(self) -> None:
        if self._work.method != "likelihood" and (item := self._work.peek()):
            self._control.checkpoint()
            self._shared.asking[self] = f"loading {self._work.label}"
            with suppress(StudioError), self._turn():  # the first question will say what is wrong
                self._load_seconds = self._backend.warm_up(item.question.request(1), self._control)

    def work_through(self) -> None:
        self._shared.asking[self] = self._work.label
        try:
            while items := self._take():
                waiting, began = dict(enumerate(items)), monotonic()
                while waiting and (problem := self._work.given_up or self._attempt(waiting)):
                    if self._helping:
                        return
                    if self._work.given_up or not self._came_back():
                        for item in waiting.values():
                            self._shared.arrivals.put(
                                (item, Answer(Status.ERROR, problem=self._work.given_up or problem))
                            )
                        break
                if not self._work.given_up:
                    self._let_the_disk_keep_up(monotonic() - began)
        finally:
            del self._shared.asking[self]

    def _take(self) -> list[Item]:
        self._control.checkpoint()
        backend, method = self._work.model.backend, self._work.method
        if method != "ask" and (
            backend in ("builtin", IMPORTED) or (backend, method) == ("ollama", "likelihood")
        ):
            return self._work.take_questions(QUESTIONS_AT_A_TIME)
        return (
            self._work.take_questions(1)
            if isinstance(self._backend, Batching)
            else self._work.take_one()
        )

    def _let_the_disk_keep_up(self, seconds_taken: float) -> None:
        """An answer is written while the next is generated, but none falls further behind."""
        before, self._stored = self._stored, threading.Event()
        self._shared.arrivals.put(self._stored.set)
        while not (self._stored if seconds_taken < QUICKER_THAN_A_DISK else before).wait(0.1):
            self._control.sleep(0)

    def _attempt(self, waiting: dict[int, Item]) -> str:
        """Takes out of `waiting` what gets an answer. Returns the problem, if there is one."""
        places, latest = list(waiting), deque[str](maxlen=30)
        requests = [item.question.request(item.slot.repeat) for item in waiting.values()]

        def on_text(piece: str) -> None:
            latest.append(piece)
            self._shared.text = "".join(latest)

        def on_answer(at: int, answer: Answer) -> None:
            if self._load_seconds:
                answer = replace(
                    answer, timing=replace(answer.timing, load_seconds=self._load_seconds)
                )
                self._load_seconds = None
            self._shared.arrivals.put((waiting.pop(places[at]), answer))
            self._work.note()
            if waiting and self._work.method != "ask":
                self._control.checkpoint()

        try:
            with self._turn():
                if self._work.method != "ask":
                    self._backend.weigh(self._work.method, requests, self._control, on_answer)
                elif isinstance(self._backend, Batching):
                    self._backend.answer_together(requests, self._control, on_text, on_answer)
                else:
                    on_answer(0, self._backend.answer(requests[0], self._control, on_text))
        except StudioError as error:
            if not self._helping:
                self._work.note(str(error) if isinstance(error, Unresponsive) else "")
            return str(error)
        return ""

    def _came_back(self) -> bool:
        """Whether the server had gone away, and is back with the same model."""
        began, was_away = monotonic(), False
        try:
            while not self._work.given_up:
                try:
                    same = (
                        self._backend.identity(self._work.model.name, self._control)
                        == self._work.identity
                    )
                except Unreachable as error:
                    was_away, self._shared.waiting[self] = True, str(error)
                    if monotonic() - began >= self._shared.patience:
                        self._work.given_up = str(error)
                    else:
                        self._control.sleep(SECONDS_BETWEEN_KNOCKS)
                except StudioError as error:
                    # A server that is dying may still take the call, and one that is starting too.
                    if not error.details or monotonic() - began > 3 * SECONDS_BETWEEN_KNOCKS:
                        return False
                    was_away = True
                    self._control.sleep(SECONDS_BETWEEN_KNOCKS)
                else:
                    if not same:
                        self._work.given_up = (
                            f"{self._work.label} was replaced during the run. Run again."
                        )
                    return same and was_away
            return False
        finally:
            self._shared.waiting.pop(self, None)
