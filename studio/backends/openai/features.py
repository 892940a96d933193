"""Finding out whether a server's model sees pictures, calls tools and can switch its thinking.
The protocol does not say."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import httpx
from pydantic import BaseModel

from studio.backends.http.connection import Connection, ServerRefusal
from studio.core.runs.answer import plausible_count
from studio.core.runs.request import Feature
from studio.core.runs.thinking import ThinkingSwitch, switch_in_template

# The owner that each kind of server gives its models, by which it is recognised.
LLAMA_CPP, LM_STUDIO, VLLM = "llamacpp", "organization_owner", "vllm"

# A white PNG of 448 by 448 pixels. Some models make only a few tokens of a smaller picture.
_BLANK = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAcAAAAHAAQAAAAAdXoXeAAAAZUlEQVR42u3LMQ0AAAwD"
    "oPo33XrYtwR+0qOIoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoiiKoi"
    "iKoiiKoiiKoiiKoiiKoiiK4v84+kujsB4DRuMAAAAASUVORK5CYII="
)
_GREETING = {"type": "text", "text": "Hi"}
_PICTURE = {"type": "image_url", "image_url": {"url": _BLANK}}
_TOOL = {"name": "wave", "description": "Wave", "parameters": {"type": "object", "properties": {}}}
_PROBES: dict[Feature, dict[str, Any]] = {
    "pictures": {"messages": [{"role": "user", "content": [_PICTURE, _GREETING]}]},
    "tools": {"tools": [{"type": "function", "function": _TOOL}]},
}
# For a model that cannot see, Ollama drops the picture but still adds the tag “[img-0]”.
_LEAST_ADDED_TOKENS: dict[Feature, int] = {"pictures": 20, "tools": 1}
_REFUSALS = (400, 415, 422, 500, 501)

# OpenAI's reasoning models refuse, where others cut the reply off.
_OUT_OF_TOKENS = "output limit was reached"


@dataclass(slots=True)
class ModelFacts:
    """What is known of a server's model. A feature that is left out needs a trial."""

    features: dict[Feature, bool] = field(default_factory=dict)
    switch: ThinkingSwitch = "unknown"
    size: int | None = None


class _LlamaProperties(BaseModel):
    modalities: dict[str, Any] | None = None
    chat_template: str | None = None
    chat_template_caps: dict[str, Any] | None = None

    @property
    def facts(self) -> ModelFacts:
        pictures = (self.modalities or {}).get("vision")
        tools = (self.chat_template_caps or {}).get("supports_tools")
        return ModelFacts(_known(pictures, tools), switch_in_template(self.chat_template or ""))


class _LmStudioReasoning(BaseModel):
    allowed_options: list[str] = []


class _LmStudioCapabilities(BaseModel):
    vision: bool | None = None
    trained_for_tool_use: bool | None = None
    reasoning: _LmStudioReasoning | None = None


class _LmStudioInstance(BaseModel):
    id: str


class _LmStudioModel(BaseModel):
    key: str
    size_bytes: int | None = None
    capabilities: _LmStudioCapabilities | None = None
    variants: list[str] | None = None
    loaded_instances: list[_LmStudioInstance] | None = None

    @property
    def names(self) -> list[str]:
        """It may be listed as one of its quantisations, or by the name that it was loaded under."""
        loaded = (instance.id for instance in self.loaded_instances or ())
        return [self.key, *(self.variants or ()), *loaded]

    def facts(self, name: str) -> ModelFacts:
        can = self.capabilities or _LmStudioCapabilities()
        options = set(can.reasoning.allowed_options if can.reasoning else ())
        switch: ThinkingSwitch = (
            "none" if len(options) < 2 else "on-off" if "off" in options else "levels"
        )
        # It gives any model a prompt for tools, so only a trial can rule those out.
        features = _known(can.vision, can.trained_for_tool_use or None)
        # The size is that of the quantisation that is selected.
        return ModelFacts(features, switch, self.size_bytes if name == self.key else None)


class _LmStudioModels(BaseModel):
    models: list[_LmStudioModel]


class _Usage(BaseModel):
    prompt_tokens: Any = None


class _Reply(BaseModel):
    usage: _Usage | None = None


async def declared_facts(connection: Connection, owner: str) -> dict[str, ModelFacts]:
    """What llama.cpp and LM Studio say of their models, by name. llama.cpp's only one has ""."""
    try:
        if owner == LLAMA_CPP:
            properties = _LlamaProperties.model_validate_json(await connection.get("../props"))
            return {"": properties.facts}
        if owner == LM_STUDIO:
            listed = _LmStudioModels.model_validate_json(await connection.get("../api/v1/models"))
            return {name: model.facts(name) for model in listed.models for name in model.names}
    except ServerRefusal as refusal:
        if refusal.status in (429, 503):  # it is busy or starting, and will be asked again
            raise
    except ValueError:
        pass
    return {}  # another server, an older version, or one behind a proxy


def assumed_facts(owner: str, name: str) -> ModelFacts:
    """For a model of which its server declares nothing."""
    if "gpt-oss" in name.casefold():
        return ModelFacts(switch="levels")
    return ModelFacts(switch="unknown" if owner in (LLAMA_CPP, VLLM) else "none")


def _known(pictures: object, tools: object) -> dict[Feature, bool]:
    said: dict[Feature, object] = {"pictures": pictures, "tools": tools}
    return {feature: value for feature, value in said.items() if isinstance(value, bool)}


async def probe_feature(
    post: Callable[[dict[str, Any]], Awaitable[httpx.Response]], name: str, feature: Feature
) -> bool:
    """Ask with and without the feature. If the prompt hardly grows, the server has dropped it."""

    async def prompt_tokens(extra: dict[str, Any]) -> int | None:
        body = {"model": name, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
        try:
            response = await post(body | extra)
        except ServerRefusal as refusal:
            if _OUT_OF_TOKENS in str(refusal):
                return None
            raise
        usage = _Reply.model_validate_json(response.content).usage
        return plausible_count(usage.prompt_tokens) if usage else None

    without = await prompt_tokens({})
    try:
        with_it = await prompt_tokens(_PROBES[feature])
    except ServerRefusal as refusal:
        if refusal.status not in _REFUSALS:
            raise
        return False
    return not (without and with_it) or with_it - without >= _LEAST_ADDED_TOKENS[feature]
