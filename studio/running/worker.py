"""Sending one model's requests over one connection, and coping with what goes wrong."""

import queue
import threading
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic

from studio.backends.base import Backend
from studio.backends.servers import Server
from studio.core.control import JobControl
from studio.core.errors import (
    Cancelled,
    ConnectionDropped,
    ModelNotLoaded,
    ModelUnresponsive,
    ServerUnreachable,
    StudioError,
)
from studio.core.formatting import when
from studio.core.runs.answer import Answer, Status
from studio.running.processor_lock import ProcessorLock
from studio.running.request_queue import PendingRequest, RequestQueue

# A child process computes neighbouring requests together, and reports each when it is done.
REQUEST_GROUPS_PER_BATCH = 32
SECONDS_BETWEEN_RETRIES = 1.0
# Answers that come faster than this are saved in groups, because a commit waits for the disk.
SECONDS_BETWEEN_COMMITS = 0.05
# Groups would save a short job little time, so its fast answers wait for a commit each.
ANSWERS_BEFORE_GROUPING = 150
# A model that runs out of memory, or hangs, would cost its loading or its time-out at every answer.
SLOW_FAILURES_IN_A_ROW = 3
LOADING = "loading "  # goes before the label of a model that is not ready yet

Arrival = tuple[PendingRequest, Answer]


@dataclass(slots=True)
class WorkerChannels:
    """What the workers share with the thread that saves their answers."""

    control: JobControl
    patience: float  # seconds to wait for a server that has gone away
    processor: ProcessorLock = field(default_factory=ProcessorLock)
    # Callbacks in this queue run after the answers ahead of them are saved.
    arrivals: queue.SimpleQueue[Arrival | Callable[[], object]] = field(
        default_factory=queue.SimpleQueue
    )
    busy: dict["RequestWorker", str] = field(default_factory=dict)  # with each one's model
    waiting: dict["RequestWorker", str] = field(default_factory=dict)  # with the reason
    abandoned: set[Server] = field(default_factory=set)  # these are not waited for again
    text: str = ""  # the end of an answer that is arriving
    failure: BaseException | None = None
    saved: int = 0  # new answers

    @property
    def groups_commits(self) -> bool:
        return self.saved >= ANSWERS_BEFORE_GROUPING

    def stop_waiting(self) -> None:
        self.abandoned.update(worker.assignment.server for worker in list(self.waiting))

    def guarded(self, work: Callable[[], object]) -> None:
        """Do the work. If it fails, keep the error and stop all the other threads."""
        try:
            work()
        except Cancelled:
            pass
        except BaseException as error:
            self.failure = self.failure or error
            self.control.stop()


@dataclass(slots=True)
class LaneAssignment:
    """One server's share in answering one model's requests."""

    server: Server
    requests: RequestQueue
    is_local: bool
    is_helper: bool  # the model belongs to another server, which gets what fails here
    has_helpers: bool
    slow_failures: int = 0  # in a row
    given_up: str = ""  # the reason why the remaining requests are not sent


