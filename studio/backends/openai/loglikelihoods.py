"""Probabilities from an OpenAI-compatible server, by whichever strategy turns out to work on it.

A strategy is judged by its result and never by the HTTP status: llama.cpp accepts `echo`, and
then reports only the token that it added.
"""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import isfinite
from typing import Any

from pydantic import BaseModel, FiniteFloat

from studio.backends.http.connection import QUICK, Connection, ServerRefusal
from studio.backends.openai.token_forcing import forced_logprob
from studio.core.errors import UnsupportedRequest
from studio.core.runs.answer import Answer, Status, Timing
from studio.core.runs.tokens import continuation_tokens, start_tokens, with_start
from studio.core.setup.answer_format import Method

# It takes a context and its continuations.
LoglikelihoodReader = Callable[[str, Sequence[str]], Awaitable[Answer]]
TOP_TOKENS = 20
_TRIAL = ("Question: What colour is the sky on a clear day?\nAnswer:", (" It is blue",))


class _Token(BaseModel):
    id: int | None = None
    token: str = ""
    logprob: FiniteFloat | None = None
    top_logprobs: list["_Token"] = []
    top_probs: list[dict[str, Any]] = []  # after sampling


class _Logprobs(BaseModel):
    token_logprobs: list[FiniteFloat | None] = []
    top_logprobs: list[dict[str, FiniteFloat] | None] | None = None
    content: list[_Token] | None = None  # llama.cpp's form


class _Choice(BaseModel):
    logprobs: _Logprobs | None = None


class _Completion(BaseModel):
    choices: tuple[_Choice]


class _Tokens(BaseModel):
    tokens: list[int]


@dataclass(slots=True)
class _ModelEndpoints:
    """The completion and tokenising endpoints of one model."""

    connection: Connection
    model: str
    _start: list[int] | None = None

    async def complete(self, prompt: str | list[int], **more: Any) -> _Logprobs:
        body = {"model": self.model, "prompt": prompt, "max_tokens": 1, "temperature": 0}
        response = await self.connection.post("completions", body | more)
        return _Completion.model_validate_json(response.content).choices[0].logprobs or _Logprobs()

    async def tokens(self, text: str, *, special: bool = False) -> list[int]:
        """The body has llama.cpp's and vLLM's keys."""
        body = {
            "model": self.model,
            "content": text,
            "add_special": special,
            "prompt": text,
            "add_special_tokens": special,
        }
        url = str(self.connection.url).rstrip("/").removesuffix("/v1") + "/tokenize"
        return _Tokens.model_validate_json(
            (await self.connection.post(url, body, QUICK)).content
        ).tokens

    async def split(
        self, context: str, continuations: Sequence[str]
    ) -> tuple[list[int], list[list[int]]]:
        own = await self.tokens(context.rstrip())
        wholes = [await self.tokens(context + each) for each in continuations]
        return with_start(await self.start_tokens(), own), continuation_tokens(own, wholes)

    async def start_tokens(self) -> list[int]:
        if self._start is None:
            self._start = start_tokens(await self.tokens("a"), await self.tokens("a", special=True))
        return self._start


Strategy = Callable[[_ModelEndpoints, str, Sequence[str]], Awaitable[list[float | None]]]


def _total(values: Sequence[float | None]) -> float:
    if not values or None in values:
        raise ValueError("the probabilities do not cover the prompt")
    return sum(value or 0 for value in values)


async def _by_echo(
    endpoints: _ModelEndpoints, context: str, continuations: Sequence[str]
) -> list[float | None]:
    own, endings = await endpoints.split(context, continuations)
    totals: list[float | None] = []
    for tokens in endings:
        found = (await endpoints.complete(own + tokens, echo=True, logprobs=1)).token_logprobs
        covered = len(found) in (len(own + tokens), len(own + tokens) + 1)
        totals.append(_total(found[len(own) : len(own + tokens)] if covered else []))
    return totals


async def _by_bias(
    endpoints: _ModelEndpoints, context: str, continuations: Sequence[str]
) -> list[float | None]:
    """Each token is forced in turn; llama.cpp reports its probability from before the force."""
    own, endings = await endpoints.split(context, continuations)
    [plain_token, *_] = await endpoints.tokens("a")

    async def first_written(prompt: list[int], options: dict[str, Any]) -> dict[str, Any] | None:
        reply = await endpoints.complete(prompt, **options)
        return reply.content[0].model_dump() if reply.content else None

    known: dict[tuple[int, ...], float | None] = {}
    for start in (tuple(each[: end + 1]) for each in endings for end in range(len(each))):
        if start not in known:
            ask = partial(first_written, [*own, *start[:-1]])
            logprob = await forced_logprob(ask, start[-1], plain_token)
            known[start] = logprob if isfinite(logprob) else None
    return [_total([known[tuple(each[: end + 1])] for end in range(len(each))]) for each in endings]


async def _by_echoed_text(
    endpoints: _ModelEndpoints, context: str, continuations: Sequence[str]
) -> list[float | None]:
    """For a server that tokenises only as it answers."""
    echo = partial(endpoints.complete, echo=True, logprobs=1, add_special_tokens=False)
    start = len((await echo(context.rstrip())).token_logprobs) - 1
    return [
        _total((await echo(context + each)).token_logprobs[start:-1] if start > 0 else [])
        for each in continuations
    ]


async def _by_top_tokens(
    endpoints: _ModelEndpoints, context: str, continuations: Sequence[str]
) -> list[float | None]:
    reply = await endpoints.complete(context, logprobs=TOP_TOKENS)
    listed = {
        each.token: each.logprob
        for first in (reply.content or ())[:1]
        for each in first.top_logprobs[::-1]
    }
    if not (likeliest := listed or (reply.top_logprobs or [None])[0]):
        raise ValueError("no probabilities")
    return list(map(likeliest.get, continuations))


async def adds_start_token(connection: Connection, model: str) -> bool:
    """A server that cannot tokenise is sent text, and decides this for itself."""
    try:
        return bool(await _ModelEndpoints(connection, model).start_tokens())
    except ServerRefusal as refusal:
        if refusal.status in (401, 429, 503):
            raise
    except ValueError:
        pass
    return False


async def find_reader(connection: Connection, model: str, method: Method) -> LoglikelihoodReader:
    """Try each strategy on a sample. Raises `UnsupportedRequest` if none works."""
    endpoints, exact = _ModelEndpoints(connection, model), (_by_echo, _by_bias, _by_echoed_text)
    strategies: tuple[Strategy, ...] = (*exact, _by_top_tokens) if method == "letter" else exact
    for strategy in strategies:
        try:
            await strategy(endpoints, *_TRIAL)
        except ServerRefusal as refusal:
            if refusal.status in (401, 429, 503):
                raise
        except ValueError:
            continue
        else:
            return partial(_timed, strategy, endpoints)
    what = "probabilities" if method == "letter" else "the probabilities of a given text"
    raise UnsupportedRequest(
        f"The server at {connection.url} does not report {what} for {model}. llama.cpp and vLLM "
        "do. Choose the method “Ask and read the answer” instead."
    )


async def _timed(
    strategy: Strategy, endpoints: _ModelEndpoints, context: str, continuations: Sequence[str]
) -> Answer:
    began = time.perf_counter()
    values = tuple(await strategy(endpoints, context, continuations))
    return Answer(Status.OK, timing=Timing(time.perf_counter() - began), loglikelihoods=values)
