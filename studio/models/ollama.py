"""Models served by Ollama.

The `ollama` package describes models and reads the replies. Listing and chatting go through httpx:
the package drops the field that marks cloud models, cannot forbid cutting a long prompt, and
breaks on replies that hold U+0085.
"""

import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import httpx
from pydantic import BaseModel
from pydantic_core import from_json

from studio.core.answer import Answer, Timing
from studio.core.control import Control
from studio.core.errors import StudioError
from studio.core.limits import MAX_TEXT_CHARACTERS
from studio.core.model import TOP_K, Settings
from studio.core.project import Message
from studio.models.backend import ModelInfo, Request, finished_answer, too_long
from studio.models.ollama_connection import (
    PATIENT,
    Connection,
    is_this_computer,
    ollama,
    server_url,
)

# The wording differs between Ollama's own runner and the llama-server of later versions.
_TOO_LONG = re.compile(r"(exceeds?|longer than|larger than|too long)\b.{0,40}\bcontext", re.I)


class _Listed(ollama.ListResponse.Model):
    name: str = ""
    remote_host: str = ""

    @property
    def title(self) -> str:
        return self.name or self.model or ""

    def is_called(self, name: str) -> bool:
        return self.title.casefold() in (name.casefold(), f"{name}:latest".casefold())


class _Tags(BaseModel):
    models: list[_Listed] | None


@dataclass(frozen=True, slots=True)
class _Abilities:
    thinks: bool
    trained_context: int | None


class Ollama:
    def __init__(self, address: str = "") -> None:
        self._address = address
        self._open: Connection | None = None
        self._abilities: dict[str, _Abilities] = {}

    @property
    def _connection(self) -> Connection:
        self._open = self._open or Connection(server_url(self._address))
        return self._open

    def models(self, control: Control) -> list[ModelInfo]:
        elsewhere = not is_this_computer(self._connection.url)
        return [_described(model, elsewhere) for model in self._listed(control)]

    def identity(self, name: str, control: Control) -> str:
        model = self._named(name, control)
        return model.digest or model.title

    def size(self, name: str, control: Control) -> int | None:
        return _described(self._named(name, control), False).size

    def derive(
        self,
        name: str,
        source: str,
        messages: Sequence[Message],
        settings: Settings,
        control: Control,
    ) -> None:
        """Make a new model from `source` that begins every chat with `messages`."""
        if any(model.is_called(name) for model in self._listed(control)):
            raise StudioError(f"Ollama already has a model called {name}. Choose another name.")
        system = messages[0].content if messages and messages[0].role == "system" else None
        turns = [asdict(message) for message in messages[system is not None :]]
        body = {"model": name, "from": source, "system": system, "messages": turns}

        async def create() -> None:
            # Not the package's `create`, which drops the parameters that it does not know.
            sent = body | {"parameters": _options(settings), "stream": False}
            response = await self._connection.http.post("api/create", json=sent, timeout=PATIENT)
            if not response.is_success:
                raise ollama.ResponseError(response.text[:2000])

        self._connection.run(create, control)

    def _named(self, name: str, control: Control) -> _Listed:
        for model in self._listed(control):
            if model.is_called(name):
                return model
        raise StudioError(
            f"{name} is not installed in Ollama. Download it there, or choose another model."
        )

    def answer(self, request: Request, control: Control, on_text: Callable[[str], None]) -> Answer:
        return self._connection.run(lambda: self._chat(request, on_text), control)

    def close(self) -> None:
        if self._open:
            self._open.close()
            self._open = None

    def _listed(self, control: Control) -> list[_Listed]:
        async def tags() -> list[_Listed]:
            response = (await self._connection.http.get("api/tags")).raise_for_status()
            return _Tags.model_validate_json(response.content).models or []

        return sorted(self._connection.run(tags, control), key=lambda model: model.title)

    async def _abilities_of(self, name: str) -> _Abilities:
        if name not in self._abilities:
            shown = await self._connection.package.show(name)
            facts = shown.modelinfo or {}
            self._abilities[name] = _Abilities(
                thinks="thinking" in (shown.capabilities or ()),
                trained_context=facts.get(f"{facts.get('general.architecture')}.context_length"),
            )
        return self._abilities[name]

    async def _chat(self, request: Request, on_text: Callable[[str], None]) -> Answer:
        # Ollama refuses to switch thinking on for a model that has none.
        think = request.settings.thinking and (await self._abilities_of(request.model)).thinks
        async with self._connection.http.stream(
            "POST", "api/chat", json=_chat_body(request, think), timeout=PATIENT
        ) as response:
            try:
                return await _read_reply(response, request.settings, on_text)
            except ollama.ResponseError as error:
                if not _TOO_LONG.search(error.error):
                    raise
        abilities = await self._abilities_of(request.model)
        return too_long(request.settings.context, abilities.trained_context)


def _described(model: _Listed, elsewhere: bool) -> ModelInfo:
    cloud = bool(model.remote_host) or model.title.endswith((":cloud", "-cloud"))
    details = model.details
    facts = [
        f"{details.parameter_size} parameters" if details and details.parameter_size else "",
        "runs in Ollama's cloud" if cloud else "",
    ]
    return ModelInfo(
        spec=f"ollama:{model.title}",
        size=None if cloud else model.size,
        description=" · ".join(filter(None, facts)),
        leaves_computer=cloud or elsewhere,
    )


def _chat_body(request: Request, think: bool) -> dict[str, Any]:
    return {
        "model": request.model,
        "messages": [asdict(message) for message in request.messages],
        "stream": True,
        "think": think,
        # Without these two, Ollama cuts a prompt that does not fit and answers as if it had.
        "truncate": False,
        "shift": False,
        "options": {"seed": request.seed, **_options(request.settings)},
    }


def _options(settings: Settings) -> dict[str, float]:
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


async def _read_reply(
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


def _timing(last: ollama.ChatResponse, elapsed: float, first_token_at: float | None) -> Timing:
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