class RequestWorker:
    """Takes requests from a queue and sends them, until the queue is empty."""

    def __init__(
        self, backend: Backend, assignment: LaneAssignment, channels: WorkerChannels
    ) -> None:
        self._backend, self.assignment, self._requests = backend, assignment, assignment.requests
        self._channels, self._control = channels, channels.control
        self._processor: Callable[[], AbstractContextManager[None]] = (
            channels.processor.for_answering if assignment.is_local else nullcontext
        )
        self._load_seconds: float | None = None
        self._saved = threading.Event()
        self._saved.set()
        self._group_began = monotonic()

    def warm_up(self) -> None:
        if self._requests.method != "likelihood" and (first := self._requests.peek()):
            self._control.checkpoint()
            self._channels.busy[self] = LOADING + self._requests.label
            with suppress(StudioError), self._processor():  # the first request will report it
                self._load_seconds = self._backend.warm_up(first.request, self._control)

    def measure_memory(self) -> None:
        """Call this once the queue is empty, while the model is still loaded."""
        queue = self._requests
        if self.assignment.is_helper or self.assignment.given_up or self._control.stopped:
            return
        with suppress(StudioError):  # it stays unknown, and the answers are none the worse
            if use := self._backend.memory_use(queue.model.name, queue.method, self._control):
                self._channels.arrivals.put(partial(queue.save_memory_use, use))

    def run(self) -> None:
        assignment, can = self.assignment, self._backend.capabilities
        # A child process that was not warmed up loads the model at its first request.
        will_load = can.runs_in_child(self._requests.method) and self._load_seconds is None
        self._channels.busy[self] = when(will_load, LOADING) + self._requests.label
        try:
            while batch := self._take():
                unanswered = dict(enumerate(batch))
                problem = assignment.given_up or self._send_with_retries(unanswered)
                others_go_on = assignment.has_helpers and assignment.given_up
                if problem and (assignment.is_helper or others_go_on):
                    return  # what is left is sent again once the other servers are done
                for pending in unanswered.values():
                    self._channels.arrivals.put((pending, Answer(Status.ERROR, problem=problem)))
                if not assignment.given_up:
                    self._wait_for_the_disk()
        finally:
            del self._channels.busy[self]

    def _take(self) -> list[PendingRequest]:
        self._control.checkpoint()
        can = self._backend.capabilities
        if self._requests.method in can.batched_methods:
            return self._requests.take_groups(REQUEST_GROUPS_PER_BATCH)
        return self._requests.take_groups(1) if can.batches_repeats else self._requests.take_one()

    def _send_with_retries(self, unanswered: dict[int, PendingRequest]) -> str:
        """Remove from `unanswered` what gets an answer, and return the problem with the rest."""
        assignment, first_failure = self.assignment, 0.0
        try:
            while error := self._send(unanswered):
                first_failure = first_failure or monotonic()
                if assignment.is_helper or not self._server_came_back(error, first_failure):
                    slow = isinstance(error, ModelUnresponsive)
                    assignment.slow_failures = assignment.slow_failures + 1 if slow else 0
                    hopeless = isinstance(error, ModelNotLoaded)
                    if hopeless or assignment.slow_failures >= SLOW_FAILURES_IN_A_ROW:
                        assignment.given_up = str(error)
                    return assignment.given_up or str(error)
            return ""
        finally:
            self._channels.waiting.pop(self, None)

    def _send(self, unanswered: dict[int, PendingRequest]) -> StudioError | None:
        places = list(unanswered)
        latest: dict[int, deque[str]] = {}  # by thread, since several may write answers at once
        requests = [replace(each.request, repeat=each.key.repeat) for each in unanswered.values()]

        def on_text(piece: str) -> None:
            self._channels.waiting.pop(self, None)
            self._channels.busy[self] = self._requests.label
            pieces = latest.setdefault(threading.get_ident(), deque(maxlen=30))
            pieces.append(piece)
            self._channels.text = "".join(pieces)

        def on_answer(at: int, answer: Answer) -> None:
            self._channels.busy[self] = self._requests.label
            latest.clear()
            if self._load_seconds:
                timing = replace(answer.timing, load_seconds=self._load_seconds)
                answer, self._load_seconds = replace(answer, timing=timing), None
            self._channels.arrivals.put((unanswered.pop(places[at]), answer))
            self.assignment.slow_failures = 0
            if unanswered and self._requests.method != "ask":
                self._control.checkpoint()

        try:
            with self._processor():
                self._backend.respond(requests, self._control, on_text, on_answer)
        except StudioError as error:
            return error
        return None

    def _wait_for_the_disk(self) -> None:
        """A group of answers may be saved while the next is generated, but none falls further
        behind. A slow answer is a group by itself."""
        fast = monotonic() - self._group_began < 2 * SECONDS_BETWEEN_COMMITS
        if fast and self._channels.groups_commits:
            return
        before, self._saved = self._saved, threading.Event()
        self._channels.arrivals.put(self._saved.set)
        while not (self._saved if fast else before).wait(0.1):
            self._control.sleep(0)
        self._group_began = monotonic()

    def _server_came_back(self, failure: StudioError, since: float) -> bool:
        """Whether the server had gone away, and is back with the same model."""
        assignment, was_away = self.assignment, isinstance(failure, ServerUnreachable)
        if was_away:
            self._wait_for_server(failure, since)
        while not assignment.given_up:
            try:
                identity = self._backend.identity(self._requests.model.name, self._control)
            except (ServerUnreachable, ConnectionDropped) as error:
                self._wait_for_server(error, since)
            except StudioError:
                return False
            else:
                if identity == self._requests.identity:
                    return was_away
                label = self._requests.label
                assignment.given_up = f"{label} was replaced during the run. Run again."
            was_away = True
        return False

    def _wait_for_server(self, error: StudioError, since: float) -> None:
        channels, server = self._channels, self.assignment.server
        channels.waiting[self] = str(error)
        if server in channels.abandoned or monotonic() - since >= channels.patience:
            channels.abandoned.add(server)
            self.assignment.given_up = str(error)
        else:
            self._control.sleep(SECONDS_BETWEEN_RETRIES)
