"""Having the loaded model write several answers at a time, one in each of the server's slots."""

import os
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from studio.backends.base import CONTEXT_FILLED, OnAnswer, OnText, too_long
from studio.backends.http.connection import Connection, ServerRefusal
from studio.backends.http.streaming import streamed, unless_too_long
from studio.backends.llama.runner import LoadedModel
from studio.backends.openai.features import LLAMA_CPP
from studio.backends.openai.replies import endpoint, read_reply, request_body
from studio.core.control import JobControl
from studio.core.errors import ConnectionDropped, ModelUnresponsive, ServerUnreachable, StudioError
from studio.core.runs.answer import Answer, Status, Timing
from studio.core.runs.request import Request
from studio.core.runs.thinking import switch_in_template

# These estimates only decide how many requests go together. If they overfill the cache after all,
# each is sent again alone.
BYTES_PER_TOKEN, TEMPLATE_TOKENS, PICTURE_TOKENS = 3, 50, 1200
_CACHE_FULL = "Context size has been exceeded"


@dataclass(slots=True)
class _Job:
    at: int
    request: Request
    tokens: int  # the most that it should add to the cache
    slot: int = 0
    seconds: float = 0  # its share of the time that has passed


class BatchWriter:
    """Answers any requests to one model. Each answer's time is its share of the batch's time."""

    def __init__(
        self, model: LoadedModel, control: JobControl, on_text: OnText, on_answer: OnAnswer
    ) -> None:
        self._model, self._on_text, self._on_answer = model, on_text, on_answer
        self._control = control
        self._switch = switch_in_template(model.properties(control)["chat_template"])
        self._sending = JobControl()  # stops the requests under way when we leave early
        self._running: dict[Future[Answer], _Job] = {}
        self._crowded_out: list[_Job] = []
        self._clock = time.perf_counter()

    def write(self, requests: Sequence[Request]) -> None:
        shared = len(os.path.commonprefix([_prompt(each) for each in requests]))  # noqa: RUF071
        self._room = self._model.context - shared // BYTES_PER_TOKEN - TEMPLATE_TOKENS
        jobs = [_Job(at, each, _tokens(each, shared)) for at, each in enumerate(requests)]
        with (
            self._control.interruptible(self._sending.stop),
            ThreadPoolExecutor(self._model.slots, "studio-llama") as self._pool,
        ):
            try:
                if len(jobs) > 1:
                    self._share_prompt(jobs[0], self._model.slots)
                for _, repeats in groupby(jobs, lambda job: replace(job.request, repeat=1)):
                    self._start_repeats(deque(repeats))
                self._finish_all()
                for job in self._crowded_out:
                    self._start(job)
                    self._finish_all(alone=True)
            finally:
                self._sending.stop()

    def _start_repeats(self, repeats: deque[_Job]) -> None:
        answer_tokens = repeats[0].request.settings.max_tokens
        most = 1 + max(0, self._room - repeats[0].tokens) // answer_tokens
        while repeats:
            count = min(len(repeats), most, self._model.slots)
            together = [repeats.popleft() for _ in range(count)]
            for job in together[1:]:
                job.tokens = answer_tokens  # they share the first one's prompt
            while self._running and (self._control.paused or not self._has_room(together)):
                self._finish_some()
            if self._control.paused:
                self._control.checkpoint()
                self._clock = time.perf_counter()
            if len(together) > 1:
                self._share_prompt(together[0], len(together))
            for job in together:
                self._start(job)

    def _has_room(self, jobs: list[_Job]) -> bool:
        jobs = [*self._running.values(), *jobs]
        return len(jobs) <= self._model.slots and sum(job.tokens for job in jobs) <= self._room

    def _share_prompt(self, job: _Job, slots: int) -> None:
        """Read a prompt once, and copy it to several slots. The server gives each later request
        the free slot whose prompt begins most like its own."""
        server, body = self._model.connection(self._free_slot()), self._body(job.request)
        body |= {"n": slots, "max_tokens": 1, "stream": False, "stream_options": None}

        async def read() -> None:
            with suppress(ServerRefusal):  # the request itself will report what is wrong
                await server.post(endpoint(job.request), body)

        self._share_time()
        server.run(read, self._sending)
        self._share_time(job)

    def _body(self, request: Request) -> dict[str, object]:
        return request_body(request, LLAMA_CPP, self._switch)

    def _free_slot(self) -> int:
        return min(set(range(self._model.slots)) - {job.slot for job in self._running.values()})

    def _start(self, job: _Job) -> None:
        self._share_time()
        job.slot = self._free_slot()
        # Pieces of several answers would be unreadable, so the text of only one is shown.
        on_text = self._on_text if job.slot == 0 else lambda piece: None
        server = self._model.connection(job.slot)
        self._running[self._pool.submit(self._ask, server, job.request, on_text)] = job

    def _ask(self, server: Connection, request: Request, on_text: OnText) -> Answer:
        async def write() -> Answer:
            path, body = endpoint(request), self._body(request)
            async with streamed(server, path, body, request, on_text) as stream:
                return await read_reply(*stream, request)

        try:
            answer = server.run(lambda: unless_too_long(write()), self._sending)
        except (ServerUnreachable, ConnectionDropped, ModelUnresponsive):
            raise
        except StudioError as error:
            return Answer(Status.ERROR, problem=str(error))
        if answer is None:
            return too_long(request.settings.context, self._model.trained_context)
        stopped_early = (answer.timing.answer_tokens or 0) < request.settings.max_tokens
        return (
            replace(answer, problem=CONTEXT_FILLED) if answer.problem and stopped_early else answer
        )

    def _finish_all(self, *, alone: bool = False) -> None:
        while self._running:
            self._finish_some(alone=alone)

    def _finish_some(self, *, alone: bool = False) -> None:
        done, _ = wait(self._running, return_when=FIRST_COMPLETED)
        self._share_time()
        for future in sorted(done, key=lambda each: each.exception() is not None):
            job, answer = self._running.pop(future), future.result()
            if _CACHE_FULL in answer.problem and not alone:
                self._crowded_out.append(job)
            else:
                self._on_answer(job.at, replace(answer, timing=_scaled(answer.timing, job.seconds)))

    def _share_time(self, *others: _Job) -> None:
        before, self._clock = self._clock, time.perf_counter()
        jobs = [*self._running.values(), *others]
        for job in jobs:
            job.seconds += (self._clock - before) / len(jobs)


def _prompt(request: Request) -> bytes:
    texts = [repr(request.tools), *(message.text for message in request.messages)]
    return "".join(texts).encode(errors="replace")


def _tokens(request: Request, shared_bytes: int) -> int:
    text = (len(_prompt(request)) - shared_bytes) // BYTES_PER_TOKEN
    pictures = sum(len(message.images) for message in request.messages)
    return text + pictures * PICTURE_TOKENS + request.settings.max_tokens


def _scaled(timing: Timing, seconds: float) -> Timing:
    if not (timing.total_seconds and seconds):
        return timing
    share = seconds / timing.total_seconds
    return replace(
        timing,
        total_seconds=seconds,
        first_token_seconds=timing.first_token_seconds and timing.first_token_seconds * share,
        tokens_per_second=timing.tokens_per_second and timing.tokens_per_second / share,
    )
