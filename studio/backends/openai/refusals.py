"""Refusals that can be overcome: a field that has another name, or a model that is not loaded."""

import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from studio.backends.http.connection import LOADING, Connection, ServerRefusal, accepted
from studio.core.errors import ModelUnresponsive

T = TypeVar("T")
Body = dict[str, Any]

# These are OpenAI's words for its reasoning models, and Foundry Local's.
_UNSUPPORTED = re.compile(r"Unsupported (?:parameter|value): '(max_tokens|temperature|top_p)'")
_NOT_LOADED = re.compile(r"not loaded|must be loaded", re.I)


class RefusalHandler:
    """Sends requests to one server, and remembers what each of its models has objected to."""

    def __init__(self) -> None:
        self._refused: dict[str, set[str]] = defaultdict(set)  # fields, by model
        self.loaded: set[str] = set()  # the models that we have had it load

    async def send(
        self, connection: Connection, body: Body, post: Callable[[Body], Awaitable[T]]
    ) -> T:
        model, has_loaded = body["model"], False
        while True:
            sent = _without(self._refused[model], body)
            try:
                return await post(sent)
            except ServerRefusal as refusal:
                field = _refused_field(refusal)
                if field in sent and field not in self._refused[model]:
                    self._refused[model].add(field)
                elif field in sent:
                    refusal.advice = (
                        "This model allows no choice of randomness. Set Variety and Word choice "
                        "to 1 in its settings."
                    )
                    raise
                elif refusal.status == 400 and _NOT_LOADED.search(str(refusal)) and not has_loaded:
                    await _load(connection, model)
                    self.loaded.add(model)
                    has_loaded = True
                else:
                    raise

    async def unload(self, connection: Connection) -> None:
        """Otherwise all the models of a run would end up in memory together."""
        while self.loaded:
            with suppress(ServerRefusal, httpx.HTTPError):
                await connection.get(_foundry_path("unload", self.loaded.pop()))


def _refused_field(refusal: ServerRefusal) -> str:
    if refusal.status not in (400, 422):
        return ""
    if found := _UNSUPPORTED.search(str(refusal)):
        return found[1]
    renamed = re.search(r"\buse\W+max_completion_tokens", str(refusal), re.I)
    return "max_tokens" if renamed else ""


def _without(refused: set[str], body: Body) -> Body:
    """A temperature or top-p is left out only if it is 1, which is what the server then uses."""
    body = dict(body)
    for field in refused & body.keys():
        if field == "max_tokens":
            body["max_completion_tokens"] = body.pop(field)
        elif body[field] == 1:
            del body[field]
    return body


async def _load(connection: Connection, model: str) -> None:
    try:
        await accepted(await connection.http.get(_foundry_path("load", model), timeout=LOADING))
    except ServerRefusal as refusal:
        raise ModelUnresponsive(
            f"{connection.title} has not loaded {model}, and would not when asked. Load it there, "
            f"and run again. For Foundry Local, type “foundry model run {model}” in a terminal.",
            connection.without_key(str(refusal)),
        ) from None


def _foundry_path(action: str, model: str) -> str:
    return f"../models/{action}/{quote(model, safe=':')}"
