"""What is sent to an OpenAI-compatible server for an answer, and reading what comes back."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Annotated, Any

import httpx
from pydantic import BaseModel, BeforeValidator

from studio.backends.base import finished_answer, finished_completion
from studio.backends.http.chat_parts import base64_picture, tools_field
from studio.backends.http.connection import ServerRefusal, error_text
from studio.backends.http.streaming import Reply, lines
from studio.backends.openai.features import LLAMA_CPP, LM_STUDIO, VLLM
from studio.backends.openai.tool_calls import CallPiece, StreamedCalls
from studio.core.errors import StudioError
from studio.core.runs.answer import Answer, Timing, plausible_count
from studio.core.runs.request import ChatMessage, Request
from studio.core.runs.thinking import ThinkingSwitch, template_variables, thinking_level
from studio.core.setup.model import TOP_K

# What each kind of server calls its repetition penalty, by the owner that it gives its models.
# Others get the standard settings alone, as some refuse the rest.
_PENALTIES = {LLAMA_CPP: "repeat_penalty", LM_STUDIO: "repeat_penalty", VLLM: "repetition_penalty"}


_Count = Annotated[int | None, BeforeValidator(lambda value: plausible_count(value))]


class _Message(BaseModel):
    tool_calls: list[CallPiece] | None = None
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Token(BaseModel):
    logprob: float | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Choice(BaseModel):
    logprobs: _Logprobs | None = None
    delta: _Message | None = None
    message: _Message | None = None
    text: str | None = None  # of a completion
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: _Count = None
    completion_tokens: _Count = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


def endpoint(request: Request) -> str:
    return "completions" if request.completion else "chat/completions"


def request_body(
    request: Request, owner: str, switch: ThinkingSwitch = "unknown"
) -> dict[str, Any]:
    settings = request.settings
    body: dict[str, Any] = {
        "model": request.model,
        "stream": True,
        "stream_options": {"include_usage": True},
        "temperature": settings.temperature,
        "top_p": settings.top_p,
        "max_tokens": settings.max_tokens,
        "seed": request.seed,
    }
    if owner in _PENALTIES and not settings.own_sampling:
        body |= {"top_k": TOP_K, "min_p": 0, _PENALTIES[owner]: 1}
    if request.completion:
        return body | {"prompt": request.messages[0].text, "stop": request.stop}
    body |= {"messages": list(map(_message, request.messages)), **tools_field(request)}
    if owner in _PENALTIES:
        body["chat_template_kwargs"] = template_variables(switch, settings.thinking)
        # llama.cpp refuses to stream probabilities together with tool calls.
        if request.logprobs and not (request.tools and owner == LLAMA_CPP):
            body |= {"logprobs": True, "top_logprobs": 1}
    if is_switched_by_effort(owner, switch):
        is_off = switch == "on-off" and not settings.thinking
        body["reasoning_effort"] = "none" if is_off else thinking_level(settings.thinking)
    if request.output_schema:
        form = {"name": "reply", "strict": True, "schema": request.output_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    return body


def is_switched_by_effort(owner: str, switch: ThinkingSwitch) -> bool:
    """LM Studio does not pass our variables to the chat template."""
    return switch == "levels" or (switch == "on-off" and owner == LM_STUDIO)


def _message(message: ChatMessage) -> dict[str, Any]:
    pictures = [
        {"type": "image_url", "image_url": {"url": f"data:{media_type};base64,{data}"}}
        for data, media_type in map(base64_picture, message.images)
    ]
    text = [{"type": "text", "text": message.text}] if message.text else []
    return {"role": message.role, "content": [*pictures, *text] if pictures else message.text}


async def read_reply(response: httpx.Response, reply: Reply, request: Request) -> Answer:
    usage, reason, calls = _Usage(), None, StreamedCalls()
    async for event in _events(response):
        if event == b"[DONE]":
            if not reason:
                reply.require_text()
            reason = reason or "stop"
            continue
        chunk = _Chunk.model_validate_json(event.decode())
        if chunk.error:
            raise ServerRefusal(error_text(chunk.error))
        usage = chunk.usage or usage
        for choice in (chunk.choices or ())[:1]:
            words = choice.delta or choice.message or _Message(content=choice.text)
            reply.add(words.content or "", words.reasoning or words.reasoning_content or "")
            for piece in words.tool_calls or ():
                reply.count(calls.add(piece))
            for token in (choice.logprobs.content if choice.logprobs else None) or ():
                reply.add_logprob(token.logprob)
            reason = choice.finish_reason or reason
    if reason not in ("stop", "length", "eos", "tool_calls"):
        raise StudioError(
            "The server's reply ended before the answer was complete."
            + (f" It gave the reason “{reason[:40]}”." if reason else "")
        )
    total, first, tokens = reply.seconds, reply.first_token_seconds, usage.completion_tokens or 0
    streamed = _is_stream(response) and first is not None and tokens > 1 and total > first
    rate = (tokens - 1) / (total - (first or 0)) if streamed else None
    timing = Timing(total, first, None, rate, usage.prompt_tokens, usage.completion_tokens)
    if request.completion:
        return finished_completion(request, reply.text, reason == "length", timing)
    answer = finished_answer(
        reply.text, reply.thinking, reason == "length", timing, calls=calls.whole
    )
    return replace(answer, lowest_logprob=reply.lowest_logprob) if request.logprobs else answer


def _is_stream(response: httpx.Response) -> bool:
    return not response.headers.get("content-type", "").startswith("application/json")


async def _events(response: httpx.Response) -> AsyncIterator[bytes]:
    if not _is_stream(response):
        yield await response.aread()
        return
    async for line in lines(response):
        field, _, value = line.partition(b":")
        if field == b"data":
            yield value.strip()
        elif field == b"error":  # older llama.cpp
            yield b'{"error":%s}' % value
        elif field not in (b"", b"event", b"id", b"retry"):
            raise ValueError(f"not an event: {line[:200]!r}")
