"""Models served by Ollama.

`ollama.AsyncClient` lists, shows, pulls, creates and deletes. Chat and generate requests are our
own, because that client cannot forbid cutting a long prompt, and breaks on replies with U+0085.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Self

from studio.backends.base import (
    Backend,
    Capabilities,
    Computation,
    ModelInfo,
    OnAnswer,
    OnBytes,
    OnText,
    one_by_one,
    too_long,
)
from studio.backends.http.connection import LOADING
from studio.backends.http.keys import key_of
from studio.backends.http.streaming import streamed, unless_too_long
from studio.backends.llama.files import ModelFiles
from studio.backends.ollama import catalogue, installing
from studio.backends.ollama.address import DEFAULT_PORT, server_url
from studio.backends.ollama.client import OllamaConnection
from studio.backends.ollama.executable import installed_program
from studio.backends.ollama.loglikelihoods import FileScorer, readable_files
from studio.backends.ollama.replies import (
    chat_body,
    completion_body,
    letter_body,
    options,
    read_letters,
    read_reply,
    reply_fields,
)
from studio.backends.ollama.safe_import import ollama
from studio.backends.servers import AddressRules, Server, ServerPreset, Servers, is_this_computer
from studio.core.control import JobControl
from studio.core.formatting import when
from studio.core.runs.answer import Answer
from studio.core.runs.request import ChatMessage, Feature, Request
from studio.core.runs.run import MemoryUse
from studio.core.runs.thinking import SWITCHED_BY_EFFORT, ThinkingSwitch, thinking_level
from studio.core.setup.answer_format import Method
from studio.core.setup.model import Settings
from studio.core.setup.project import Message


class Ollama(Backend):
    """`address` is that of the default server, which is used if `server` has none."""

    capabilities = Capabilities(
        engine="ollama",
        methods=("ask", "letter", "likelihood"),
        batched_methods=("likelihood",),
        old_likelihood_caveat="its likelihoods were made by transformers, which left out rope "
        "scaling, adapters and the start token, so they may be a different model's; run it again",
        output_schema=True,
        logprobs=True,
        completions=True,
        features=("pictures", "tools"),
        addresses=AddressRules(
            example="127.0.0.1:11434", default_port=DEFAULT_PORT, default_variable="OLLAMA_HOST"
        ),
        shares_work=True,
        installs_models=True,
    )
    title = "Ollama"
    description = "A free program that runs models quickly."
    presets = (
        ServerPreset(
            Server("ollama", "", "Ollama on another computer"),
            "There, switch on “Expose Ollama to the network” in its settings.",
        ),
    )

    def __init__(self, server: Server | None = None, address: str = "", key: str = "") -> None:
        self._key = key
        self._server = server or Server("ollama")
        self._address = self._server.address or address
        self._open: OllamaConnection | None = None
        self._shown: dict[str, ollama.ShowResponse] = {}
        self._levels: dict[str, bool] = {}
        self._scorer = FileScorer()

    @classmethod
    def connect(cls, server: Server, servers: Servers, key: str = "") -> Self:
        return cls(server, servers.default_address, key)

    @classmethod
    def runs_here(cls, server: Server, servers: Servers) -> bool:
        return is_this_computer(server.address or str(server_url(servers.default_address)))

    @staticmethod
    def is_installed() -> bool:
        return installed_program() is not None

    @staticmethod
    def listed_name(name: str) -> str:
        return name if ":" in name else f"{name}:latest"

    @staticmethod
    def name_objection(name: str) -> str:
        fine = re.fullmatch(r"\w[\w.-]{0,79}(:\w[\w.-]{0,79})?", name, re.ASCII)
        return "" if fine else "Use plain letters, digits and hyphens, without spaces."

    @property
    def connection(self) -> OllamaConnection:
        self._open = self._open or OllamaConnection(
            server_url(self._address), self._key or key_of(self._server)
        )
        return self._open

    @property
    def is_here(self) -> bool:
        return is_this_computer(str(self.connection.url))

    def models(self, control: JobControl) -> list[ModelInfo]:
        found = self.connection.run(
            lambda: catalogue.describe_all(self.connection, elsewhere=not self.is_here), control
        )
        return [replace(info, spec=self._server.spec(info.spec)) for info in found]

    def identity(self, name: str, control: JobControl) -> str:
        model = self.connection.run(lambda: catalogue.find_model(self.connection, name), control)
        version = model.digest or model.title
        return version + when(model.thinks_in_levels, SWITCHED_BY_EFFORT)

    def thinking_switch(self, name: str, control: JobControl) -> ThinkingSwitch:
        async def find() -> ThinkingSwitch:
            if await self._thinks_in_levels(name):
                return "levels"
            return "on-off" if await self._can_think(name) else "none"

        return self.connection.run(find, control)

    def memory_use(self, name: str, method: Method, control: JobControl) -> MemoryUse | None:
        if method == "likelihood":
            return self._scorer.memory_use()
        return self.connection.run(lambda: catalogue.memory_use(self.connection, name), control)

    def size(self, name: str, control: JobControl) -> int | None:
        model = self.connection.run(lambda: catalogue.find_model(self.connection, name), control)
        return None if model.in_the_cloud else model.size

    def pull(self, name: str, control: JobControl, on_bytes: OnBytes) -> None:
        self.connection.run(lambda: installing.pull(self.connection, name, on_bytes), control)

    def add_file(self, name: str, path: Path, control: JobControl, on_bytes: OnBytes) -> bool:
        installing.add_file(self.connection, name, path, control, on_bytes)
        details = self.connection.run(lambda: self._details(name), control)
        return not catalogue.lacks_chat_template(details)

    def derive(
        self,
        name: str,
        source: str,
        messages: Sequence[Message],
        settings: Settings,
        control: JobControl,
    ) -> None:
        system = messages[0].content if messages and messages[0].role == "system" else None
        turns = [asdict(message) for message in messages[system is not None :]]

        async def create() -> None:
            await installing.require_unused(self.connection, name)
            await self.connection.client.create(
                name, from_=source, system=system, messages=turns, parameters=options(settings)
            )

        self.connection.run(create, control)

    def remove(self, name: str, control: JobControl) -> None:
        self.connection.run(lambda: self.connection.client.delete(name), control)

    def warm_up(self, request: Request, control: JobControl) -> float | None:
        self._scorer.close()  # or the model would be in memory twice
        # This uses the run's own context size, or Ollama would load the model again.
        body = letter_body(replace(request, messages=(ChatMessage("user", ("Hi",)),))) | {
            "logprobs": False,
            "top_logprobs": 0,
        }

        async def load() -> float | None:
            response = await self.connection.post("api/generate", body, LOADING)
            nanoseconds = ollama.GenerateResponse.model_validate(
                reply_fields(response.content)
            ).load_duration
            return nanoseconds and nanoseconds / 1e9

        return self.connection.run(load, control)

    def answer(self, request: Request, control: JobControl, on_text: OnText) -> Answer:
        return self._send(partial(self._write, on_text=on_text), request, control)

    def require_method(self, name: str, method: Method, control: JobControl) -> None:
        if method == "likelihood":
            self._trusted_files(name, control)

    def computation_versions(self, name: str, control: JobControl) -> dict[Computation, str]:
        return {"likelihood": "llama.cpp"}

    def unload(self, name: str, control: JobControl) -> None:
        body = {"model": name, "keep_alive": 0}
        self.connection.run(lambda: self.connection.post("api/generate", body, LOADING), control)

    def has_feature(self, name: str, feature: Feature, control: JobControl) -> bool:
        return feature in catalogue.features(
            self.connection.run(lambda: self._details(name), control)
        )

    def loglikelihoods(
        self, requests: Sequence[Request], control: JobControl, on_answer: OnAnswer
    ) -> None:
        if requests[0].method == "likelihood":
            files = self._trusted_files(requests[0].model, control)
            self._scorer.loglikelihoods(files, requests, control, on_answer)
        else:
            one_by_one(partial(self._send, self._letters, control=control), requests, on_answer)

    def close(self) -> None:
        self._scorer.close()
        if self._open:
            self._open.close()
            self._open = None

    def _trusted_files(self, name: str, control: JobControl) -> ModelFiles:
        shown = self.connection.run(lambda: self._details(name), control)
        files = readable_files(name, shown, local=self.is_here)
        self._scorer.require_agreement(name, files, self.connection, control)
        return files

    async def _details(self, name: str) -> ollama.ShowResponse:
        if name not in self._shown:
            self._shown[name] = await self.connection.client.show(name)
        return self._shown[name]

    async def _can_think(self, name: str) -> bool:
        return "thinking" in ((await self._details(name)).capabilities or ())

    async def _thinks_in_levels(self, name: str) -> bool:
        if name not in self._levels:
            installed = await catalogue.installed_models(self.connection)
            self._levels[name] = any(m.is_called(name) and m.thinks_in_levels for m in installed)
        return self._levels[name]

    async def _think_field(self, request: Request) -> bool | str:
        if await self._thinks_in_levels(request.model):
            return thinking_level(request.settings.thinking)
        # Ollama refuses to switch thinking on for a model that has none.
        return request.settings.thinking and await self._can_think(request.model)

    async def _letters(self, request: Request) -> Answer:
        response = await self.connection.post("api/generate", letter_body(request))
        if (answer := read_letters(response, request.continuations)).status.failed:
            # A model that would end the text at once gets no probabilities reported. A format
            # makes it write a token, and leaves the reported probabilities as they were.
            body = letter_body(request) | {"format": {"type": "integer"}}
            return read_letters(
                await self.connection.post("api/generate", body), request.continuations
            )
        return answer

    async def _write(self, request: Request, on_text: OnText) -> Answer:
        if request.completion:
            path, body = "api/generate", completion_body(request)
        else:
            path, body = "api/chat", chat_body(request, await self._think_field(request))
        async with streamed(self.connection, path, body, request, on_text) as stream:
            return await read_reply(*stream, request)

    def _send(
        self, send: Callable[[Request], Awaitable[Answer]], request: Request, control: JobControl
    ) -> Answer:
        if answer := self.connection.run(
            lambda: unless_too_long(send(request)), control, in_turn=True
        ):
            return answer
        details = self.connection.run(lambda: self._details(request.model), control)
        return too_long(request.settings.context, catalogue.trained_context(details))
