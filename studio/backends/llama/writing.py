"""Having the loaded model write several answers at a time, one in each of the server's slots."""

import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import chain, groupby

from studio.backends.base import CONTEXT_FILLED, OnAnswer, OnText, too_long
from studio.backends.http.streaming import streamed, unless_too_long
from studio.backends.llama.runner import ServedModel
from studio.backends.openai.features import LLAMA_CPP
from studio.backends.openai.replies import endpoint, read_reply, request_body
from studio.core.control import JobControl
from studio.core.errors import ConnectionDropped, ModelUnresponsive, ServerUnreachable, StudioError
from studio.core.runs.answer import Answer, Status, Timing
from studio.core.runs.request import Request
from studio.core.runs.thinking import switch_in_template

# These estimates only decide how many requests go together. If they overfill the cache after all,
# each is sent again alone.
BYTES_PER_TOKEN, TEMPLATE_TOKENS, PICTURE_TOKENS = 4, 30, 1200
SHORT_ANSWER_TOKENS = 16  # assumed until the first answer has come
_CACHE_FULL = re.compile("Context size has been exceeded|failed to process mtmd chunk")


@dataclass(slots=True, eq=False)
class _Job:
    at: int
    request: Request
    prompt: int  # the same for all the repeats of a request
    prompt_tokens: int
    slot: int = 0
    seconds: float = 0  # its share of the time that has passed

    @property
    def most_tokens(self) -> int:
        return self.prompt_tokens + self.request.settings.max_tokens


class BatchWriter:
    """Answers any requests to one model. Each answer's time is its share of the batch's time."""

    def __init__(
        self, model: ServedModel, control: JobControl, on_text: OnText, on_answer: OnAnswer
    ) -> None:
        self._model, self._on_text, self._on_answer = model, on_text, on_answer
        self._control = control
        self._switch = switch_in_template(model.properties(control)["chat_template"])
        self._sending = JobControl()  # stops the requests under way when we leave early
        self._waiting: list[_Job] = []
        self._prompts: dict[int, int] = {}  # the one that each slot has read last
        self._lengths: list[int] = []  # of the answers so far, in tokens
        self._running: dict[Future[Answer], _Job] = {}
        self._crowded_out: list[_Job] = []
        self._clock = time.perf_counter()

    def write(self, requests: Sequence[Request]) -> None:
        shared = len(os.path.commonprefix([_prompt(each) for each in requests]))  # noqa: RUF071
        self._shared_tokens = shared // BYTES_PER_TOKEN + TEMPLATE_TOKENS
        for prompt, (_, repeats) in enumerate(
            groupby(enumerate(requests), lambda each: replace(each[1], repeat=1))
        ):
            self._waiting += [_Job(at, each, prompt, _prompt_tokens(each)) for at, each in repeats]
        with (
            self._control.interruptible(self._sending.stop),
            ThreadPoolExecutor(len(self._model.slots), "studio-llama") as self._pool,
        ):
            try:
                while self._waiting or self._running:
                    if not self._running:
                        self._control.checkpoint()
                        self._clock = time.perf_counter()
                    self._fill_slots()
                    self._finish_some()
                if any("pictures" in job.request.features for job in self._crowded_out):
                    self._model.empty_cache(self._control)  # the server makes room only for text
                for job in self._crowded_out:
                    self._start(job, self._model.slots[0])
                    self._finish_some(alone=True)
            finally:
                self._sending.stop()

    def _fill_slots(self) -> None:
        if self._running and self._control.paused:
            return
        to_write = self._answer_tokens() * (len(self._waiting) + len(self._running))
        in_use = self._model.slots_worth_using(to_write, self._shared_tokens)
        for slot in self._model.slots:
            running = list(self._running.values())
            is_busy = any(job.slot == slot for job in running)
            if is_busy or not (job := self._next_job(slot, takes_more=slot in in_use)):
                continue
            if running and sum(each.most_tokens for each in (*running, job)) > self._model.context:
                return
            self._waiting.remove(job)
            self._start(job, slot)

    def _next_job(self, slot: int, *, takes_more: bool) -> _Job | None:
        """Repeats follow each other in the slot that has read their prompt. Another slot joins in
        only if it has nothing else to do, and would write more than it has to read."""
        repeats = (job for job in self._waiting if job.prompt == self._prompts.get(slot))
        if not takes_more:
            return next(repeats, None)
        unread = (job for job in self._waiting if job.prompt not in self._prompts.values())
        left = Counter(job.prompt for job in self._waiting)
        worth_joining = (
            job
            for job in self._waiting
            if left[job.prompt] * self._answer_tokens() > job.prompt_tokens - self._shared_tokens
        )
        return next(chain(repeats, unread, worth_joining), None)

    def _answer_tokens(self) -> int:
        return sum(self._lengths) // len(self._lengths) if self._lengths else SHORT_ANSWER_TOKENS

    def _start(self, job: _Job, slot: int) -> None:
        self._share_time()
        job.slot, self._prompts[slot] = slot, job.prompt
        # Pieces of several answers would be unreadable, so the text of only one is shown.
        on_text = self._on_text if slot == self._model.slots[0] else lambda piece: None
        self._running[self._pool.submit(self._ask, slot, job.request, on_text)] = job

    def _ask(self, slot: int, request: Request, on_text: OnText) -> Answer:
        server = self._model.connection(slot)

        async def write() -> Answer:
            body = request_body(request, LLAMA_CPP, self._switch) | {"id_slot": slot}
            async with streamed(server, endpoint(request), body, request, on_text) as stream:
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

    def _finish_some(self, *, alone: bool = False) -> None:
        done, _ = wait(self._running, return_when=FIRST_COMPLETED)
        self._share_time()
        for future in sorted(done, key=lambda each: each.exception() is not None):
            job, answer = self._running.pop(future), future.result()
            if _CACHE_FULL.search(answer.problem) and not alone:
                self._crowded_out.append(job)
            else:
                self._lengths.append(answer.timing.answer_tokens or 0)
                self._model.tokens_written += self._lengths[-1]
                self._on_answer(job.at, replace(answer, timing=_scaled(answer.timing, job.seconds)))

    def _share_time(self) -> None:
        before, self._clock = self._clock, time.perf_counter()
        for job in self._running.values():
            job.seconds += (self._clock - before) / len(self._running)


def _prompt(request: Request) -> bytes:
    texts = [repr(request.tools), *(message.text for message in request.messages)]
    return "".join(texts).encode(errors="replace")


def _prompt_tokens(request: Request) -> int:
    text = len(_prompt(request)) // BYTES_PER_TOKEN + TEMPLATE_TOKENS
    pictures = sum(len(message.images) for message in request.messages)
    return text + pictures * PICTURE_TOKENS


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
