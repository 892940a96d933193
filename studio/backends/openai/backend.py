"""Models on a server that speaks OpenAI's protocol: llama.cpp, LM Studio, vLLM, Foundry Local."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Any, Self

import httpx
from pydantic import BaseModel

from studio.backends.base import Backend, Capabilities, ModelInfo, OnAnswer, OnText, one_by_one
from studio.backends.http.connection import LOADING, Connection, ServerRefusal, accepted
from studio.backends.http.keys import key_of
from studio.backends.http.streaming import streamed, unless_too_long
from studio.backends.openai.features import (
    LLAMA_CPP,
    ModelFacts,
    assumed_facts,
    declared_facts,
    probe_feature,
)
from studio.backends.openai.loglikelihoods import LoglikelihoodReader, adds_start_token, find_reader
from studio.backends.openai.refusals import RefusalHandler
from studio.backends.openai.replies import endpoint, is_switched_by_effort, read_reply, request_body
from studio.backends.servers import AddressRules, Server, ServerPreset, Servers, is_this_computer
from studio.core.control import JobControl
from studio.core.errors import InputError, StudioError
from studio.core.formatting import quoted, when
from studio.core.ids import digest
from studio.core.runs.answer import Answer, Status
from studio.core.runs.request import ChatMessage, Feature, Request
from studio.core.runs.thinking import SWITCHED_BY_EFFORT, ThinkingSwitch
from studio.core.setup.answer_format import Method
from studio.core.setup.model import Model


class _ListedModel(BaseModel):
    id: str
    owned_by: str | None = None
    root: str | None = None  # vLLM: where the weights came from
    max_model_len: int | None = None
    meta: dict[str, Any] | None = None  # llama.cpp: the file's facts


class _ModelList(BaseModel):
    data: list[_ListedModel]


class OpenAiCompatible(Backend):
    capabilities = Capabilities(
        engine="openai",
        methods=("ask", "letter", "likelihood"),
        ignored_settings=("context",),
        output_schema=True,
        logprobs=True,
        completions=True,
        features=("pictures", "tools"),
        addresses=AddressRules(example="127.0.0.1:8080/v1", default_path="/v1"),
    )
    presets = (
        ServerPreset(
            Server("openai", "http://127.0.0.1:1234/v1", "LM Studio"),
            "Switch its server on, on LM Studio's Developer page.",
        ),
        ServerPreset(
            Server("openai", "http://127.0.0.1:8080/v1", "llama.cpp"),
            "Start llama-server with a model.",
        ),
        ServerPreset(
            Server("openai", "http://127.0.0.1:8000/v1", "vLLM", parallel=16),
            "Start it with “vllm serve”.",
        ),
        ServerPreset(
            Server("openai", "", "Foundry Local"),
            "Its port changes each time. “foundry service status” shows the address.",
        ),
        ServerPreset(
            Server("openai", "", "Another OpenAI-compatible server"),
            "The address usually ends in /v1.",
            catch_all=True,
        ),
    )

    def __init__(self, server: Server, key: str = "") -> None:
        self._server, self._key = server, key
        self._open: Connection | None = None
        self._listed: dict[str, _ListedModel] = {}
        self._readers: dict[tuple[str, Method], LoglikelihoodReader] = {}
        self._facts: dict[str, ModelFacts] = {}
        self._refusals = RefusalHandler()

    @classmethod
    def connect(cls, server: Server, servers: Servers, key: str = "") -> Self:
        return cls(server, key)

    @classmethod
    def split_spec(cls, model: Model) -> tuple[str, str]:
        """An address is required, so one without a scheme is whatever follows the last “@”."""
        name, at_sign, address = model.name.rpartition("@")
        return (name, address) if at_sign and not model.address else (model.name, model.address)

    @property
    def _connection(self) -> Connection:
        server = self._server
        self._open = self._open or Connection(
            httpx.URL(server.address), server.name or "The server", self._key or key_of(server)
        )
        return self._open

    def models(self, control: JobControl) -> list[ModelInfo]:
        self._connection.run(self._list, control)
        self._connection.run(self._read_facts, control)
        facts = self._facts
        return [
            ModelInfo(
                self._server.spec(name),
                size=_number(model, "size") or facts[name].size,
                trouble="Writes no text" if "embed" in name.casefold() else "",
                leaves_computer=not is_this_computer(self._server.address),
                parameters=_number(model, "n_params"),
                context=model.max_model_len
                or _number(model, "n_ctx")
                or _number(model, "n_ctx_train"),
                thinks=facts[name].switch in ("on-off", "levels"),
                features=tuple(feature for feature, has in facts[name].features.items() if has),
            )
            for name, model in sorted(self._listed.items())
        ]

    def check_connection(self, control: JobControl) -> list[ModelInfo]:
        """Some servers list their models without a key, so an empty chat request tests the key."""
        models = self.models(control)

        async def send_empty_request() -> None:
            response = await self._connection.http.post("chat/completions", json={})
            if response.status_code in (401, 403):
                await accepted(response)

        self._connection.run(send_empty_request, control)
        return models

    def identity(self, name: str, control: JobControl) -> str:
        self._connection.run(self._list, control)
        model, facts = self._connection.run(lambda: self._model_with_facts(name), control)
        # The protocol has no digest, so only these facts show that a model was replaced.
        version = digest(self._server.address, model.id, model.root, model.meta)
        by_effort = is_switched_by_effort(model.owned_by or "", facts.switch)
        return version + when(by_effort, SWITCHED_BY_EFFORT)

    def size(self, name: str, control: JobControl) -> int | None:
        model, facts = self._connection.run(lambda: self._model_with_facts(name), control)
        return _number(model, "size") or facts.size

    def thinking_switch(self, name: str, control: JobControl) -> ThinkingSwitch:
        return self._connection.run(lambda: self._model_with_facts(name), control)[1].switch

    def warm_up(self, request: Request, control: JobControl) -> float | None:
        """Some of these servers load a model when it is first asked."""
        brief = replace(
            request,
            messages=(ChatMessage("user", ("Hi",)),),
            settings=replace(request.settings, max_tokens=1),
            output_schema=None,
            tools=(),
        )

        async def load() -> None:
            await self._post(endpoint(request), await self._body(brief))

        self._connection.run(load, control)
        return None

    def answer(self, request: Request, control: JobControl, on_text: OnText) -> Answer:
        server = self._connection

        async def post(body: dict[str, Any]) -> Answer:
            async with streamed(server, endpoint(request), body, request, on_text) as stream:
                return await read_reply(*stream, request)

        async def write() -> Answer:
            body = await self._body(request)
            with _explaining_missing_endpoint(request):
                return await self._refusals.send(server, body, post)

        return self._send(write, control)

    def require_method(self, name: str, method: Method, control: JobControl) -> None:
        async def find() -> LoglikelihoodReader:
            return await find_reader(self._connection, (await self._find_model(name)).id, method)

        if method != "ask" and (name, method) not in self._readers:
            self._readers[name, method] = self._connection.run(find, control)

    def variant(self, name: str, method: Method, control: JobControl) -> str:
        async def adds() -> bool:
            return await adds_start_token(self._connection, (await self._find_model(name)).id)

        return "the start token" if method != "ask" and self._connection.run(adds, control) else ""

    def has_feature(self, name: str, feature: Feature, control: JobControl) -> bool:
        async def find() -> bool:
            model, facts = await self._model_with_facts(name)
            if feature not in facts.features:
                post = partial(self._post, "chat/completions")
                facts.features[feature] = await probe_feature(post, model.id, feature)
            return facts.features[feature]

        return self._connection.run(find, control)

    def loglikelihoods(
        self, requests: Sequence[Request], control: JobControl, on_answer: OnAnswer
    ) -> None:
        method = requests[0].method
        self.require_method(requests[0].model, method, control)
        read = self._readers[requests[0].model, method]

        def ask(request: Request) -> Answer:
            return self._send(
                lambda: read(request.messages[0].text, request.continuations), control
            )

        one_by_one(ask, requests, on_answer)

    def close(self) -> None:
        if self._open:
            if self._refusals.loaded:
                with suppress(StudioError):
                    self._open.run(partial(self._refusals.unload, self._open), JobControl())
            self._open.close()
            self._open = None

    async def _body(self, request: Request) -> dict[str, Any]:
        model, facts = await self._model_with_facts(request.model)
        return request_body(replace(request, model=model.id), model.owned_by or "", facts.switch)

    async def _post(self, path: str, body: dict[str, Any]) -> httpx.Response:
        """For a request that may have to wait for the model to load."""
        post = partial(self._connection.post, path, timeout=LOADING)
        return await self._refusals.send(self._connection, body, post)

    def _send(self, send: Callable[[], Awaitable[Answer]], control: JobControl) -> Answer:
        if answer := self._connection.run(lambda: unless_too_long(send()), control, in_turn=True):
            return answer
        problem = (
            "The prompt and the length limit do not fit the server's context size. Raise that "
            "where the server is started, or lower the limit."
        )
        return Answer(Status.TOO_LONG, problem=problem)

    async def _list(self) -> None:
        try:
            found = _ModelList.model_validate_json(await self._connection.get("models")).data
        except ServerRefusal as refusal:
            if refusal.status != 404:
                raise
            raise InputError(
                f"Something answers at {self._server.address}, but has no list of models there. "
                "The address usually ends in /v1."
            ) from None
        self._listed = {model.id: model for model in found}

    async def _read_facts(self) -> None:
        owner = next((model.owned_by or "" for model in self._listed.values()), "")
        declared = await declared_facts(self._connection, owner)
        unnamed = declared.get("") if len(self._listed) == 1 else None
        self._facts = {
            name: declared.get(name) or unnamed or assumed_facts(owner, f"{name} {model.root}")
            for name, model in self._listed.items()
        }

    async def _model_with_facts(self, name: str) -> tuple[_ListedModel, ModelFacts]:
        model = await self._find_model(name)
        if model.id not in self._facts:
            await self._read_facts()
        return model, self._facts[model.id]

    async def _find_model(self, name: str) -> _ListedModel:
        if not self._listed:
            await self._list()
        if name in self._listed:
            return self._listed[name]
        first, *others = self._listed.values() or [None]
        if first and not others and first.owned_by == LLAMA_CPP:
            # It answers to any name, even to that of the file that it served before.
            same_file = PureWindowsPath(name).name == PureWindowsPath(first.id).name
            if same_file or (self._server.any_name and not name.lower().endswith(".gguf")):
                return first
        has = f"It has {quoted(list(self._listed))}." if self._listed else "It has none at all."
        raise StudioError(
            f"The server at {self._server.address} has no model called “{name}”. {has}"
        )


@contextmanager
def _explaining_missing_endpoint(request: Request) -> Iterator[None]:
    try:
        yield
    except ServerRefusal as refusal:
        if request.completion and refusal.status in (404, 405, 501):
            refusal.advice = (
                "This task has the model continue a plain text, and this server has no "
                "/completions for that. Use another server, or tick “Allow only the right form” "
                "on the Prompts page to put the task as a chat."
            )
        raise


def _number(model: _ListedModel, fact: str) -> int | None:
    return value if isinstance(value := (model.meta or {}).get(fact), int) else None
