"""What is sent to Ollama for an answer, and reading what comes back."""

import time
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict, replace
from typing import Any

import httpx
from pydantic_core import from_json

from studio.core.answer import Answer, Status, Timing
from studio.core.errors import StudioError
from studio.core.limits import MAX_TEXT_CHARACTERS
from studio.core.model import TOP_K, Settings
from studio.models.backend import Request, finished_answer
from studio.models.ollama_connection import ollama

TOP_TOKENS = 20  # the most that Ollama reports


def chat_body(request: Request, think: bool) -> dict[str, Any]:
    return {
        "model": request.model,
        "messages": [asdict(message) for message in request.messages],
        "stream": True,
        "think": think,
        # Without these two, Ollama cuts a prompt that does not fit and answers as if it had.
        "truncate": False,
        "shift": False,
        "options": {"seed": request.seed, **options(request.settings)},
    } | ({"format": request.form} if request.form else {})


def options(settings: Settings) -> dict[str, float]:
    return {
        "temperature": settings.temperature,
        "top_p": settings.top_p,
        "num_predict": settings.max_tokens,
        "num_ctx": settings.context,
        # Whatever is left out, the model's own file would decide unseen.
        "top_k": TOP_K,
        "min_p": 0,
        "repeat_penalty": 1,
        "presence_penalty": 0,
        "frequency_penalty": 0,
    }


async def read_reply(
    response: httpx.Response, settings: Settings, on_text: Callable[[str], None]
) -> Answer:
    if not response.is_success:
        raise ollama.ResponseError((await response.aread()).decode(errors="replace")[:2000])
    text: list[str] = []
    thinking: list[str] = []
    first_token_at = last = None
    size = 0
    async for line in _lines(response):
        fields = from_json(line)
        if isinstance(fields, dict):
            if "error" in fields:
                raise ollama.ResponseError(str(fields["error"]))
            fields.setdefault("message", {"role": "assistant"})
        chunk = ollama.ChatResponse.model_validate(fields)
        text.append(chunk.message.content or "")
        thinking.append(chunk.message.thinking or "")
        if piece := thinking[-1] + text[-1]:
            first_token_at = first_token_at or time.perf_counter()
            on_text(piece)
        size += len(piece)
        if size > MAX_TEXT_CHARACTERS:
            raise StudioError(f"The reply passed the limit of {MAX_TEXT_CHARACTERS:,} characters.")
        if chunk.done:
            last = chunk
    if last is None:
        raise StudioError(
            "Ollama's reply ended before the answer was complete. It does that when it is closed, "
            "and when a model repeats one word without end."
        )
    timing = _timing(last, response.elapsed.total_seconds(), first_token_at)
    return finished_answer(
        "".join(text), "".join(thinking), last.done_reason == "length", timing, settings
    )


def letter_body(request: Request) -> dict[str, Any]:
    return {
        "model": request.model,
        "prompt": request.messages[0].content,
        "raw": True,
        "stream": False,
        "truncate": False,
        "shift": False,
        "logprobs": True,
        "top_logprobs": TOP_TOKENS,
        "options": options(request.settings) | {"num_predict": 1, "temperature": 0},
    }


def read_letters(response: httpx.Response, letters: tuple[str, ...]) -> Answer:
    if not response.is_success:
        raise ollama.ResponseError(response.text[:2000])
    reply = ollama.GenerateResponse.model_validate_json(response.content)
    if not (reply.logprobs and reply.logprobs[0].top_logprobs):
        problem = (
            "Ollama gave no probabilities. Update it to 0.12.11 or later, or choose another method."
        )
        return Answer(Status.ERROR, problem=problem)
    likeliest = {each.token: each.logprob for each in reversed(reply.logprobs[0].top_logprobs)}
    timing = _timing(reply, response.elapsed.total_seconds(), None)
    # The speed of a single token means nothing.
    return Answer(
        Status.OK,
        timing=replace(timing, tokens_per_second=None),
        loglikelihoods=tuple(map(likeliest.get, letters)),
    )


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    rest = b""
    async for received in response.aiter_bytes():
        *lines, rest = (rest + received).split(b"\n")
        if len(rest) > 8 * MAX_TEXT_CHARACTERS:
            raise ValueError("a line without an end")
        for line in filter(bytes.strip, lines):
            yield line
    if rest.strip():
        yield rest


def _timing(
    last: ollama.ChatResponse | ollama.GenerateResponse,
    elapsed: float,
    first_token_at: float | None,
) -> Timing:
    load = (last.load_duration or 0) / 1e9
    total = max(0.0, elapsed - load)
    since_first = None if first_token_at is None else time.perf_counter() - first_token_at
    tokens, nanoseconds = last.eval_count, last.eval_duration
    return Timing(
        total_seconds=total,
        first_token_seconds=None if since_first is None else max(0.0, total - since_first),
        load_seconds=load if last.load_duration else None,
        tokens_per_second=tokens / nanoseconds * 1e9 if tokens and nanoseconds else None,
        prompt_tokens=last.prompt_eval_count,
        answer_tokens=tokens,
    )
