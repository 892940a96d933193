"""What is sent to Ollama for an answer, and reading what comes back."""

from dataclasses import replace
from math import isfinite
from typing import Any

import httpx
from pydantic import BaseModel, TypeAdapter
from pydantic_core import from_json

from studio.backends.base import finished_answer, finished_completion
from studio.backends.http.chat_parts import base64_picture, tools_field
from studio.backends.http.connection import ServerRefusal
from studio.backends.http.streaming import Reply, lines
from studio.backends.ollama.safe_import import ollama
from studio.core.errors import StudioError
from studio.core.runs.answer import Answer, Status, Timing, plausible_count
from studio.core.runs.request import ChatMessage, Request
from studio.core.runs.written_calls import tool_call
from studio.core.setup.model import TOP_K, Settings
from studio.core.setup.tools import ToolCall

TOP_TOKENS = 20  # the most that Ollama reports
MAX_NANOSECONDS = 10**15  # eleven days
# Whichever of these is left out, the model's own file decides.
_STANDARD_SAMPLING = {
    "top_k": TOP_K,
    "min_p": 0,
    "repeat_penalty": 1,
    "presence_penalty": 0,
    "frequency_penalty": 0,
}


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _Call(BaseModel):
    function: _Function


_CALLS = TypeAdapter(list[_Call])


def chat_body(request: Request, think: bool | str) -> dict[str, Any]:
    return {
        "model": request.model,
        "messages": list(map(_message, request.messages)),
        "stream": True,
        "think": think,
        # Without these two, Ollama cuts a prompt that does not fit and answers as if it had.
        "truncate": False,
        "shift": False,
        "options": {"seed": request.seed, **options(request.settings)},
        **({"format": request.output_schema} if request.output_schema else {}),
        **({"logprobs": True} if request.logprobs else {}),
        **tools_field(request),
    }


def _message(message: ChatMessage) -> dict[str, Any]:
    images = [base64_picture(image)[0] for image in message.images]
    return {"role": message.role, "content": message.text} | ({"images": images} if images else {})


def completion_body(request: Request) -> dict[str, Any]:
    body = chat_body(request, think=False)
    del body["messages"]
    body["options"]["stop"] = request.stop
    return body | {"prompt": request.messages[0].text, "raw": True}


def options(settings: Settings) -> dict[str, float]:
    return {
        "temperature": settings.temperature,
        "top_p": settings.top_p,
        "num_predict": settings.max_tokens,
        "num_ctx": settings.context,
        **({} if settings.own_sampling else _STANDARD_SAMPLING),
    }


def reply_fields(content: bytes) -> Any:
    """Parse a reply. An impossible count or duration becomes unknown, and spoils nothing else."""
    fields = from_json(content.decode())
    if isinstance(fields, dict):
        for name, value in fields.items():
            if name.endswith("_count"):
                fields[name] = plausible_count(value)
            elif name.endswith("_duration"):
                fields[name] = plausible_count(value, MAX_NANOSECONDS)
    return fields


def _take_calls(fields: Any) -> list[ToolCall]:
    """Remove the calls from a chunk. Ollama's client refuses one whose arguments are null."""
    message = fields.get("message") if isinstance(fields, dict) else None
    if not (isinstance(message, dict) and (listed := message.pop("tool_calls", None))):
        return []
    functions = (call.function for call in _CALLS.validate_python(listed))
    return [tool_call(each.name, each.arguments) for each in functions]


async def read_reply(response: httpx.Response, reply: Reply, request: Request) -> Answer:
    last, calls = None, []
    async for line in lines(response):
        fields = reply_fields(line)
        if isinstance(fields, dict):
            if "error" in fields:
                raise ServerRefusal(str(fields["error"]))
            fields.setdefault("message", {"role": "assistant", "content": fields.get("response")})
        made = _take_calls(fields)
        chunk = ollama.ChatResponse.model_validate(fields)
        reply.add(chunk.message.content or "", chunk.message.thinking or "")
        for call in made:
            calls.append(call)
            reply.count(call.text)
        for token in chunk.logprobs or ():
            reply.add_logprob(token.logprob)
        if chunk.done:
            last = chunk
    if last is None:
        raise StudioError(
            "Ollama's reply ended before the answer was complete. It does that when it is closed, "
            "and when a model repeats one word without end."
        )
    if last.done_reason not in ("stop", "length"):
        reply.require_text()
    timing = _timing(last, reply.seconds, reply.first_token_seconds)
    cut_off = last.done_reason == "length"
    if request.completion:
        return finished_completion(request, reply.text, cut_off, timing)
    answer = finished_answer(
        reply.text, reply.thinking, cut_off, timing, request.settings.context, calls
    )
    return replace(answer, lowest_logprob=reply.lowest_logprob) if request.logprobs else answer


def letter_body(request: Request) -> dict[str, Any]:
    return {
        "model": request.model,
        "prompt": request.messages[0].text,
        "raw": True,
        "stream": False,
        "truncate": False,
        "shift": False,
        "logprobs": True,
        "top_logprobs": TOP_TOKENS,
        "options": options(request.settings)
        | _STANDARD_SAMPLING
        | {"num_predict": 1, "temperature": 0},
    }


def read_letters(response: httpx.Response, letters: tuple[str, ...]) -> Answer:
    reply = ollama.GenerateResponse.model_validate(reply_fields(response.content))
    if not (reply.logprobs and reply.logprobs[0].top_logprobs):
        problem = (
            "Ollama gave no probabilities. Update it to 0.12.11 or later, or choose another method."
        )
        return Answer(Status.ERROR, problem=problem)
    likeliest = {each.token: each.logprob for each in reversed(reply.logprobs[0].top_logprobs)}
    if not all(map(isfinite, likeliest.values())):
        return Answer(Status.ERROR, problem="Ollama gave probabilities that are not numbers.")
    timing = _timing(reply, response.elapsed.total_seconds(), None)
    # The speed of a single token means nothing.
    return Answer(
        Status.OK,
        timing=replace(timing, tokens_per_second=None),
        loglikelihoods=tuple(map(likeliest.get, letters)),
    )


def _timing(
    last: ollama.ChatResponse | ollama.GenerateResponse,
    elapsed: float,
    first_token: float | None,
) -> Timing:
    load = (last.load_duration or 0) / 1e9
    total = max(0.0, elapsed - load)
    tokens, nanoseconds = last.eval_count, last.eval_duration
    return Timing(
        total_seconds=total,
        first_token_seconds=None if first_token is None else max(0.0, first_token - load),
        load_seconds=load if last.load_duration else None,
        tokens_per_second=tokens / nanoseconds * 1e9 if tokens and nanoseconds else None,
        prompt_tokens=last.prompt_eval_count,
        answer_tokens=tokens,
    )
