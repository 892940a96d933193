"""Finding out whether a server's model sees pictures and calls tools. The protocol does not say."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from studio.backends.http.connection import LOADING, Connection, ServerRefusal
from studio.core.runs.request import Feature

# A white PNG of 64 by 64 pixels. Some models refuse a smaller picture.
_BLANK = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAFElEQVR42mP8"
    "zwABTAyjjFEGyQwAzx8Bf7QK4E8AAAAASUVORK5CYII="
)
_GREETING = {"type": "text", "text": "Hi"}
_PICTURE = {"type": "image_url", "image_url": {"url": _BLANK}}
_TOOL = {"name": "wave", "description": "Wave", "parameters": {"type": "object", "properties": {}}}
_TRIALS: dict[Feature, dict[str, Any]] = {
    "pictures": {"messages": [{"role": "user", "content": [_PICTURE, _GREETING]}]},
    "tools": {"tools": [{"type": "function", "function": _TOOL}]},
}
_REFUSALS = (400, 415, 422, 500, 501)

KnownFeatures = dict[Feature, bool]


class _LlamaProperties(BaseModel):
    modalities: dict[str, Any] = {}
    chat_template_caps: dict[str, Any] = {}


class _LmStudioModel(BaseModel):
    key: str
    capabilities: dict[str, Any] = {}


class _LmStudioModels(BaseModel):
    models: list[_LmStudioModel]


class _Usage(BaseModel):
    prompt_tokens: int | None = None


class _Reply(BaseModel):
    usage: _Usage | None = None


async def declared_features(connection: Connection, owner: str) -> dict[str, KnownFeatures]:
    """What llama.cpp and LM Studio say of their models, by name. llama.cpp's only one has ""."""
    with suppress(ServerRefusal, ValueError):  # an older version, or one behind a proxy
        if owner == "llamacpp":
            facts = _LlamaProperties.model_validate_json(await connection.get("../props"))
            tools = facts.chat_template_caps.get("supports_tools")
            return {"": _known(facts.modalities.get("vision"), tools)}
        if owner == "organization_owner":
            listed = _LmStudioModels.model_validate_json(await connection.get("../api/v1/models"))
            # It gives any model a prompt for tools, so only a trial can rule those out.
            return {
                m.key: _known(
                    m.capabilities.get("vision"), m.capabilities.get("trained_for_tool_use") or None
                )
                for m in listed.models
            }
    return {}


def _known(pictures: object, tools: object) -> KnownFeatures:
    said: dict[Feature, object] = {"pictures": pictures, "tools": tools}
    return {feature: value for feature, value in said.items() if isinstance(value, bool)}


async def passes_trial(connection: Connection, name: str, feature: Feature) -> bool:
    """Ask with and without the feature. If the prompt gets no longer, the server has dropped it."""

    async def prompt_tokens(extra: dict[str, Any]) -> int | None:
        body = {"model": name, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
        response = await connection.post("chat/completions", body | extra, LOADING)
        usage = _Reply.model_validate_json(response.content).usage
        return usage.prompt_tokens if usage else None

    without = await prompt_tokens({})
    try:
        with_it = await prompt_tokens(_TRIALS[feature])
    except ServerRefusal as refusal:
        if refusal.status not in _REFUSALS:
            raise
        return False
    return not (without and with_it) or with_it > without
