"""The providers of a promptfoo config, with the tools and the format that they are set up with."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from studio.backends.registry import checked_spec
from studio.backends.servers import Server
from studio.core.setup.model import Model, Settings
from studio.core.setup.tools import Tool
from studio.exchange.chat_messages import read_openai_tools
from studio.exchange.imported_project import as_list, as_map, foreign_settings
from studio.exchange.promptfoo.sources import Sources
from studio.exchange.tables.json_rows import as_text

SETTINGS = Settings(temperature=0)  # promptfoo's default
TASK_KEYS = ("tools", "functions", "format", "response_format")


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    model: Model | None  # None if it does not run here
    prompts: list[str]  # the labels of the only ones that it answers, if it has such a list
    config: dict[str, Any]


def read_providers(entries: object, sources: Sources) -> list[Provider]:
    return [_provider(entry, sources) for entry in sources.entries(entries)]


def _provider(entry: object, sources: Sources) -> Provider:
    fields = as_map(entry)
    if len(fields) == 1 and "id" not in fields:
        [(key, inner)] = fields.items()
        fields = as_map(inner) | {"id": key}
    provider, label = as_text(fields.get("id") if fields else entry), as_text(fields.get("label"))
    config = dict(as_map(sources.loaded(fields.get("config"))))
    config |= as_map(config.pop("passthrough", None))
    config |= as_map(config.pop("options", None))
    name = re.fullmatch(r"(ollama|openai):(?!embedding)(?:chat:|completion:)?(.+)", provider)
    address = as_text(config.pop("apiBaseUrl", "")) if name and name[1] == "openai" else ""
    model = None
    if name and (name[1] == "ollama" or (address and "{{" not in address)):
        options = {key: value for key, value in config.items() if key not in TASK_KEYS}
        settings, unknown = foreign_settings(options)
        if "temperature" not in options or "temperature" in unknown:
            settings = replace(settings, temperature=SETTINGS.temperature)
        sources.left_out.update(f"the setting {key}" for key in unknown)
        others = (key for key in fields if key not in ("id", "label", "config", "prompts"))
        sources.left_out.update(f"a provider's {key}" for key in others)
        model = Model(checked_spec(Server(name[1], address).spec(name[2])), label, settings)
    else:
        sources.left_out[f"the provider {provider}"] = 1
    prompts = list(map(as_text, as_list(fields.get("prompts"))))
    return Provider(label or provider, model, prompts, config)


def shared_tools(
    providers: Sequence[dict[str, Any]], prompts: Sequence[dict[str, Any]], sources: Sources
) -> tuple[Tool, ...]:
    """Gather the tools in their configs. They go to the scenario, so every model gets them all."""

    def tools_in(config: dict[str, Any]) -> tuple[Tool, ...]:
        listed = sources.entries(config.get("tools") or config.get("functions"))
        return read_openai_tools(listed, sources.left_out)

    found = {"providers": list(map(tools_in, providers)), "prompts": list(map(tools_in, prompts))}
    tools = tuple({t.name: t for lists in found.values() for each in lists for t in each}.values())
    for owners, lists in found.items():
        if any(lists) and any(each != tools for each in lists):
            sources.notes.append(
                f"The {owners} have different tools. Every model is offered them all."
            )
    return tools


def output_schemas(configs: Sequence[dict[str, Any]], sources: Sources) -> Iterator[object]:
    """Yield each schema that answers are held to, and {} for JSON of any shape."""
    for config in configs:
        given = sources.loaded(config.get("format") or config.get("response_format"))
        wrapper = as_map(given)
        if wrapper.get("type") == "json_schema":
            inner = as_map(sources.loaded(wrapper.get("json_schema"))) or wrapper
            yield sources.loaded(inner.get("schema")) or {}
        elif given == "json" or wrapper.get("type") == "json_object":
            yield {}
        elif given and wrapper.get("type") != "text":
            yield given
