"""Models served by Ollama.

The `ollama` package describes models and reads the replies. Listing and chatting go through httpx:
the package drops the field that marks cloud models, cannot forbid cutting a long prompt, and
breaks on replies that hold U+0085.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from studio.core.answer import Answer, Status
from studio.core.control import Control
from studio.core.errors import StudioError, Unresponsive
from studio.core.model import Settings
from studio.core.project import Message, Method
from studio.engine.process import Engine
from studio.models.backend import ModelInfo, OnAnswer, Request, too_long
from studio.models.ollama_connection import (
    PATIENT,
    Connection,
    is_this_computer,
    ollama,
    server_url,
)
from studio.models.ollama_file import loadable_file
from studio.models.ollama_replies import chat_body, letter_body, options, read_letters, read_reply
from studio.models.weighing import weigh_in_engine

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
        self._engine = Engine()
        self._files: dict[str, Path] = {}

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
            sent = body | {"parameters": options(settings), "stream": False}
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

    def require_method(self, name: str, method: Method, control: Control) -> None:
        if method == "likelihood":
            self._file(name, control)

    def weigh(
        self, method: Method, requests: Sequence[Request], control: Control, on_answer: OnAnswer
    ) -> None:
        if method == "likelihood":
            path = self._file(requests[0].model, control)
            weigh_in_engine(self._engine, path, requests, control, on_answer)
            return
        for at, request in enumerate(requests):
            try:
                answer = self._connection.run(partial(self._letters, request), control)
            except Unresponsive:
                raise
            except StudioError as error:  # the others do not depend on this one
                answer = Answer(Status.ERROR, problem=str(error))
            on_answer(at, answer)

    def _file(self, name: str, control: Control) -> Path:
        if name not in self._files:
            shown = self._connection.run(lambda: self._connection.package.show(name), control)
            local = is_this_computer(self._connection.url)
            self._files[name] = loadable_file(name, shown, self._engine, control, local=local)
        return self._files[name]

    async def _letters(self, request: Request) -> Answer:
        http = self._connection.http
        try:
            response = await http.post("api/generate", json=letter_body(request), timeout=PATIENT)
            if (answer := read_letters(response, request.options)).status.failed:
                # A model that would end the text at once gets no probabilities reported. A format
                # makes it write a token, and leaves the reported probabilities as they were.
                body = letter_body(request) | {"format": {"type": "integer"}}
                response = await http.post("api/generate", json=body, timeout=PATIENT)
                return read_letters(response, request.options)
            return answer
        except ollama.ResponseError as error:
            return await self._too_long(request, error)

    async def _too_long(self, request: Request, error: ollama.ResponseError) -> Answer:
        """Or, if the error says something else, raises it."""
        if not _TOO_LONG.search(error.error):
            raise error
        abilities = await self._abilities_of(request.model)
        return too_long(request.settings.context, abilities.trained_context)

    def close(self) -> None:
        self._engine.close()
        self._files.clear()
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
            "POST", "api/chat", json=chat_body(request, think), timeout=PATIENT
        ) as response:
            try:
                return await read_reply(response, request.settings, on_text)
            except ollama.ResponseError as error:
                return await self._too_long(request, error)


def _described(model: _Listed, elsewhere: bool) -> ModelInfo:
    cloud = bool(model.remote_host) or model.title.endswith((":cloud", "-cloud"))
    details = model.details
    size = re.fullmatch(r"(\d+(?:\.\d+)?)([MB])", (details and details.parameter_size) or "")
    facts = [
        f"{details.parameter_size} parameters" if details and details.parameter_size else "",
        "runs in Ollama's cloud" if cloud else "",
    ]
    return ModelInfo(
        spec=f"ollama:{model.title}",
        size=None if cloud else model.size,
        description=" · ".join(filter(None, facts)),
        leaves_computer=cloud or elsewhere,
        parameters=float(size[1]) * {"M": 1e6, "B": 1e9}[size[2]] if size else None,
    )
